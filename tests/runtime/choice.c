// Which device a program gets, and the errors when it cannot have the one that it asks for.
// RUN: %{program} %{driver}
// DEFINE: %{run} = %{status} env -u ACC_DEVICE_TYPE
// RUN: %{run} %t | FileCheck %s -DWANT="type 4 number 0"
// RUN: %{run} ACC_DEVICE_NUM=1 %t | FileCheck %s -DWANT="type 4 number 1"
// RUN: %{run} FAIL_CALL=cuInit %t | FileCheck %s -DWANT="type 5 number 0"
// RUN: %{run} FAIL_CALL=cuInit %t | FileCheck %s -DWANT="warning: no GPU is used, because cuInit failed with"
// RUN: %{run} FAIL_CALL=cuDeviceGetCount %t | FileCheck %s -DWANT="warning: no GPU is used, because cuDeviceGetCount failed"
// RUN: %{run} FAIL_CALL=cuInit FAIL_CODE=100 %t | not grep warning
// RUN: %{cc} %s %{library}/libaccord.a -o %t.alone
// RUN: mkdir -p %t.spoiled && echo text > %t.spoiled/libcuda.so.1
// RUN: %{run} LD_LIBRARY_PATH=%t.spoiled %t.alone | FileCheck %s -DWANT="warning: no GPU is used, because the CUDA driver cannot be loaded"
// RUN: %{run} %t checked | FileCheck %s -DWANT="type 6 number 0"
// RUN: %{run} ACC_DEVICE_TYPE=Host %t | FileCheck %s -DWANT="type 2 number 0"
// RUN: %{run} %t without | FileCheck %s -DWANT="warning: the GPU is not used, because harness has no code for it: no toolkit"
// RUN: %{run} FAIL_CALL=cuInit FAIL_CODE=100 ACC_DEVICE_TYPE=nvidia %t | FileCheck %s -DWANT="error: there is no nvidia device: the CUDA driver finds no GPU"
// RUN: %{run} ACC_DEVICE_NUM=2 %t | FileCheck %s -DWANT="error: there is no nvidia device 2: there are 2"
// RUN: %{run} ACC_DEVICE_TYPE=radeon %t | FileCheck %s -DWANT="`radeon`, which is not one of"
// RUN: %{run} NV_ACC_CUDA_HEAPSIZE=lots %t | FileCheck %s -DWANT="error: NV_ACC_CUDA_HEAPSIZE is `lots`"
// RUN: %{run} %t old | FileCheck %s -DWANT="error: an object was compiled for version 0"
// CHECK: [[WANT]]
#include "harness.h"

#include <stdio.h>
#include <string.h>

static const AccordImages without =
    ONE_IMAGE(ACCORD_TARGET_NVIDIA, ACCORD_FORMAT_REASON, "no toolkit");

int main(int count, char **arguments) {
  const char *mode = count > 1 ? arguments[1] : "";
  module.flags = strcmp(mode, "checked") ? 0 : ACCORD_MODULE_CHECKED;
  module.version = strcmp(mode, "old") ? ACCORD_ABI_VERSION : 0;
  if (!strcmp(mode, "without"))
    module.images = without;
  accord_register_module(&module);
  acc_device_t type = acc_get_device_type();
  printf("type %d number %d\n", type, acc_get_device_num(type));
}
