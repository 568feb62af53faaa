// What the files that carry out CUDA Fortran's calls share. Their interfaces are in modules/.
//
// Every call has done its work when it returns, so streams and events need no queues.
#ifndef ACCORD_RUNTIME_CUDAFOR_CALLS_H
#define ACCORD_RUNTIME_CUDAFOR_CALLS_H

#include "abi/cuda.h"
#include "runtime/routines/routines.h"

#define ACCORD_CUDA_ERRORS(X)                                                                      \
  X(OK, 0, "no error")                                                                             \
  X(INVALID_VALUE, 1, "invalid argument")                                                          \
  X(NO_MEMORY, 2, "out of memory")                                                                 \
  X(INVALID_CONFIGURATION, 9, "invalid configuration argument")                                    \
  X(NO_DEVICE, 100, "no CUDA-capable device is detected")                                          \
  X(INVALID_DEVICE, 101, "invalid device ordinal")                                                 \
  X(INVALID_HANDLE, 400, "invalid resource handle")                                                \
  X(NOT_READY, 600, "device not ready")

#define X(name, code, text) ACCORD_CUF_##name = (code),
enum { ACCORD_CUDA_ERRORS(X) };
#undef X

// The statement that is calling.
AccordCause accord_cuda_cause(void);
// Keeps an error for cudaGetLastError, and returns it.
int32_t accord_cuda_error(int32_t code);
// The value of an integer of any kind; 0 if it is absent.
int64_t accord_cuda_integer(const AccordDescriptor *scalar);
ACCORD_EXPORT int32_t accord_cuda_synchronize_(void);
// Waits for all streams, unless this one is the default. It may be null.
void accord_cuda_follow_stream(const AccordDescriptor *stream);

#endif
