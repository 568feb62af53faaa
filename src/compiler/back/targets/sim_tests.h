// Adds the tests by which sim's code faults where a GPU would.
#ifndef ACCORD_BACK_TARGETS_SIM_TESTS_H
#define ACCORD_BACK_TARGETS_SIM_TESTS_H

#include "llvm/ir.h"

// For the current module, after the GPU's passes. It also removes their marks of address spaces.
void sim_add_tests(Value *kernels);

#endif
