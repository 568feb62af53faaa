// The thread's CUDA context is shared with the program: which GPU is current after each routine,
// choices made through CUDA, and a context that the program ends. Only ever on the stand-in driver.
// RUN: accord-cc -O2 %{internals} %s %{link-driver} -o %t
// DEFINE: %{run} = %{status} %{on-idle-gpu}
// RUN: %{run} %t stays | FileCheck %s
// RUN: %{run} %t follows | FileCheck %s
// RUN: %{run} %t initialises | FileCheck %s
// RUN: %{run} ACC_DEVICE_NUM=0 %t obeys | FileCheck %s
// RUN: %{run} ACCORD_TIME=1 %t ends 0 | FileCheck %s --implicit-check-not=error
// RUN: %{run} %t ends 709 | FileCheck %s --implicit-check-not=error
// RUN: %{run} %t ends 201 | FileCheck %s --implicit-check-not=error
// RUN: %{run} %t restarts | FileCheck %s
// CHECK: status 0
// RUN: %{run} %t continues | FileCheck %s --check-prefix ENDED
// ENDED: error: the program has ended the GPU's context
// RUN: %{run} FAIL_CALL=cuCtxGetDevice %t follows | FileCheck %s --check-prefix FAILS
// RUN: %{run} FAIL_CALL=cuCtxSynchronize %t leaves | FileCheck %s --check-prefix FAILS
// FAILS: error: {{cuCtxGetDevice|cuCtxSynchronize}} failed with
#include "runtime/devices/cuda.h"

#include <assert.h>
#include <openacc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define X(name, suffix, parameters) int name##suffix parameters;
ACCORD_CUDA_CALLS(X)
void stand_in_reset(int error);

static double a[8];

static int current_gpu(void) {
  int number = -1;
  cuCtxGetDevice(&number);
  return number;
}

static void choose_through_cuda(int number) {
  void *context;
  cuDevicePrimaryCtxRetain(&context, number);
  cuCtxSetCurrent(context);
}

static void work(void) {
#pragma acc parallel loop async(1) create(a)
  for (int i = 0; i < 8; i++)
    a[i] = i;
}

static void *look_from_thread(void *unused) {
#pragma acc host_data use_device(a)
  assert(current_gpu() == 1);
  return unused;
}

static void *choose_on_thread(void *unused) {
  choose_through_cuda(0);
  assert(!acc_is_present(a, sizeof a) && current_gpu() == 0);
  return unused;
}

static void on_thread(void *(*function)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, function, NULL);
  pthread_join(thread, NULL);
}

#define KEEPS_GPU_1(statement) statement, assert(current_gpu() == 1)

static void stays(void) {
  acc_set_device_num(1, acc_device_nvidia);
  KEEPS_GPU_1(acc_get_property(0, acc_device_nvidia, acc_property_free_memory));
  KEEPS_GPU_1(acc_copyin(a, sizeof a));
  acc_set_device_num(0, acc_device_nvidia);
#pragma acc data copy(a)
  {
    work();
    acc_copyin(a, sizeof a);
    KEEPS_GPU_1(acc_set_device_num(1, acc_device_nvidia));
  }
  assert(current_gpu() == 1);
  KEEPS_GPU_1(acc_async_test_device(1, 0));
  KEEPS_GPU_1(acc_wait_device_async(1, 2, 0));
  KEEPS_GPU_1(acc_wait_all_device(0));
  KEEPS_GPU_1(acc_memcpy_d2d(a, a, sizeof a, 1, 0));
  KEEPS_GPU_1(acc_memcpy_d2d_async(a, a, sizeof a, 0, 1, 3));
  KEEPS_GPU_1(acc_shutdown_device(0, acc_device_nvidia));
  on_thread(look_from_thread);
  // A number that OpenACC was given comes first.
  choose_through_cuda(0);
  KEEPS_GPU_1(work());
}

static void follows(void) {
  choose_through_cuda(1);
#pragma acc enter data copyin(a)
  assert(current_gpu() == 1 && acc_get_device_num(acc_device_nvidia) == 1);
  on_thread(look_from_thread);
  on_thread(choose_on_thread);
  choose_on_thread(NULL);
  choose_through_cuda(1);
  assert(acc_is_present(a, sizeof a));
}

int main(int count, char **arguments) {
  const char *mode = arguments[1];
  if (!strcmp(mode, "stays")) {
    stays();
  } else if (!strcmp(mode, "follows")) {
    follows();
  } else if (!strcmp(mode, "initialises")) {
    choose_through_cuda(1);
    KEEPS_GPU_1(acc_init(acc_device_nvidia));
    KEEPS_GPU_1(work());
  } else if (!strcmp(mode, "obeys")) {
    choose_through_cuda(1);
    work();
    assert(current_gpu() == 0);
  } else {
    work();
  }
  if (!strcmp(mode, "ends")) {
    acc_copyin(a, sizeof a);
    stand_in_reset(atoi(arguments[count - 1]));
#pragma acc exit data delete(a)
  } else if (!strcmp(mode, "restarts")) {
    stand_in_reset(0);
#pragma acc wait
    acc_shutdown(acc_device_nvidia);
    work();
  } else if (!strcmp(mode, "continues")) {
    stand_in_reset(ACCORD_CUDA_ERROR_CONTEXT_IS_DESTROYED);
    work();
  }
}
