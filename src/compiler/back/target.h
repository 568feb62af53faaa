// LLVM's targets, optimiser and code generator, and the device library.
#ifndef ACCORD_BACK_TARGET_H
#define ACCORD_BACK_TARGET_H

#include "middle/unit.h"

#include <llvm-c/TargetMachine.h>

void targets_start(void);
// Null, after a message, if the file cannot be read.
LLVMModuleRef module_read(const char *path);
// The same for bitcode whose functions are read only if they get linked.
LLVMModuleRef library_open(const char *path);
// One of the device-NAME.bc files.
LLVMModuleRef library_read(const char *name);
// Links in what the current module needs of a library, as its own private functions.
void library_link(LLVMModuleRef library);
// Checks the current module, and saves it if the user asked to keep the stages.
void module_checkpoint(const char *stage);
LLVMTargetMachineRef machine_create(const char *triple, const char *processor, const char *features,
                                    unsigned level);
void module_optimize(LLVMTargetMachineRef machine, const char *passes);
// Makes a function of the host's module, and all that it calls, optimised even without -O.
void host_always_optimize(Value function);
// Optimises the host's module and writes the output.
void host_emit(void);

#endif
