// Makes each CUDA Fortran kernel into an entry point, and a stub in its place that launches it.
#ifndef ACCORD_BACK_CUF_KERNELS_H
#define ACCORD_BACK_CUF_KERNELS_H

#include "back/entry.h"

// Appends to the list of entry points.
// Needs: the kernels with their marks, and with their variables in memory.
// Spoils: the kernels' marks and their bodies, which move to the entry points.
void cuf_kernels_build(Value module_record, EntryPoint **entries);

#endif
