// The C interface with handles, on each CPU device, from C and C++, and in a shared library.
// RUN: accord-cc -Wall -Wextra -Werror -cudalib=cublas %s -o %t
// RUN: env ACCORD_CUBLAS=%t.none %t
// RUN: env ACC_DEVICE_TYPE=multicore %t
// RUN: accord-c++ -fPIC -shared -Mcudalib=cublas %s -o %t.so
// RUN: accord-c++ %t.so -o %t.shared
// RUN: %t.shared
// RUN: accord check -cudalib=cublas %s 2>&1 | count 0
// RUN: not env ACCORD_BLAS=%t.none %t 2>&1 | FileCheck %s
// CHECK: error: the host's BLAS cannot be loaded
#include <assert.h>
#include <cublas_v2.h>
#include <openacc.h>

static cublasHandle_t handle;

// On sim a queue's work waits for a wait, so the wrong queue would give the wrong answer.
static void follows_its_queue(void) {
  double x[4] = {0}, alpha = 10, total = 0;
  assert(!cublasSetStream(handle, (cudaStream_t)acc_get_cuda_stream(1)));
#pragma acc data create(x)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < 4; i++)
      x[i] = i + 1;
#pragma acc host_data use_device(x)
    assert(!cublasDscal(handle, 4, &alpha, x, 1));
    alpha = -1;
#pragma acc parallel loop async(1)
    for (int i = 0; i < 4; i++)
      x[i] += 1;
#pragma acc host_data use_device(x)
    assert(!cublasDasum(handle, 4, x, 1, &total));
    assert(total == 104);
  }
  assert(!cublasSetStream(handle, 0));
}

static void keeps_scalars_on_the_device(void) {
  float x[2] = {1, 2}, y[2] = {3, 4}, dot[1];
  assert(!cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
#pragma acc data copyin(x) copy(y) create(dot)
#pragma acc host_data use_device(x, y, dot)
  {
    assert(!cublasSdot(handle, 2, x, 1, y, 1, dot));
    assert(!cublasSaxpy(handle, 2, dot, x, 1, y, 1));
  }
  assert(y[0] == 14 && y[1] == 26);
  assert(!cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
}

static void multiplies_out_of_place(void) {
  double a[4] = {1, -1, 2, 3}, b[2] = {1, 10}, c[2], two = 2;
#pragma acc data copyin(a) copy(b) copyout(c)
#pragma acc host_data use_device(a, b, c)
  assert(!cublasDtrmm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                      CUBLAS_DIAG_NON_UNIT, 2, 1, &two, a, 2, b, 2, c, 2));
  assert(c[0] == 42 && c[1] == 60 && b[1] == 10);
}

static void refuses_invalid_arguments(void) {
  double a[4] = {0}, one = 1;
  assert(cublasDgemv(handle, CUBLAS_OP_N, 2, 2, &one, a, 1, a, 1, &one, a, 1) ==
         CUBLAS_STATUS_INVALID_VALUE);
  assert(cublasDger(handle, -1, 2, &one, a, 1, a, 1, a, 2) == CUBLAS_STATUS_INVALID_VALUE);
  assert(cublasDscal(handle, 0, &one, 0, 1) == CUBLAS_STATUS_SUCCESS);
  assert(cublasDscal(0, 1, &one, a, 1) == CUBLAS_STATUS_NOT_INITIALIZED);
}

int main(void) {
  assert(!cublasCreate(&handle));
  follows_its_queue();
  keeps_scalars_on_the_device();
  multiplies_out_of_place();
  refuses_invalid_arguments();
  assert(!cublasDestroy(handle));
  assert(cublasDestroy(handle) == CUBLAS_STATUS_NOT_INITIALIZED);
}
