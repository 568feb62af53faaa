// The part of the CUDA driver's interface that the nvidia device uses, so that it builds without a
// toolkit. Device addresses are declared as pointers, which are passed as CUdeviceptr is.
#ifndef ACCORD_RUNTIME_DEVICES_CUDA_H
#define ACCORD_RUNTIME_DEVICES_CUDA_H

#include <stddef.h>

// The driver's name, which here gets the prefix ACCORD_, and its value.
#define ACCORD_CUDA_CONSTANTS(X)                                                                   \
  X(CUDA_SUCCESS, 0)                                                                               \
  X(CUDA_ERROR_INVALID_VALUE, 1)                                                                   \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                   \
  X(CUDA_ERROR_DEINITIALIZED, 4)                                                                   \
  X(CUDA_ERROR_NO_DEVICE, 100)                                                                     \
  X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                               \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                       \
  X(CUDA_ERROR_NOT_FOUND, 500)                                                                     \
  X(CUDA_ERROR_NOT_READY, 600)                                                                     \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                               \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                          \
  X(CUDA_ERROR_ASSERT, 710)                                                                        \
  X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                          \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                                            \
  X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                                                         \
  X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                                 \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                  \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                              \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                              \
  X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                    \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                         \
  X(CU_LIMIT_STACK_SIZE, 0)                                                                        \
  X(CU_LIMIT_MALLOC_HEAP_SIZE, 2)                                                                  \
  X(CU_STREAM_NON_BLOCKING, 1)                                                                     \
  X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                             \
  X(CU_EVENT_DEFAULT, 0)                                                                           \
  X(CU_EVENT_DISABLE_TIMING, 2)                                                                    \
  X(CU_MEMHOSTALLOC_PORTABLE, 1)                                                                   \
  X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                                                                  \
  X(CU_MEM_ATTACH_GLOBAL, 1)                                                                       \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                           \
  X(CU_MEMORYTYPE_HOST, 1)                                                                         \
  X(CU_MEMORYTYPE_DEVICE, 2)                                                                       \
  X(CU_JIT_MAX_REGISTERS, 0)                                                                       \
  X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                    \
  X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                         \
  X(CU_JIT_INPUT_PTX, 1)

enum {
#define X(name, value) ACCORD_##name = (value),
  ACCORD_CUDA_CONSTANTS(X)
#undef X
};

// One side of a CUDA_MEMCPY2D.
typedef struct AccordCudaSide {
  size_t x, y;
  int memory_type;
  const void *host, *device, *array;
  size_t pitch;
} AccordCudaSide;

typedef struct AccordCudaCopy {
  AccordCudaSide from, to;
  size_t width, height;
} AccordCudaCopy;

// A CUDA_KERNEL_NODE_PARAMS_v1.
typedef struct AccordCudaKernel {
  void *function;
  unsigned grid[3], block[3], shared_bytes;
  void **parameters, **extra;
} AccordCudaKernel;

// Name, the suffix of its symbol, parameters. Each returns a CUresult.
#define ACCORD_CUDA_CALLS(X)                                                                       \
  X(cuInit, , (unsigned flags))                                                                    \
  X(cuGetErrorName, , (int error, const char **name))                                              \
  X(cuGetErrorString, , (int error, const char **text))                                            \
  X(cuDriverGetVersion, , (int *version))                                                          \
  X(cuDeviceGetCount, , (int *count))                                                              \
  X(cuDeviceGet, , (int *device, int number))                                                      \
  X(cuDeviceGetName, , (char *name, int capacity, int device))                                     \
  X(cuDeviceTotalMem, _v2, (size_t *bytes, int device))                                            \
  X(cuDeviceGetAttribute, , (int *value, int attribute, int device))                               \
  X(cuDevicePrimaryCtxRetain, , (void **context, int device))                                      \
  X(cuDevicePrimaryCtxRelease, _v2, (int device))                                                  \
  X(cuCtxGetCurrent, , (void **context))                                                           \
  X(cuCtxSetCurrent, , (void *context))                                                            \
  X(cuCtxGetDevice, , (int *device))                                                               \
  X(cuCtxSynchronize, , (void))                                                                    \
  X(cuCtxSetLimit, , (int limit, size_t value))                                                    \
  X(cuMemGetInfo, _v2, (size_t *free_bytes, size_t *total_bytes))                                  \
  X(cuMemAlloc, _v2, (void **address, size_t bytes))                                               \
  X(cuMemAllocManaged, , (void **address, size_t bytes, unsigned flags))                           \
  X(cuMemFree, _v2, (void *address))                                                               \
  X(cuMemHostAlloc, , (void **address, size_t bytes, unsigned flags))                              \
  X(cuMemFreeHost, , (void *address))                                                              \
  X(cuPointerGetAttributes, ,                                                                      \
    (unsigned count, int *attributes, void **values, const void *address))                         \
  X(cuMemcpyHtoDAsync, _v2, (void *to, const void *from, size_t bytes, void *stream))              \
  X(cuMemcpyDtoHAsync, _v2, (void *to, const void *from, size_t bytes, void *stream))              \
  X(cuMemcpyAsync, , (void *to, const void *from, size_t bytes, void *stream))                     \
  X(cuMemcpy2DAsync, _v2, (const AccordCudaCopy *copy, void *stream))                              \
  X(cuMemsetD8Async, , (void *address, unsigned char value, size_t bytes, void *stream))           \
  X(cuStreamCreate, , (void **stream, unsigned flags))                                             \
  X(cuStreamDestroy, _v2, (void *stream))                                                          \
  X(cuStreamSynchronize, , (void *stream))                                                         \
  X(cuStreamQuery, , (void *stream))                                                               \
  X(cuStreamWaitEvent, , (void *stream, void *event, unsigned flags))                              \
  X(cuStreamBeginCapture, _v2, (void *stream, int mode))                                           \
  X(cuStreamGetCaptureInfo, _v2,                                                                   \
    (void *stream, int *status, unsigned long long *identity, void **graph, void *const **nodes,   \
     size_t *count))                                                                               \
  X(cuStreamEndCapture, , (void *stream, void **graph))                                            \
  X(cuGraphInstantiateWithFlags, , (void **executable, void *graph, unsigned long long flags))     \
  X(cuGraphExecKernelNodeSetParams, ,                                                              \
    (void *executable, void *node, const AccordCudaKernel *kernel))                                \
  X(cuGraphLaunch, , (void *executable, void *stream))                                             \
  X(cuGraphExecDestroy, , (void *executable))                                                      \
  X(cuGraphDestroy, , (void *graph))                                                               \
  X(cuEventCreate, , (void **event, unsigned flags))                                               \
  X(cuEventDestroy, _v2, (void *event))                                                            \
  X(cuEventRecord, , (void *event, void *stream))                                                  \
  X(cuEventSynchronize, , (void *event))                                                           \
  X(cuEventElapsedTime, , (float *milliseconds, void *start, void *end))                           \
  X(cuModuleLoadDataEx, ,                                                                          \
    (void **module, const void *image, unsigned count, int *options, void **values))               \
  X(cuModuleUnload, , (void *module))                                                              \
  X(cuModuleGetFunction, , (void **function, void *module, const char *name))                      \
  X(cuModuleGetGlobal, _v2, (void **address, size_t *bytes, void *module, const char *name))       \
  X(cuLibraryLoadData, ,                                                                           \
    (void **library, const void *image, int *options, void **values, unsigned count,               \
     int *library_options, void **library_values, unsigned library_count))                         \
  X(cuLibraryGetModule, , (void **module, void *library))                                          \
  X(cuLibraryUnload, , (void *library))                                                            \
  X(cuLinkCreate, _v2, (unsigned count, int *options, void **values, void **link))                 \
  X(cuLinkAddData, _v2,                                                                            \
    (void *link, int type, const void *data, size_t bytes, const char *name, unsigned count,       \
     int *options, void **values))                                                                 \
  X(cuLinkComplete, , (void *link, void **image, size_t *bytes))                                   \
  X(cuLinkDestroy, , (void *link))                                                                 \
  X(cuFuncGetAttribute, , (int *value, int attribute, void *function))                             \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, ,                                                 \
    (int *blocks, void *function, int threads, size_t shared_bytes))                               \
  X(cuLaunchKernel, ,                                                                              \
    (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,          \
     unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters,   \
     void **extra))

#endif
