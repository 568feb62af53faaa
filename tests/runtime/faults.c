// An illegal address is explained alike on sim and, from the host's knowledge alone, on a GPU.
// RUN: %{program} %{driver}
// DEFINE: %{case} =
// DEFINE: %{on-sim} = %{status} %t %{case} | FileCheck %s --check-prefix %{case}
// DEFINE: %{both} = %{on-sim} && %{status} env ACC_DEVICE_TYPE=nvidia %t %{case} | FileCheck %s --check-prefix %{case}
#include "harness.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

extern int stand_in_fault;

typedef struct Field {
  int *values;
} Field;

static const AccordPath direct[] = {{"data", __FILE__, 1, -1, offsetof(Parameters, data)}};
static const AccordPath member[] = {{"field.values", __FILE__, 2, 1, offsetof(Field, values)},
                                    {"field", __FILE__, 2, -1, offsetof(Parameters, data)}};

static int values[64], *data = values;
static Field field = {values};

static void touch(volatile int *address) {
  if (acc_get_device_type() == acc_device_nvidia) {
    stand_in_fault = 700;
    return;
  }
  accord_sim_check((void *)address, &(AccordAccess){__FILE__, __LINE__, false});
  (void)*address;
}

void read_data(const void *block) {
  const Parameters *parameters = block;
  touch(parameters->data + parameters->count);
}

void read_member(const void *block) {
  touch(((Field *)((const Parameters *)block)->data)->values + 1);
}

static void use_data(int64_t index) {
  AccordConstruct *c = OPEN(PARALLEL);
  int32_t operand = IMPLICIT_POINTER(c, data);
  accord_enter(c);
  launch(c, KERNEL(read_data, 0, .paths = direct, .path_count = 1), accord_translate(c, operand), index);
  accord_close(c);
}

static void use_member(int queue) {
  AccordConstruct *c = OPEN(KERNELS);
  SET(c, ASYNC, queue);
  int32_t operand = IMPLICIT(c, field);
  accord_enter(c);
  launch(c, KERNEL(read_member, 0, .paths = member, .path_count = 2), accord_translate(c, operand), 1);
  accord_close(c);
}

// REDEFINE: %{case} = UNMAPPED
// RUN: %{both}
// UNMAPPED: faults.c:1: error: the device {{reads|uses}} `data` through a host address [host-pointer]
// UNMAPPED-NEXT: 1 | // An illegal address
// UNMAPPED-NEXT: in the parallel construct at {{.*}}faults.c:
// UNMAPPED: help: give the construct at {{.*}}faults.c:{{[0-9]+}} a clause such as `copy(data[0:n])`
// UNMAPPED-NEXT: status 70
static void unmapped(void) {
  use_data(3);
}

// REDEFINE: %{case} = LATE
// RUN: %{both}
// LATE: faults.c:2: error: {{.*}} `field.values` through a host address [host-pointer]
// LATE: in the kernels construct
// LATE: faults.c:[[@LINE+5]]: note: `field.values[0:64]` went to the device here, before `field` did
// LATE-NEXT: note: `field` was copied here implicitly, with the host addresses in it
// LATE-NEXT: help: map the object first: #pragma acc enter data copyin(field, field.values[0:64])
// LATE-NEXT: status 70
static void late(void) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, field.values, 0, 64));
  use_member(1);
  acc_wait(1);
}

// REDEFINE: %{case} = CREATED
// RUN: %{both}
// CREATED: error: {{.*}} `field.values` through a pointer that was never attached [host-pointer]
// CREATED: help: map what it points at, after `field`: {{.*}} copyin(field.values[0:n])
static void created(void) {
  DIRECTIVE(ENTER_DATA, WHOLE(c, CREATE, field));
  use_member(acc_async_sync);
}

// REDEFINE: %{case} = BEYOND
// RUN: %{on-sim}
// BEYOND: error: the device reads outside `data[0:64]` [out-of-bounds]
// BEYOND: faults.c:[[@LINE+9]]: note: 256 bytes of it were mapped here, and the access is at byte 4000
// BEYOND-NEXT: help: `accord check
// BEYOND-NEXT: status 70
// RUN: %{status} env ACC_DEVICE_TYPE=nvidia %t BEYOND | FileCheck %s --check-prefix UNKNOWN
// UNKNOWN: error: the GPU stopped at an illegal address [out-of-bounds]
// UNKNOWN: cannot tell which access it was
// UNKNOWN-NEXT: help: `accord check
// UNKNOWN-NEXT: status 70
static void beyond(void) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, data, 0, 64));
  use_data(1000);
}

// REDEFINE: %{case} = ABSENT
// RUN: %{both}
// ABSENT: faults.c:[[@LINE+12]]: error: `data[0:8]` is not present on the device [not-present]
// ABSENT: the update directive needs 32 bytes
// ABSENT: faults.c:[[@LINE+9]]: note: acc_delete removed it here
// ABSENT-NEXT: the present table of {{sim|nvidia}} device 0 has 1 mapping:
// ABSENT-NEXT: name host range size structured dynamic mapped at
// ABSENT-NEXT: field 0x{{.*}} 8 bytes 0 1 {{.*}}faults.c:[[@LINE+4]] (enter data)
// ABSENT-NEXT: help: {{.*}} enter data copyin(data[0:8])
// ABSENT-NEXT: status 70
static void absent(void) {
  DIRECTIVE(ENTER_DATA, WHOLE(c, COPYIN, field));
  acc_copyin(data, 32);
  acc_delete(data, 32);
  DIRECTIVE(UPDATE, SECTION(c, UPDATE_HOST, data, 0, 8));
}

// REDEFINE: %{case} = PARTLY
// RUN: %{both}
// PARTLY: error: only part of `data[0:16]` is present on the device [partly-present]
// PARTLY: note: `data[8:16]` was mapped here: 64 bytes, from byte 32 of what is needed
// PARTLY: help:
// PARTLY-NEXT: status 70
static void partly(void) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, data, 8, 16));
  DIRECTIVE(DATA, SECTION(c, PRESENT, data, 0, 16));
}

// REDEFINE: %{case} = FULL
// RUN: %{both}
// FULL: faults.c:[[@LINE+7]]: error: {{.*}} is out of memory: data asked for 256.0 TiB for `data[64:1L << 46]`
// FULL-NEXT: is free, 256 bytes is in 1 mapping
// FULL-NEXT: 256 bytes `values`, mapped at {{.*}}faults.c:[[@LINE+4]]
// FULL-NEXT: help:
// FULL-NEXT: status 1
static void full(void) {
  DIRECTIVE(ENTER_DATA, WHOLE(c, COPYIN, values));
  DIRECTIVE(DATA, SECTION(c, CREATE, data, 64, 1L << 46));
}

static void run_on_sim(AccordKernel *kernel) {
  AccordConstruct *c = OPEN(PARALLEL);
  accord_enter(c);
  launch(c, kernel, NULL, 1);
  accord_close(c);
}

static void recurse(const void *block) {
  volatile char frame[1 << 16];
  frame[0] = 1;
  if (frame[0])
    recurse(block);
}

// REDEFINE: %{case} = STACK
// RUN: %{on-sim}
// STACK: error: a lane of this parallel construct has run off its stack
// STACK: help: {{.*}}ACCORD_CUDA_STACKSIZE
// STACK-NEXT: status 1
static void stack(void) {
  run_on_sim(KERNEL(recurse, ACCORD_KERNEL_LANES | ACCORD_KERNEL_BARRIERS));
}

static void diverge(const void *block) {
  accord_sim_check("constants are allowed", &(AccordAccess){0});
  accord_lane.lane % 2 ? accord_sim_gang_barrier() : accord_sim_worker_barrier();
}

// REDEFINE: %{case} = DEADLOCK
// RUN: %{on-sim}
// DEADLOCK: error: the lanes of gang 0 wait at different barriers
// DEADLOCK: status 1
static void deadlock(void) {
  run_on_sim(KERNEL(diverge, ACCORD_KERNEL_LANES | ACCORD_KERNEL_BARRIERS));
}

// Directives in exit handlers must not meet the failure again.
static void clean_up(void) {
  DIRECTIVE(UPDATE, WHOLE(c, UPDATE_HOST, values));
}

int main(int count, char **arguments) {
  void (*const cases[])(void) = {unmapped, late, created, beyond, absent, partly, full, stack, deadlock};
  const char *const names[] = {"UNMAPPED", "LATE", "CREATED", "BEYOND", "ABSENT", "PARTLY", "FULL", "STACK", "DEADLOCK"};
  atexit(clean_up);
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (count > 1 && !strcmp(arguments[1], names[i]))
      cases[i]();
  _Exit(0);
}
