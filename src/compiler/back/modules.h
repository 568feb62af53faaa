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
// Spoils: the library, and the declarations that it defines.
void library_link(LLVMModuleRef library);
// The optimiser fits such functions to the calls that it sees. This frees their names, so that a
// later call gets a declaration, and from the next link a whole copy.
// Spoils: those symbols.
void library_free_names(void);
// Checks the current module, and saves it if the user asked to keep the stages.
void module_checkpoint(const char *stage);
// With the code model of the current module.
LLVMTargetMachineRef machine_create(const char *triple, const char *processor, const char *features,
                                    unsigned level);
// Gives the current module the machine's triple and data layout.
void module_set_target(LLVMTargetMachineRef machine);
// Takes a pipeline as opt spells it. The machine may be null.
// Spoils: every value of the current module but its visible symbols.
void module_optimize(LLVMTargetMachineRef machine, const char *passes);

#endif
