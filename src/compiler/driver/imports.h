// Finds which files of a linked program import routines, and from which others.
#ifndef ACCORD_DRIVER_IMPORTS_H
#define ACCORD_DRIVER_IMPORTS_H

#include "back/stored_units.h"
#include "driver/options.h"

// A list of what is to be inlined in the linker's output, which is at `path`. For a program it also
// has what the links of its shared libraries could not do, or would now do otherwise.
Inlining *imports_resolve(const Options *options, const char *path);

#endif
