// Makes an OpenACC kernel into an entry point with a version for each target.
#ifndef ACCORD_BACK_KERNELS_H
#define ACCORD_BACK_KERNELS_H

#include "back/entry.h"

// Also makes its call a launch. `module_record` is the unit's AccordModule.
// Needs: a kernel as region_split leaves it.
// Spoils: the kernel's call and its function, which are deleted.
EntryPoint kernel_compile(const Kernel *kernel, Value module_record);

#endif
