// What objects with CUDA Fortran call, beside abi.h and the interfaces of its modules.
//
// A kernel's stub runs as a compute construct does, but starts with accord_cuda_open.
#ifndef ACCORD_ABI_CUDA_H
#define ACCORD_ABI_CUDA_H

#include "abi/abi.h"

enum { ACCORD_CUDA_SHARED_BYTES = 48 * 1024 }; // that a block may have

// The text of every site here. A launch has the kind of a parallel construct; the rest, of an
// update.
#define ACCORD_CUDA_SITE_TEXT "CUDA Fortran"

#pragma GCC visibility push(default)

// Precedes each call of one of those interfaces.
void accord_cuda_locate(const AccordSite *site);
// Takes the shape that accord_cuda_configure was given. Null if there can be no such launch.
AccordConstruct *accord_cuda_open(const char *kernel_name, int64_t static_shared_bytes);

// ---- What kernels call on sim ----

__attribute__((pure)) uint32_t accord_sim_block_layers(void); // blockDim%z
// The block's memory for the shared variable with this key.
void *accord_sim_static_shared(uint64_t key, uint64_t bytes);
// The memory that the launch asked for, of which the kernel needs at least `bytes`.
void *accord_sim_dynamic_shared(uint64_t bytes);

#pragma GCC visibility pop

#endif
