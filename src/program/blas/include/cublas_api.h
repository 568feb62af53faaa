/* The types and helpers that cublas_v2.h and cublas.h share. Include one of those. */
#ifndef ACCORD_CUBLAS_API_H
#define ACCORD_CUBLAS_API_H

#include "cuComplex.h"

/* The version whose interface this follows. cublasGetVersion gives that of the library in use. */
#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120000

#define ACCORD_CUBLAS_STATUSES(X)                                                                  \
  X(CUBLAS_STATUS_SUCCESS, 0, "success")                                                           \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "the handle was not initialised")                            \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3, "an allocation failed")                                         \
  X(CUBLAS_STATUS_INVALID_VALUE, 7, "an argument has an invalid value")                            \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8, "the GPU lacks a feature")                                     \
  X(CUBLAS_STATUS_MAPPING_ERROR, 11, "an access to the GPU's memory failed")                       \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "a kernel failed to run")                                  \
  X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "an internal operation failed")                              \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "the operation is not supported")                             \
  X(CUBLAS_STATUS_LICENSE_ERROR, 16, "a licence is missing")
#define ACCORD_CUBLAS_OPERATIONS(X)                                                                \
  X(CUBLAS_OP_N, 0, "") X(CUBLAS_OP_T, 1, "") X(CUBLAS_OP_C, 2, "") X(CUBLAS_OP_HERMITAN, 2, "")
#define ACCORD_CUBLAS_FILL_MODES(X)                                                                \
  X(CUBLAS_FILL_MODE_LOWER, 0, "") X(CUBLAS_FILL_MODE_UPPER, 1, "") X(CUBLAS_FILL_MODE_FULL, 2, "")
#define ACCORD_CUBLAS_DIAGONALS(X) X(CUBLAS_DIAG_NON_UNIT, 0, "") X(CUBLAS_DIAG_UNIT, 1, "")
#define ACCORD_CUBLAS_SIDES(X) X(CUBLAS_SIDE_LEFT, 0, "") X(CUBLAS_SIDE_RIGHT, 1, "")
#define ACCORD_CUBLAS_POINTER_MODES(X)                                                             \
  X(CUBLAS_POINTER_MODE_HOST, 0, "") X(CUBLAS_POINTER_MODE_DEVICE, 1, "")
#define ACCORD_CUBLAS_MATH_MODES(X)                                                                \
  X(CUBLAS_DEFAULT_MATH, 0, "")                                                                    \
  X(CUBLAS_TENSOR_OP_MATH, 1, "")                                                                  \
  X(CUBLAS_PEDANTIC_MATH, 2, "")                                                                   \
  X(CUBLAS_TF32_TENSOR_OP_MATH, 3, "")

#define ACCORD_ENUMERATOR(name, value, text) name = value,
typedef enum { ACCORD_CUBLAS_STATUSES(ACCORD_ENUMERATOR) } cublasStatus_t;
typedef enum { ACCORD_CUBLAS_OPERATIONS(ACCORD_ENUMERATOR) } cublasOperation_t;
typedef enum { ACCORD_CUBLAS_FILL_MODES(ACCORD_ENUMERATOR) } cublasFillMode_t;
typedef enum { ACCORD_CUBLAS_DIAGONALS(ACCORD_ENUMERATOR) } cublasDiagType_t;
typedef enum { ACCORD_CUBLAS_SIDES(ACCORD_ENUMERATOR) } cublasSideMode_t;
typedef enum { ACCORD_CUBLAS_POINTER_MODES(ACCORD_ENUMERATOR) } cublasPointerMode_t;
typedef enum { ACCORD_CUBLAS_MATH_MODES(ACCORD_ENUMERATOR) } cublasMath_t;
#undef ACCORD_ENUMERATOR

typedef struct cublasContext *cublasHandle_t;
typedef struct CUstream_st *cudaStream_t;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

cublasStatus_t cublasCreate_v2(cublasHandle_t *token);
cublasStatus_t cublasDestroy_v2(cublasHandle_t token);
cublasStatus_t cublasGetVersion_v2(cublasHandle_t token, int *version);
cublasStatus_t cublasSetStream_v2(cublasHandle_t token, cudaStream_t value);
cublasStatus_t cublasGetStream_v2(cublasHandle_t token, cudaStream_t *value);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t token, cublasPointerMode_t value);
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t token, cublasPointerMode_t *value);
cublasStatus_t cublasSetMathMode(cublasHandle_t token, cublasMath_t value);
cublasStatus_t cublasGetMathMode(cublasHandle_t token, cublasMath_t *value);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSetVector(int n, int size, const void *x, int incx, void *y, int incy);
cublasStatus_t cublasGetVector(int n, int size, const void *x, int incx, void *y, int incy);
cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void *A, int lda, void *B,
                               int ldb);
cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void *A, int lda, void *B,
                               int ldb);
cublasStatus_t cublasSetVectorAsync(int n, int size, const void *x, int incx, void *y, int incy,
                                    cudaStream_t stream);
cublasStatus_t cublasGetVectorAsync(int n, int size, const void *x, int incx, void *y, int incy,
                                    cudaStream_t stream);
cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void *A, int lda,
                                    void *B, int ldb, cudaStream_t stream);
cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void *A, int lda,
                                    void *B, int ldb, cudaStream_t stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
