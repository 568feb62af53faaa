// cuBLAS's routines for allocating and copying, in terms of the runtime's.
#include "blas/include/cublas.h"
#include "runtime/include/openacc.h"
#include "runtime/routines/library.h"

typedef void Copy(void *to, void *from, size_t bytes, int async);

static cublasStatus_t copy_matrix(Copy *copy, int rows, int columns, int element_bytes,
                                  const void *from, int from_pitch, void *to, int to_pitch,
                                  cudaStream_t stream) {
  if (rows < 0 || columns < 0 || element_bytes <= 0 || from_pitch <= 0 || to_pitch <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  int async = accord_library_queue_of(stream);
  size_t element = element_bytes, bytes = rows * element;
  if (from_pitch == rows && to_pitch == rows) {
    bytes *= columns;
    columns = 1;
  }
  for (int column = 0; column < columns && bytes; column++)
    copy((char *)to + element * column * to_pitch, (char *)from + element * column * from_pitch,
         bytes, async);
  return CUBLAS_STATUS_SUCCESS;
}

#define COPIES(verb, copy)                                                                         \
  cublasStatus_t cublas##verb##MatrixAsync(int rows, int columns, int size, const void *A,         \
                                           int lda, void *B, int ldb, cudaStream_t stream) {       \
    return copy_matrix(copy, rows, columns, size, A, lda, B, ldb, stream);                         \
  }                                                                                                \
  cublasStatus_t cublas##verb##Matrix(int rows, int columns, int size, const void *A, int lda,     \
                                      void *B, int ldb) {                                          \
    return copy_matrix(copy, rows, columns, size, A, lda, B, ldb, NULL);                           \
  }                                                                                                \
  cublasStatus_t cublas##verb##VectorAsync(int n, int size, const void *x, int incx, void *y,      \
                                           int incy, cudaStream_t stream) {                        \
    return copy_matrix(copy, 1, n, size, x, incx, y, incy, stream);                                \
  }                                                                                                \
  cublasStatus_t cublas##verb##Vector(int n, int size, const void *x, int incx, void *y,           \
                                      int incy) {                                                  \
    return copy_matrix(copy, 1, n, size, x, incx, y, incy, NULL);                                  \
  }

COPIES(Set, acc_memcpy_to_device_async)
COPIES(Get, acc_memcpy_from_device_async)

cublasStatus cublasAlloc(int n, int size, void **address) {
  if (n <= 0 || size <= 0 || !address)
    return CUBLAS_STATUS_INVALID_VALUE;
  *address = acc_malloc((size_t)n * size);
  return *address ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus cublasFree(void *address) {
  acc_free(address);
  return CUBLAS_STATUS_SUCCESS;
}
