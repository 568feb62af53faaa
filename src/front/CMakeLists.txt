add_library(accord_front STATIC
  atomic.c clause.c constant.c directive.c grammar.c guess.c nesting.c operand.c parse.c token.c
  c_columns.c c_lower.c c_markers.c c_routines.c c_source.c c_syntax.c
  cuf_declarations.c cuf_lower.c cuf_names.c cuf_statements.c cuf_uses.c
  fortran_body.c fortran_lower.c fortran_markers.c fortran_modules.c fortran_names.c
  fortran_scope.c
  fortran_source.c fortran_syntax.c fortran_words.c)
target_link_libraries(accord_front PUBLIC accord_support)
