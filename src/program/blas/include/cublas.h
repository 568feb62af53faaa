/* cuBLAS's older interface, without handles, for every device. It needs no CUDA toolkit. */
#ifndef ACCORD_CUBLAS_H
#define ACCORD_CUBLAS_H

#ifdef ACCORD_CUBLAS_V2_H
#error "cublas.h and cublas_v2.h give the same names different meanings; include only one"
#endif

#include "cublas_api.h"

typedef cublasStatus_t cublasStatus;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

cublasStatus cublasInit(void);
cublasStatus cublasShutdown(void);
cublasStatus cublasGetError(void);
cublasStatus cublasSetKernelStream(cudaStream_t stream);
cublasStatus cublasAlloc(int n, int size, void **address);
cublasStatus cublasFree(void *address);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include <cublas_routines.h>

#endif
