// The stages of the front, for C and C++ and for Fortran.
#include "front/lower.h"

#include "front/c/lower.h"
#include "front/c/markers.h"
#include "front/cudafor/cuf.h"
#include "front/fortran/lower.h"
#include "support/list.h"

#include <assert.h>

// What the middle counts on in a file that was lowered without an error.
static void assert_sound(Directive **directives, unsigned earlier_errors) {
  if (diagnostic_error_count() > earlier_errors)
    return;
  FOR_EACH (directive, directives) {
    assert(directive->id == directive_index);
    assert(directive->depth == arrlenu(directive->index_names));
    FOR_EACH (operand, directive->operands)
      assert(operand.clause < arrlenu(directive->clauses));
    FOR_EACH (value, directive->values)
      assert(value.position < directive->clauses[value.clause].value_count);
  }
}

Lowered lower_c(const char *preprocessed, size_t length, const char *source_name,
                Language language) {
  assert(language != LANGUAGE_FORTRAN);
  unsigned earlier_errors = diagnostic_error_count();
  CSource *source = c_source_read(preprocessed, length, source_name, language);
  if (!source || !c_source_check_brackets(source))
    return (Lowered){0};
  Lowered lowered = {.directives = c_lower(source)};
  assert_sound(lowered.directives, earlier_errors);
  lowered.text = c_source_write(source, c_marker_declarations(language), &lowered.length);
  return lowered;
}

Lowered lower_fortran(const char *preprocessed, size_t length, const char *source_name,
                      const FortranOptions *options) {
  unsigned earlier_errors = diagnostic_error_count();
  Statement *statements = fortran_source_read(preprocessed, length, source_name, options);
  if (!statements)
    return (Lowered){0};
  CufLowered cuda = {.statements = statements};
  if (options->cuda)
    cuda = cuf_lower(statements, options);
  Lowered lowered = {.directives = fortran_lower(cuda.statements, options),
                     .needs_gpu = cuda.needs_gpu};
  cuf_mark_directives(&cuda, lowered.directives);
  assert_sound(lowered.directives, earlier_errors);
  lowered.text = fortran_source_write(cuda.statements, &lowered.length);
  return lowered;
}
