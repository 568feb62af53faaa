// Says in -Minfo how a nest is tiled, and what became of its tile clause and cache directives.
#ifndef ACCORD_BACK_TILING_REPORT_H
#define ACCORD_BACK_TILING_REPORT_H

#include "back/tiling/space.h"

// Whether a cache directive in the nest names an array that a sweep reads.
bool report_has_cache_for_sweep(const Kernel *kernel, const Space *space);
// Needs: a space with a shape for lanes, which has not been rewritten.
void report_tiled(const Kernel *kernel, const Space *space);
void report_untiled(const Kernel *kernel, const char *reason);

#endif
