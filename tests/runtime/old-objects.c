// An object of an older release is refused before anything but its version is read, whether its
// module registers first or a constructor of the program's launches one of its kernels before that.
// RUN: %{program} %{driver}
// RUN: %{status} %t registered | FileCheck %s
// RUN: %{status} env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: %{status} env ACC_DEVICE_TYPE=host %t | FileCheck %s
// RUN: %{status} env ACC_DEVICE_TYPE=nvidia %t | FileCheck %s
// CHECK: error: an object was compiled for version [[#]] of Accord's runtime interface, and this runtime has version [[#]]
// CHECK-NEXT: help: recompile every object and library of the program
// CHECK-NEXT: status 1
#include "harness.h"

#include <string.h>

// Every release starts a kernel with its module, and a module with its version. The rest would
// trap.
static AccordModule old_module;
static AccordKernel old_kernel;

int main(int count, char **arguments) {
  (void)arguments;
  memset(&old_module, 0xCB, sizeof old_module);
  memset(&old_kernel, 0xCB, sizeof old_kernel);
  old_module.version = ACCORD_ABI_VERSION - 1;
  old_kernel.module = &old_module;
  if (count > 1) {
    accord_register_module(&old_module);
    return 0;
  }
  AccordConstruct *c = OPEN(SERIAL);
  accord_enter(c);
  launch(c, &old_kernel, NULL, 1);
  accord_close(c);
}
