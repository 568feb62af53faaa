// Tells Fortran's statements apart. Works on squeezed text, so both source forms look the same.
#ifndef ACCORD_FRONT_FORTRAN_SYNTAX_H
#define ACCORD_FRONT_FORTRAN_SYNTAX_H

#include "front/directives/token.h"

typedef enum Form {
  FORM_ACTION, // any other executable statement
  FORM_ASSIGNMENT,
  FORM_CONTINUE,
  FORM_DO,
  FORM_END_DO,
  FORM_BLOCK, // `block`, `associate` and `select`, which may have names of their own
  FORM_END_BLOCK,
  FORM_CONSTRUCT, // opens any other construct, such as `if (...) then`
  FORM_BRANCH,    // `else`, `case` and their kin
  FORM_END_CONSTRUCT,
  FORM_PROLOGUE, // `use`, `import` and `implicit`, which no declaration may precede
  FORM_ENTITIES, // declares or describes a list of variables
  FORM_PARAMETER,
  FORM_COMMON,
  FORM_SPECIFICATION, // any other statement that is not executable
  FORM_MODULE,
  FORM_MAIN, // `program` and `block data`
  FORM_PROCEDURE,
  FORM_INTERFACE,
  FORM_TYPE,
  FORM_CONTAINS,
  FORM_END_INTERFACE,
  FORM_END_TYPE,
  FORM_END_UNIT,
} Form;

// Without blanks, `module procedures` and `real functions(n)` mean what their place allows.
typedef enum Position {
  POSITION_FILE,
  POSITION_INTERFACE,
  POSITION_CONTAINS,
  POSITION_BLOCK,
  POSITION_BODY,
} Position;

typedef struct Classified {
  Form form;
  const char *construct_name; // or null
  const char *start;          // after the construct's name
  const char *rest;           // after the keyword; for a procedure, its name and arguments
} Classified;

typedef struct DoStatement {
  unsigned end_label;   // 0 if `end do` closes it
  const char *control;  // what follows the label
  const char **indices; // list; holds "" for `do while` and an endless loop
  bool counted, concurrent;
  Span locality; // of `do concurrent`
} DoStatement;

typedef struct UseStatement {
  const char *module; // null if it is missing
  Span items;         // each is `name` or `local => name`
  bool is_only;
} UseStatement;

// What a main program without a `program` statement starts with.
#define UNNAMED_MAIN ((Classified){.form = FORM_MAIN, .start = "", .rest = ""})

Classified fortran_classify(const char *squeezed, Position position);
// The text between `start` and `rest`, in a statement that has a keyword.
const char *fortran_keyword(Classified statement);
// `rest` is that of a `use` statement.
UseStatement fortran_parse_use(const char *rest);
// `rest` is that of a statement with FORM_DO.
DoStatement fortran_parse_do(const char *rest);
// What follows a type's keyword, after any kind or length such as `(8)` or `*8`.
const char *fortran_skip_selector(const char *rest);

// The user's name for one of flang's symbols.
const char *fortran_symbol_name(const char *symbol);

#endif
