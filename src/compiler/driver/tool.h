// Command lines for clang and flang.
#ifndef ACCORD_DRIVER_TOOL_H
#define ACCORD_DRIVER_TOOL_H

#include "driver/options.h"
#include "driver/process.h"

// The tool, the user's arguments for that stage, and what makes OpenACC's names visible.
Words tool_command(const Options *options, Language language, Stage stage);
// Adds the user's own file to `command`, and runs it.
// Needs: a stream already copied to source->path.
// Spoils: `command`, which may move as it grows.
Outcome tool_run_on_source(Words command, const Source *source);
// Has clang's preprocessor expand the macros in directives.
void tool_expand_pragmas(Words *command);
// Makes flang's preprocessor keep the lines of OpenACC, and of CUDA Fortran if that is on.
void tool_keep_directives(Words *command, const Options *options, Source *source);

#endif
