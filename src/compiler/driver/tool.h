// Command lines for clang and flang.
#ifndef ACCORD_DRIVER_TOOL_H
#define ACCORD_DRIVER_TOOL_H

#include "driver/options.h"
#include "driver/process.h"

#define OPENACC_DEFINITION "-D_OPENACC=202211"

const char *tool_path(Language language);
// The tool, the user's arguments for that stage, and what makes OpenACC's names visible.
Words tool_command(const Options *options, Language language, Stage stage);
// Adds the user's own file to `command`, and runs it.
Outcome tool_run_on_source(Words command, const Source *source);
// Has clang's preprocessor expand the macros in directives.
void tool_expand_pragmas(Words *command);
// Makes flang's preprocessor keep the lines of OpenACC, and of CUDA Fortran if that is on.
void tool_keep_directives(Words *command, const Options *options, Source *source);

#endif
