// Makes the host code that launches a kernel.
#ifndef ACCORD_BACK_LAUNCH_H
#define ACCORD_BACK_LAUNCH_H

#include "back/entry.h"
#include "back/lowering/lowering.h"

// Builds the AccordWork before the kernel's call.
// Needs: the lowered copy in which the sizes are computed, with its arguments still in use.
// Spoils: nothing.
Value launch_build_work(const Kernel *kernel, const Needs *needs);
// Puts the launch in the place of the kernel's call.
// Needs: the entry point's record; host code that reaches the device's memory only through the
// runtime.
// Spoils: the kernel's call and its function, which are deleted.
void launch_build(const Kernel *kernel, const EntryPoint *entry, Value work);

#endif
