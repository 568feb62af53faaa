// A device takes the first image that it can run, of a kernel's and then of its module's.
// RUN: %{program}
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s -DFIRST=one -DMIXED=two
// RUN: env ACC_DEVICE_TYPE=host %t | FileCheck %s -DFIRST=two -DMIXED=two
// CHECK: first: [[FIRST]]
// CHECK-NEXT: among others: [[MIXED]]
// CHECK-NEXT: the module's: three
//
// RUN: env ACC_DEVICE_TYPE=host %t wide | FileCheck %s --check-prefix WIDE
// WIDE: wide: right
//
// A reason is an image too, and no later one is tried.
// RUN: %{status} %t reason | FileCheck %s --check-prefix REASON
// REASON: error: this construct has no code for the sim device: it was left out
// REASON: status 1
// RUN: %{status} %t none | FileCheck %s --check-prefix NONE
// NONE: error: this construct has no code for the sim device{{$}}
// NONE: status 1
#include "harness.h"

#include <stdio.h>
#include <string.h>

enum {
  CPU = ACCORD_TARGET_CPU,
  WIDE = ACCORD_TARGET_WIDE_CPU,
  SIM = ACCORD_TARGET_SIM,
  NVIDIA = ACCORD_TARGET_NVIDIA,
};

static const char *ran;

static void one(const void *parameters) {
  (void)parameters;
  ran = "one";
}

static void two(const void *parameters) {
  (void)parameters;
  ran = "two";
}

static void three(const void *parameters) {
  (void)parameters;
  ran = "three";
}

#define CODE(targets, function) {targets, ACCORD_FORMAT_FUNCTION, function}
#define REASON(targets) {targets, ACCORD_FORMAT_REASON, "it was left out"}

// Launches a kernel with these images, and gives the name of the function that ran.
#define LAUNCH_WITH(...)                                                                           \
  ({                                                                                               \
    static const AccordImage list[] = {__VA_ARGS__};                                               \
    run(LASTING(AccordKernel, {.module = &module,                                                  \
                               .images = {list, sizeof list / sizeof *list},                       \
                               .parameter_bytes = sizeof(Parameters)}));                           \
  })

static const char *run(AccordKernel *kernel) {
  AccordConstruct *c = OPEN(SERIAL);
  accord_enter(c);
  launch(c, kernel, NULL, 1);
  accord_close(c);
  return ran;
}

int main(int count, char **arguments) {
  const char *mode = count > 1 ? arguments[1] : "";
  if (!strcmp(mode, "none"))
    LAUNCH_WITH(CODE(CPU, one));

  static const AccordImage for_all = CODE(CPU | SIM, three);
  module.images = (AccordImages){&for_all, 1};
  if (!strcmp(mode, "reason"))
    LAUNCH_WITH(REASON(SIM), CODE(SIM, one));
  if (!strcmp(mode, "wide")) {
    const char *wanted = __builtin_cpu_supports("x86-64-v3") ? "one" : "two";
    const char *got = LAUNCH_WITH(CODE(WIDE, one), CODE(CPU, two));
    printf("wide: %s\n", strcmp(got, wanted) ? got : "right");
  }
  printf("first: %s\n", LAUNCH_WITH(CODE(SIM, one), CODE(CPU | SIM, two), CODE(CPU, one)));
  printf("among others: %s\n", LAUNCH_WITH(REASON(NVIDIA), CODE(CPU | SIM, two)));
  printf("the module's: %s\n", LAUNCH_WITH(CODE(NVIDIA, one)));
}
