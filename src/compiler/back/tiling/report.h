// Says in -Minfo how a nest is tiled, and what became of its tile clause and cache directives.
#ifndef ACCORD_BACK_TILING_REPORT_H
#define ACCORD_BACK_TILING_REPORT_H

#include "back/tiling/space.h"

// Needs: a space with a shape for lanes, which has not been rewritten.
void report_tiled(const Kernel *kernel, const Space *space, bool is_interchanged);
void report_untiled(const Kernel *kernel, const char *reason);
void report_accumulators(const Kernel *kernel);

#endif
