// The first pass over CUDA Fortran: scopes, procedures and declarations.
#ifndef ACCORD_FRONT_CUDAFOR_DECLARATIONS_H
#define ACCORD_FRONT_CUDAFOR_DECLARATIONS_H

#include "front/cudafor/file.h"

// Copies the statements into the file, takes note of every declaration, and takes CUDA's attributes
// out of the copy.
// Needs: a file that is empty but for its options.
// Spoils: nothing.
void cuf_read_declarations(CufFile *file, Statement *statements);

#endif
