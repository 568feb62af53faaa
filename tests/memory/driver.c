// The heap's size, and its calls of the driver. The stand-in has 1 GiB. This file has no directives.
// RUN: accord-cc -g -gpu=managed %s -o %t
// RUN: %{status} %{on-stand-in} %t 300 | FileCheck %s --check-prefix MANAGED
// MANAGED: memory types 2 2, present 1
// MANAGED: status 0
// RUN: %{status} %{on-stand-in} %t 600 | FileCheck %s --check-prefix FULL
// RUN: %{status} env ACCORD_SIM_MEMORY=1GB %t 600 | FileCheck %s --check-prefix FULL
// RUN: env ACCORD_SIM_MEMORY=1GB ACCORD_OVERSUBSCRIBE=1 %t 600
// RUN: %{status} %{on-stand-in} FAIL_CALL=cuMemAllocManaged %t 1 | FileCheck %s --check-prefix FAILS
// FAILS: error: cuMemAllocManaged failed with CUDA_ERROR_STAND_IN
// FAILS: status 1
// RUN: %{status} %t 0 | FileCheck %s --check-prefix TWICE
// TWICE: error: the program frees 0x{{.*}}, which is already free
//
// RUN: accord-cc -gpu=pinned %s -o %t
// RUN: %{on-stand-in} %t 300 | FileCheck %s --check-prefix PINNED
// PINNED: memory types 0 1, present 0
// RUN: %{on-stand-in} %t 600 | FileCheck %s --check-prefix ORDINARY
// RUN: %t 300 | FileCheck %s --check-prefix ORDINARY
// ORDINARY: memory types 0 0, present 0
#include <dlfcn.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

// 1 for pinned memory and 2 for the device's.
static int memory_type(void *address) {
  int attribute = 2, type = 0;
  if (!acc_get_current_cuda_context())
    return 0;
  int (*ask)(unsigned, int *, void **, void *) =
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuPointerGetAttributes");
  ask(1, &attribute, (void *[]){&type}, address);
  return type;
}

int main(int count, char **arguments) {
  size_t bytes = (size_t)atoi(arguments[count - 1]) << 20;
  for (int i = 0; i < 4; i++)
    free(malloc(bytes));
  char *small = malloc(8), *first = malloc(bytes);
  // FULL: driver.c:[[@LINE+3]]: error: the managed heap cannot supply 600.0 MiB
  // FULL: help: ACCORD_OVERSUBSCRIBE=1
  // FULL: status 1
  char *second = malloc(bytes);
  acc_init(acc_device_default);
  acc_shutdown(acc_device_default);
  printf("memory types %d %d, present %d\n", memory_type(small), memory_type(second),
         acc_is_present(second, bytes));
  free(first);
  free(bytes ? second : first);
}
