/* cuBLAS's interface with handles, for every device. It needs no CUDA toolkit. */
#ifndef ACCORD_CUBLAS_V2_H
#define ACCORD_CUBLAS_V2_H

#include "cublas_api.h"

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2

#include <cublas_v2_routines.h>

#endif
