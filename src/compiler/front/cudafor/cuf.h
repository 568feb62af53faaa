// Rewrites CUDA Fortran as Fortran with OpenACC directives, before those are lowered.
//
// Device data is a host variable, its shadow, that is mapped for as long as it exists. A kernel is
// a subroutine with a marker, of which the middle makes an entry point and a stub that launches it.
// The generated calls are declared in program/runtime/cudafor/modules/accord_cuda.f90.
#ifndef ACCORD_FRONT_CUDAFOR_CUF_H
#define ACCORD_FRONT_CUDAFOR_CUF_H

#include "front/directives/directive.h"
#include "front/fortran/source.h"

typedef struct CufLowered {
  Statement *statements;
  Location *kernel_loops; // list of the places of `!$cuf kernel do`
  bool needs_gpu;         // the file has kernels, device data or calls of CUDA's runtime
} CufLowered;

// Gives a new list of statements, in plain Fortran with OpenACC directives.
// Needs: statements that were read as CUDA Fortran, with no lines generated around them.
// Spoils: nothing.
CufLowered cuf_lower(Statement *statements, const FortranOptions *options);
// Marks the directives that stand for `!$cuf kernel do`.
// Needs: the directives that were parsed from lowered->statements.
// Spoils: nothing.
void cuf_mark_directives(const CufLowered *lowered, Directive **directives);

#endif
