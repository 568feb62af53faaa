// Pointer variables and descriptors that device code changes.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_POINTERS_H
#define ACCORD_RUNTIME_CONSTRUCTS_POINTERS_H

#include "runtime/constructs/construct.h"

// Gives each implicit pointer the value that an earlier construct has left in its device copy.
// Needs: the device's lock, and items that have not been looked up.
// Spoils: the origin and section of such an item, which is then done.
void accord_pointers_fetch(AccordConstruct *construct);

#endif
