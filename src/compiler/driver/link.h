// Linking with the runtime.
#ifndef ACCORD_DRIVER_LINK_H
#define ACCORD_DRIVER_LINK_H

#include "driver/options.h"

// What goes after the objects, spelt so that clang, flang, gcc and nvcc all accept it.
Words link_runtime_flags(const Options *options);
// Links the sources' objects and the other inputs into `destination`. Gives an exit status.
// Needs: every source taken through its stages, so that its object is in the workspace.
// Spoils: `destination`, and only if the link succeeds.
int link_program(const Options *options, const char *destination);

#endif
