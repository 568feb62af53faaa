// Makes each CUDA Fortran kernel into an entry point, and a stub in its place that launches it.
#ifndef ACCORD_BACK_CUF_KERNELS_H
#define ACCORD_BACK_CUF_KERNELS_H

#include "back/entry.h"

// Appends to the list of entry points.
void cuf_kernels_build(Value module_record, EntryPoint **entries);

#endif
