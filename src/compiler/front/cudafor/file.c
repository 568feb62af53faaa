// A CUDA Fortran file between the two passes over it, and the output of the second.
#include "front/cudafor/file.h"

#include "support/arena.h"
#include "support/list.h"

void cuf_write(CufFile *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_format_list(format, arguments);
  va_end(arguments);
  FOR_EACH_OF (statement, fortran_source_parse(text, file->location))
    arrput(file->output, statement);
}
