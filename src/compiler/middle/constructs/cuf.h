// Gives CUDA Fortran's intrinsics and shared variables their form in the IR.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_CUF_H
#define ACCORD_MIDDLE_CONSTRUCTS_CUF_H

#include "middle/unit.h"

// mark_kernel(signature) stands in each kernel; back/cuf_dummies.c gives the signature's form.
#define CUF_MARK_KERNEL "accord_cuda_mark_kernel"
// static_shared(key, bytes) gives a shared variable's address.
#define CUF_STATIC_SHARED "accord_cuda_static_shared"
// dynamic_shared(bytes) gives the memory that the launch asked for, of which it needs so much.
#define CUF_DYNAMIC_SHARED "accord_cuda_dynamic_shared"
// On the atomic functions that locks are made of.
#define CUF_TAG_LOCK "accord.lock"

// Lowers thread indices, atomic functions and shared variables. Leaves only the marks of kernels
// and of shadows.
// Needs: callees_recognise, and no function prepared yet.
// Spoils: the allocas of shared variables.
void cuf_prepare(void);
// Takes the shadows of local device arrays off the stack.
// Needs: the regions compiled, since their captures have those allocas for roots.
// Spoils: those allocas.
void cuf_move_shadows(void);
// Needs: its mark, which cuf_kernels_build erases.
bool cuf_is_kernel(Value function);

#endif
