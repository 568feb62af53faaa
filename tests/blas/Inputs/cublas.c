// A stand-in for NVIDIA's cuBLAS that prints each call, and computes a dot product.
#include <stdio.h>

#define UNUSED __attribute__((unused))

static int handles[8], count;

int cublasCreate_v2(int **handle) {
  *handle = &handles[count++];
  printf("create %d\n", count);
  return 0;
}

int cublasDestroy_v2(int *handle) {
  printf("destroy %td\n", handle - handles + 1);
  return 0;
}

int cublasSetStream_v2(UNUSED int *handle, void *stream) {
  printf("stream %s\n", stream ? "of a queue" : "default");
  return 0;
}

int cublasSetPointerMode_v2(UNUSED int *handle, int mode) {
  printf("pointer mode %d\n", mode);
  return 0;
}

int cublasDgemm_v2(int *handle, int transa, int transb, int m, int n, int k, const double *alpha,
                   const double *a, int lda, const double *b, int ldb, const double *beta,
                   double *c, int ldc) {
  printf("dgemm %td: %d %d %d %d %d %g %g %d %g %d %g %g %d\n", handle - handles + 1, transa,
         transb, m, n, k, *alpha, *a, lda, *b, ldb, *beta, *c, ldc);
  return m == 1 ? 13 : 0;
}

int cublasDdot_v2(UNUSED int *handle, int n, const double *x, int incx, const double *y, int incy,
                  double *result) {
  *result = 0;
  for (int i = 0; i < n; i++)
    *result += x[i * incx] * y[i * incy];
  printf("ddot %g\n", *result);
  return 0;
}
