// Inlines routines across files, after a first link has shown which files there are.
#ifndef ACCORD_DRIVER_INLINER_H
#define ACCORD_DRIVER_INLINER_H

#include "driver/options.h"

// Gives objects that hold better GPU code for the linker's output at `linked`, which is right
// without them. What fails is a warning. --save-temps names its files after `destination`.
Words inliner_run(const Options *options, const char *linked, const char *destination);

#endif
