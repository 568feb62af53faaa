// NVIDIA's assembler, which makes a GPU's machine code.
#ifndef ACCORD_DRIVER_PTXAS_H
#define ACCORD_DRIVER_PTXAS_H

#include "back/targets/assembler.h"

extern const Assembler ptxas;

// Null if there is none.
const char *ptxas_path(void);

#endif
