// Takes one source file through its stages.
#ifndef ACCORD_DRIVER_STAGES_H
#define ACCORD_DRIVER_STAGES_H

#include "driver/options.h"

// The status of a compilation, or a checked run, that found a fault in the program.
enum { STATUS_FINDING = 70 };

// Takes the source as far as the options' goal, and gives an exit status. The result goes to
// `destination`; if that is null it stays in the workspace, as source->object.
// Needs: a source that has not been here before, and a destination unless the goal is to link or to
// check the syntax.
// Spoils: source->object; source->path and standard input, if the source is a stream.
int stages_run(const Options *options, Source *source, const char *destination);

#endif
