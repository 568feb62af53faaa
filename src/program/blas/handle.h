// cuBLAS's handles, which work on every device. As in cuBLAS, a handle's settings are not guarded
// against threads that share it.
#ifndef ACCORD_BLAS_HANDLE_H
#define ACCORD_BLAS_HANDLE_H

#include "blas/include/cublas_api.h"
#include "runtime/routines/library.h"

// NVIDIA's handle for one GPU, and what it was last told.
typedef struct BlasNative {
  cublasHandle_t handle;
  uint64_t epoch;
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
} BlasNative;

typedef struct BlasHandle {
  // What the program holds. On a GPU it is NVIDIA's, so it suits routines that are not wrapped too.
  cublasHandle_t token;
  uint64_t serial; // that no other has had
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
  BlasNative natives[ACCORD_LIBRARY_GPUS];
  struct BlasHandle *next;
} BlasHandle;

// For the forms that take no handle.
extern BlasHandle accord_blas_legacy;
extern _Thread_local cublasStatus_t accord_blas_legacy_status;

// Null if there is no such handle.
BlasHandle *accord_blas_find_handle(cublasHandle_t token);
// Makes the native handle for this GPU, and gives it the settings.
// Needs: a started GPU, whose context is current.
cublasStatus_t accord_blas_prepare(BlasHandle *handle, AccordLibraryGpu gpu, cudaStream_t stream,
                                   cublasPointerMode_t pointer_mode);

#endif
