// Reads, links, checks and optimises whole modules.
#ifndef ACCORD_BACK_MODULES_H
#define ACCORD_BACK_MODULES_H

#include "middle/unit.h"

#include <llvm-c/TargetMachine.h>

void modules_start(void);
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

#endif
