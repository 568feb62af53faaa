// A preprocessed Fortran file as a list of statements, with its `include` files read in.
#ifndef ACCORD_FRONT_FORTRAN_SOURCE_H
#define ACCORD_FRONT_FORTRAN_SOURCE_H

#include "front/fortran/options.h"
#include "support/diagnostic.h"

typedef enum LineKind {
  LINE_CODE,
  LINE_OPENACC, // the text is what follows the sentinel; it is not written out
  LINE_FOREIGN, // another directive, such as `!$omp`; the text has all its lines
} LineKind;

typedef struct Line {
  Location location;
  unsigned label; // 0 if it has none
  const char *text;
} Line;

typedef struct Statement {
  LineKind kind;
  Line line;
  // Without label and blanks and in lower case, except in strings: the same in both source forms.
  const char *squeezed;
  Line *before, *after; // lists of generated lines
} Statement;

// A list, or null if nothing in the file concerns OpenACC.
// Needs: the preprocessor's output; it runs options->preprocess for the included files.
// Spoils: nothing; the statements have their own copies of the text.
Statement *fortran_source_read(const char *text, size_t length, const char *name,
                               const FortranOptions *options);
// A list of the statements, or the directive, on one generated line.
Statement *fortran_source_parse(const char *line, Location location);
// Gives its label to a new last line of the list, so that jumps pass the markers that follow.
void statement_move_label(Statement *statement, Line **lines);
// The text of a list of statements. It reads the same in fixed and in free form.
// Needs: its OpenACC directives lowered, since they are left out.
// Spoils: nothing.
char *fortran_source_write(const Statement *statements, size_t *length);

#endif
