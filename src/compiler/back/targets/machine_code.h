// The GPU's machine code, which is made while the host's code is optimised.
#ifndef ACCORD_BACK_TARGETS_MACHINE_CODE_H
#define ACCORD_BACK_TARGETS_MACHINE_CODE_H

#include "llvm/ir.h"

// Gives the address of a list of AccordMachineCode, for the GPUs that the options name.
// Needs: the host's module current; once for each unit.
Value machine_code_start(const char *ptx);
// Waits for the code, and defines that list.
// Needs: the host's module, about to be written.
// Spoils: the address that machine_code_start gave.
void machine_code_finish(void);

#endif
