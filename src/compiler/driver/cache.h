// Keeps inlined code from one link to the next, in the folder that ACCORD_CACHE names.
#ifndef ACCORD_DRIVER_CACHE_H
#define ACCORD_DRIVER_CACHE_H

#include "back/stored_units.h"

// Where the object for this inlining is, or would be kept. Null if there is no cache.
const char *cache_path(const Inlining *inlining);
// Moves an object there if the folder can be written to, and gives the path that it has afterwards.
// Needs: an object in the workspace.
const char *cache_keep(const char *object, const char *path);

#endif
