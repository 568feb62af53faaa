// Optimises the host's module and writes the output.
#ifndef ACCORD_BACK_HOST_H
#define ACCORD_BACK_HOST_H

#include "llvm/ir.h"

// Makes a function of the host's module, and all that it calls, optimised even without -O.
void host_always_optimize(Value function);
// Optimises the host's module and writes the output.
// Needs: a finished module, with its images and its record.
// Spoils: all of its values.
void host_emit(void);

#endif
