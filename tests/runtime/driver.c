// The nvidia device against the stand-in driver: a run that makes every call, then that run with
// each call failing in turn.
// RUN: %{program} %{driver}
// DEFINE: %{run} = env ACC_DEVICE_TYPE=NVIDIA ACC_NUM_CORES=2 ACCORD_TIME=1 %t
// RUN: %{status} %{run} | FileCheck %s
// CHECK: right
// CHECK: NVIDIA devicenum=0
// CHECK: device time(us): total=250 max=250 min=250 avg=250
// CHECK: status 0
// RUN: sh %S/Inputs/fail_each_call.sh %{root}/src/program/runtime/devices/cuda.h %{run}
//
// RUN: %{status} %{run} sparse | FileCheck %s
// RUN: %{status} %{run} broken | FileCheck %s --check-prefix BROKEN
// BROKEN: error: cuModuleLoadDataEx failed with CUDA_ERROR_STAND_IN (as the test asked)
// BROKEN-NEXT: while loading the GPU code of harness:
// BROKEN-NEXT: line 1: the stand-in does not like this
// RUN: %{status} %{run} stop | FileCheck %s --check-prefix STOP
// STOP: stopped by the kernel
// STOP: status 42
// RUN: %{status} %{run} fork | FileCheck %s --check-prefix FORK
// FORK: error: the GPU cannot be used in a process forked after
// FORK: right
// RUN: %{status} env FAIL_CALL=cuStreamSynchronize FAIL_AFTER=1 FAIL_CODE=715 %{run} | FileCheck %s --check-prefix KERNEL
// KERNEL: driver.c:{{[0-9]+}}: error: cuStreamSynchronize failed with
// KERNEL-NEXT: in the serial construct at
#include "harness.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = (5 << 20) + 3 };

extern int stand_in_fault, stand_in_objects;
extern void **stand_in_table;

static int offset = 40;
static const char *mode = "";

void add_offset(const void *block) {
  const Parameters *parameters = block;
  for (int64_t i = 0; i < parameters->count; i++)
    parameters->data[i] += *(int *)stand_in_table[1];
  if (!strcmp(mode, "stop")) {
    *(AccordDeviceStatus *)stand_in_table[0] =
        (AccordDeviceStatus){ACCORD_STOP_STATEMENT, 42, "stopped by the kernel"};
    stand_in_fault = 719;
  }
}

static const AccordImages with_table = PTX(.text = "harness", .table = "table"),
                          broken = PTX(.text = "broken");

// A module that spoils the link of all importers must not stop the others.
static void register_modules(void) {
  static const AccordGlobal global = {"offset", &offset, __FILE__, __LINE__};
  static AccordModule exporter, spoiler;
  exporter = spoiler = module;
  exporter.flags = ACCORD_MODULE_EXPORTS;
  exporter.images = with_table;
  exporter.globals = &global;
  exporter.global_count = 1;
  spoiler.images = broken;
  module.flags = spoiler.flags = ACCORD_MODULE_IMPORTS;
  if (!strcmp(mode, "broken"))
    module = (AccordModule){ACCORD_ABI_VERSION, ACCORD_ON_ALL, .file = "harness", .images = broken};
  accord_register_module(&exporter);
  accord_register_module(&spoiler);
  accord_register_module(&module);
}

static void compute(void) {
  int *data = malloc(LARGE * sizeof *data);
  for (int i = 0; i < LARGE; i++)
    data[i] = i;
  AccordConstruct *c = OPEN(SERIAL);
  int32_t operand = SECTION(c, COPY, data, 0, LARGE);
  WHOLE(c, COPYIN, offset);
  accord_enter(c);
  launch(c, KERNEL(add_offset, ACCORD_KERNEL_HEAP), accord_translate(c, operand), LARGE);
  accord_close(c);
  for (int i = 0; i < LARGE; i++)
    assert(data[i] == i + offset);
  free(data);
}

// Stretches of zeroes are not copied, and the numbers between them must be.
static void upload_sparse(void) {
  int *data = calloc(LARGE, sizeof *data), *back = calloc(LARGE, sizeof *data);
  void *device = acc_malloc(LARGE * sizeof *data);
  for (int i = 0; i < LARGE; i++)
    back[i] = -1;
  acc_memcpy_to_device(device, back, LARGE * sizeof *data);
  data[LARGE / 2 + 12345] = 1;
  acc_memcpy_to_device(device, data, LARGE * sizeof *data);
  acc_memcpy_from_device(back, device, LARGE * sizeof *data);
  assert(!memcmp(back, data, LARGE * sizeof *data));
  acc_free(device);
  free(data);
  free(back);
}

static void move_on_queues(void) {
  int grid[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  int *address = acc_copyin(grid, sizeof grid);
  acc_memcpy_device_async(address + 4, address, 2 * sizeof(int), 1);
  AccordDimension column[] = {{0, 3, sizeof grid[0], 0}, {1, 1, sizeof(int), 0}};
  DIRECTIVE(UPDATE, SET(c, ASYNC, 2), SET(c, WAIT, 1),
            accord_add_section(c, OPERAND("grid", "grid", UPDATE_HOST, 0), NULL, grid, sizeof grid,
                               2, column));
  assert(acc_async_test(2) && acc_get_cuda_stream(2) && acc_get_current_cuda_context());
  assert(grid[2][0] == 5 && grid[2][1] == 2);
}

static void use_other_gpu(void) {
  acc_set_device_num(1, acc_device_nvidia);
  size_t before = acc_get_property(1, acc_device_nvidia, acc_property_free_memory);
  // The second fits only if the pool gives back the first.
  acc_free(acc_malloc(before / 5));
  assert(acc_malloc(before - before / 10) && !acc_malloc(before / 2));
}

int main(int count, char **arguments) {
  mode = count > 1 ? arguments[1] : "";
  register_modules();
  compute();
  if (!strcmp(mode, "fork") && !fork())
    compute();
  wait(NULL);
  if (!strcmp(mode, "sparse"))
    upload_sparse();
  move_on_queues();
  use_other_gpu();
  acc_shutdown(acc_device_nvidia);
  assert(stand_in_objects == 0);
  puts("right");
}
