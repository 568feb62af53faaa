// Finds where the host waits for the values that a kernel gives back.
#ifndef ACCORD_BACK_RESULTS_H
#define ACCORD_BACK_RESULTS_H

#include "llvm/ir.h"

// A kernel gives values back in cells: allocas of the host, which it gets as arguments.
bool argument_is_cell(Value argument);
// Gives the instruction before which to wait, and moves what needs the results behind that place.
// Needs: the call of a kernel, in a region whose later kernels are still calls too.
// Spoils: nothing else; the blocks and edges stay.
Value results_first_need(Value call);

#endif
