// What a GPU reports is worded as on sim. The driver is a stand-in, so each kernel here fills in the
// report as checked code would.
// Not on a GPU: it brings its own driver.
// DEFINE: %{driver} = %{build}/tests/runtime/driver
// RUN: clang -g -D_GNU_SOURCE %{internals} -I%{root}/tests/runtime/Inputs %s -o %t -rdynamic \
// RUN:   -Wl,--whole-archive %{library}/libaccord.a %{library}/libaccord-check.a \
// RUN:   -Wl,--no-whole-archive %{driver}/libcuda.so.1 -Wl,-rpath,%{driver}
// DEFINE: %{case} =
// DEFINE: %{run} = %{status} env ACC_DEVICE_TYPE=nvidia %t %{case} | FileCheck %s --check-prefix %{case}
#include "abi/descriptor.h"
#include "abi/gpu_check.h"
#include "harness.h"

#include <string.h>

typedef struct Field {
  int *values;
} Field;

static int values[64], *data = values;
static Field field = {values};

static const AccordCheckArray c_array = {0, sizeof(int), 1, 0, {{0, ACCORD_CHECK_UNKNOWN}}};
static const AccordCheckArray allocatable = {
    0, sizeof(int), 1, ACCORD_ARRAY_DESCRIBED, {{ACCORD_CHECK_UNKNOWN, ACCORD_CHECK_UNKNOWN}}};
static const AccordCheckFrame frame = {"kernel.c", "kernel", 7};
static const AccordCheckLoop loop = {"kernel.c", 6, ACCORD_LOOP_ASSERTED, {"i"}};
static AccordCheckSite site = {
    .bytes = sizeof(int), .array = &c_array, .folder = "", .frames = &frame, .frame_count = 1};
static const AccordGpuSite gpu_site = {&site, &loop};
static AccordGpuFault fault;

void report_fault(const void *block) {
  const AccordGpuTable *table = ((const AccordHeader *)block)->checks;
  int slot = fault.verdict == ACCORD_GPU_UNKNOWN;
  table->report->faults[slot] = fault;
  table->report->is_filled[slot] = fault.bytes != 0;
}

static void run_kernel(void) {
  AccordConstruct *c = OPEN(PARALLEL);
  accord_enter(c);
  launch(c, KERNEL(report_fault, 0, .gpu_sites = &gpu_site), NULL, 1);
  accord_close(c);
}

// A kernel reads `name[index]`, whose pointer it has loaded from `holder`.
static void read_element(AccordGpuVerdict verdict, const char *name, int *origin, int64_t index,
                         void *holder) {
  site.name = site.pointer = name;
  fault = (AccordGpuFault){.verdict = verdict,
                           .address = (uintptr_t)(origin + index),
                           .bytes = sizeof(int),
                           .origin = (uintptr_t)origin,
                           .holder = (uintptr_t)holder,
                           .start = verdict == ACCORD_GPU_UNKNOWN ? 0 : (uintptr_t)origin,
                           .indices = {index}};
  run_kernel();
}

// REDEFINE: %{case} = BEYOND
// RUN: %{run}
// BEYOND: kernel.c:7: error: the device reads `data[64]`, outside `data[0:64]` [out-of-bounds]
// BEYOND-NEXT: in the parallel construct at {{.*}}, iteration i = 64
// BEYOND-NEXT: the device has 64 elements, and this is at offset 64 in them
// BEYOND-NEXT: gpu.c:[[@LINE+4]]: note: `data[0:64]` was copied to the device here
// BEYOND-NEXT: help: check the subscripts
// BEYOND: status 70
static void beyond(void) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, data, 0, 64));
  read_element(ACCORD_GPU_OUTSIDE, "data", acc_deviceptr(data), 64, NULL);
}

// REDEFINE: %{case} = BOUNDS
// RUN: %{run}
// BOUNDS: error: the device reads `u(66)`, outside `u(2:65)` [out-of-bounds]
static void bounds(void) {
  static AccordDescriptor u = {(char *)values, sizeof(int), .rank = 1,
                               .dimensions = {{2, 64, sizeof(int)}}};
  site.array = &allocatable;
  site.flags = ACCORD_CHECK_FORTRAN;
  void *holder = acc_copyin(&u, sizeof u + sizeof *u.dimensions);
  read_element(ACCORD_GPU_OUTSIDE, "u", acc_copyin(values, sizeof values), 64, holder);
}

// REDEFINE: %{case} = DELETED
// RUN: %{run}
// DELETED: error: the device reads `field.values[3]` after its device copy was deleted [use-after-free]
// DELETED: gpu.c:[[@LINE+6]]: note: its device copy was deleted here
// DELETED-NEXT: help: keep `data[0:64]` on the device {{.*}} and attach the pointer
static void deleted(void) {
  DIRECTIVE(ENTER_DATA, WHOLE(c, COPYIN, field));
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, data, 0, 64));
  int *old = acc_deviceptr(data);
  DIRECTIVE(EXIT_DATA, SECTION(c, DELETE, data, 0, 64));
  read_element(ACCORD_GPU_DELETED, "field.values", old, 3, acc_deviceptr(&field));
}

// REDEFINE: %{case} = LATE
// RUN: %{run}
// LATE: error: the device reads `field.values` through a host address [host-pointer]
// LATE: gpu.c:[[@LINE+4]]: note: `field.values[0:64]` went to the device here, before `field` did
// LATE-NEXT: note: `field` was copied here, with the host addresses in it
// LATE-NEXT: help: map the object first: #pragma acc enter data copyin(field, field.values[0:64])
static void late(void) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, field.values, 0, 64));
  DIRECTIVE(ENTER_DATA, WHOLE(c, COPYIN, field));
  read_element(ACCORD_GPU_UNKNOWN, "field.values", values, 1, acc_deviceptr(&field));
}

// REDEFINE: %{case} = BYPASSED
// RUN: %{run}
// BYPASSED: error: the device reads `data` through a host address [host-pointer]
// BYPASSED: note: `data[0:64]` has a device copy, made here, which this address bypasses
// BYPASSED-NEXT: help: {{.*}} `present(data[0:n])`, and no `deviceptr`
static void bypassed(void) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, data, 0, 64));
  read_element(ACCORD_GPU_UNKNOWN, "data", values, 1, NULL);
}

// REDEFINE: %{case} = ORPHAN
// RUN: %{run}
// ORPHAN: warning: the host's `data[0:64]` is freed while it is still on the device
// ORPHAN: error: `data[0:8]` meets the mapping of `data[0:64]`, whose host memory is gone
// ORPHAN: status 70
static void orphan(void) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, data, 0, 64));
  accord_check_free(&site, (char *)values, sizeof values);
  DIRECTIVE(UPDATE, SECTION(c, UPDATE_DEVICE, data, 0, 8));
}

int main(int count, char **arguments) {
  void (*const cases[])(void) = {beyond, bounds, deleted, late, bypassed, orphan};
  const char *const names[] = {"BEYOND", "BOUNDS", "DELETED", "LATE", "BYPASSED", "ORPHAN"};
  // A first launch takes its scratch memory now, and not in the place of a deleted copy.
  run_kernel();
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (count > 1 && !strcmp(arguments[1], names[i]))
      cases[i]();
}
