// Our declarations of the CUDA driver agree with the toolkit's.
// REQUIRES: nvcc
// RUN: nvcc -c %{internals} %s -o %t.o
#include "runtime/devices/cuda.h"

#include <cuda.h>

#define X(name, value) _Static_assert((int)(name) == (value), #name);
ACCORD_CUDA_CONSTANTS(X)
#undef X

#define SAME_PLACE(ours, theirs)                                                                   \
  _Static_assert(offsetof(AccordCudaCopy, ours) == offsetof(CUDA_MEMCPY2D, theirs), #theirs)
SAME_PLACE(from.memory_type, srcMemoryType);
SAME_PLACE(from.host, srcHost);
SAME_PLACE(from.device, srcDevice);
SAME_PLACE(from.pitch, srcPitch);
SAME_PLACE(to.memory_type, dstMemoryType);
SAME_PLACE(to.host, dstHost);
SAME_PLACE(to.device, dstDevice);
SAME_PLACE(to.pitch, dstPitch);
SAME_PLACE(width, WidthInBytes);
SAME_PLACE(height, Height);
