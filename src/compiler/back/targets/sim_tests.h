// Adds the tests by which sim's code faults where a GPU would.
#ifndef ACCORD_BACK_TARGETS_SIM_TESTS_H
#define ACCORD_BACK_TARGETS_SIM_TESTS_H

#include "llvm/ir.h"

// For the current module.
// Needs: the GPU's passes done, so that their accesses and their claims are tested too.
// Spoils: their marks of address spaces, and the blocks of accesses, which are split.
void sim_add_tests(Value *kernels);

#endif
