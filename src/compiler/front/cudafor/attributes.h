// Writes what CUDA's attributes stand for: imports, `declare` directives and the marks of kernels.
#ifndef ACCORD_FRONT_CUDAFOR_ATTRIBUTES_H
#define ACCORD_FRONT_CUDAFOR_ATTRIBUTES_H

#include "front/cudafor/file.h"

// Writes what belongs after the statement at `position`: something if it is the heading of a scope
// or the last of its declarations.
// Needs: the first pass over the whole file, and that statement written.
// Spoils: file->location.
void cuf_write_attributes(CufFile *file, ptrdiff_t position);

#endif
