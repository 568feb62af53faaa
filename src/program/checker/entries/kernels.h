// The start and end of a kernel on sim. abi/check.h has the rest of this file's functions.
#ifndef ACCORD_CHECKER_ENTRIES_KERNELS_H
#define ACCORD_CHECKER_ENTRIES_KERNELS_H

#include "runtime/events.h"

// Needs: sim's lock, on the thread that runs the kernel.
void accord_on_run_begin(const AccordEvent *event);
// Needs: the same, and the launch that began last.
// Spoils: all that sites remember, and the private shadows.
void accord_on_run_end(const AccordEvent *event);

#endif
