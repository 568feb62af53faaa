// The stages of the front, for C and C++ and for Fortran.
#include "front/lower.h"

#include "front/c/lower.h"
#include "front/c/markers.h"
#include "front/cudafor/cuf.h"
#include "front/fortran/lower.h"

Lowered lower_c(const char *preprocessed, size_t length, const char *source_name,
                Language language) {
  CSource *source = c_source_read(preprocessed, length, source_name, language);
  if (!source || !c_source_check_brackets(source))
    return (Lowered){0};
  Lowered lowered = {.directives = c_lower(source)};
  lowered.text = c_source_write(source, c_marker_declarations(language), &lowered.length);
  return lowered;
}

Lowered lower_fortran(const char *preprocessed, size_t length, const char *source_name,
                      const FortranOptions *options) {
  Statement *statements = fortran_source_read(preprocessed, length, source_name, options);
  if (!statements)
    return (Lowered){0};
  CufLowered cuda = {.statements = statements};
  if (options->cuda)
    cuda = cuf_lower(statements, options);
  Lowered lowered = {.directives = fortran_lower(cuda.statements, options),
                     .needs_gpu = cuda.needs_gpu};
  cuf_mark_directives(&cuda, lowered.directives);
  lowered.text = fortran_source_write(cuda.statements, &lowered.length);
  return lowered;
}
