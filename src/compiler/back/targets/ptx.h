// Takes code that is fitted to the GPU on to PTX. This runs when a file is compiled, and again when
// it is linked, with the routines of other files; see inlining.h. So a pass here has only the IR,
// and of an entry point what storing.c keeps.
#ifndef ACCORD_BACK_TARGETS_PTX_H
#define ACCORD_BACK_TARGETS_PTX_H

#include "back/targets/target.h"

enum { PTX_KERNEL_CONVENTION = 71 };

LLVMTargetMachineRef ptx_create_machine(void);
// Of the unit's table.
const char *ptx_table_symbol(void);
// Links in what the current module needs of the device library, and fits all functions to the GPU.
// Needs: the unit's table defined.
// Spoils: the declarations that the library defines, and calls of printf.
void ptx_link_library(void);
// Needs: the build's module current, with its machine, its kernels made and its maths linked.
// Spoils: every value of the module, and its symbols.
void ptx_optimize(Build *build);
// Gives the address of an AccordPtx, and ends the build's module. Unless the code needs a link, it
// starts to make its machine code.
// Needs: the host's module current; an optimised build.
Value ptx_emit(Build *build, uint64_t identity);

#endif
