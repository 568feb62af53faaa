// The C interface without handles, in a file without directives.
// RUN: accord-cc -Wall -Wextra -Werror -cudalib=cublas %s -o %t
// RUN: %t
// RUN: env ACC_DEVICE_TYPE=host %t
// RUN: accord check -cudalib=cublas %s 2>&1 | count 0
#include <assert.h>
#include <cublas.h>

int main(void) {
  cuDoubleComplex host[4] = {{1, 2}, {9, 9}, {3, 4}, {9, 9}}, *x;
  assert(!cublasInit() && !cublasAlloc(2, sizeof *x, (void **)&x));
  assert(!cublasSetVector(2, sizeof *x, host, 2, x, 1));
  assert(cuCreal(cublasZdotc(2, x, 1, x, 1)) == 30 && cublasIzamax(2, x, 1) == 2);
  cublasZscal(2, make_cuDoubleComplex(0, 1), x, 1);
  assert(!cublasGetError() && !cublasGetMatrix(1, 2, sizeof *x, x, 1, host, 3));
  assert(host[0].x == -2 && host[0].y == 1 && host[1].x == 9 && host[3].x == -4);
  cublasZtrsv('U', 'Q', 'N', 1, x, 1, x + 1, 1);
  assert(cublasGetError() == CUBLAS_STATUS_INVALID_VALUE && !cublasGetError());
  assert(!cublasFree(x) && !cublasShutdown());
}
