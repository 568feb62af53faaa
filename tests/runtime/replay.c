// Short work that repeats is replayed as graphs, in its order, and is never held back for long.
// RUN: rm -rf %t.driver && mkdir %t.driver
// RUN: %{cc} -shared -fPIC %S/Inputs/graph_driver.c -o %t.driver/libcuda.so.1
// RUN: %{program} -rdynamic
// DEFINE: %{run} = env ACC_DEVICE_TYPE=nvidia LD_LIBRARY_PATH=%t.driver
// RUN: %{run} %t
//
// Without a graph the work is still done.
// RUN: %{run} FAIL_CALL=cuStreamBeginCapture %t results
// RUN: %{run} FAIL_CALL=cuStreamGetCaptureInfo FAIL_AFTER=5 %t results
// RUN: %{run} FAIL_CALL=cuStreamEndCapture %t results
// RUN: %{run} FAIL_CALL=cuGraphInstantiateWithFlags %t results
// RUN: %{run} FAIL_CALL=cuGraphExecKernelNodeSetParams FAIL_AFTER=30 %t results
// RUN: %{status} %{run} FAIL_CALL=cuGraphLaunch %t | FileCheck %s
// CHECK: error: cuGraphLaunch failed with
#include "harness.h"

#include "abi/deferral.h"
#include "runtime/routines/library.h"

#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>

enum { ROUNDS = 400, LONG = 1 << 24, SYNC = acc_async_sync };

// What has run, and what should have, as digests that depend on the order.
static uint64_t done, given;
static bool counts = true;

static void note(uint64_t *digest, int kind, int64_t value) {
  *digest = (*digest * 31 + kind) * 1000003 + value;
}

#define DEFINE_KERNEL(name, kind)                                                                  \
  void name(const void *block) {                                                                   \
    note(&done, kind, ((const Parameters *)block)->count);                                         \
  }
DEFINE_KERNEL(first, 0)
DEFINE_KERNEL(second, 1)
DEFINE_KERNEL(third, 2)

static void give(int kind, int64_t value, int queue) {
  AccordKernel *kernels[] = {KERNEL(first, FLAT), KERNEL(second, FLAT), KERNEL(third, FLAT)};
  AccordConstruct *construct = OPEN(PARALLEL);
  SET(construct, ASYNC, queue);
  accord_enter(construct);
  accord_defer_waits();
  launch(construct, kernels[kind], NULL, value);
  accord_close(construct);
  note(&given, kind, value);
}

// Gives a count of the driver's, and starts it anew.
static int take(const char *name) {
  int *count = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name), value = *count;
  *count = 0;
  return value;
}

static void expect(int most_launches, int most_graphs, bool has_updates) {
  accord_resume_waits();
  assert(done == given);
  int launches = take("stand_in_launches"), graphs = take("stand_in_graphs");
  bool was_updated = take("stand_in_updates");
  assert(!counts || (launches <= most_launches && graphs <= most_graphs));
  assert(!counts || was_updated == has_updates);
}

static void give_rounds(int rounds, int queue) {
  for (int i = 0; i < 3 * rounds; i++)
    give(i % 3, 7, queue);
}

static void repeat(void) {
  give_rounds(ROUNDS, SYNC);
  expect(150, 1, false);
  give_rounds(ROUNDS, SYNC);
  expect(0, 0, false);
  for (int i = 0; i < 3 * ROUNDS; i++)
    give(i % 3, i, SYNC);
  expect(0, 0, true);
  give_rounds(ROUNDS, 1);
  expect(100, 1, false);
}

// After each of these, all that was held back has been given to the driver.
static void interrupt(void) {
  static int data[4];
  give_rounds(1, 1);
  assert(!counts || done != given);
  give(0, LONG, 1);
  assert(done == given);
  give_rounds(1, 1);
  DIRECTIVE(WAIT, SET(c, WAIT, 2));
  assert(done == given);
  give_rounds(1, 1);
  DIRECTIVE(ENTER_DATA, SET(c, ASYNC, 1), WHOLE(c, COPYIN, data));
  assert(done == given);
  give_rounds(1, 1);
  accord_pass_waits(abort);
  assert(done == given);
  give(0, 7, 1);
  give(2, 7, 1);
  assert(done == given);
  accord_resume_waits();
  give(0, 7, 1);
  for (int i = 0; i < 100000; i++)
    accord_await_access(NULL, 0);
  assert(done == given);
  expect(100, 1, false);
}

typedef struct Call {
  AccordLibraryCall base;
  int64_t value;
} Call;

static bool run_call(void *record, void *stream) {
  int (*launch_kernel)(void *, int, int, int, int, int, int, int, void *, void **, void **) =
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel");
  void *parameters = &(Parameters){.count = ((Call *)record)->value};
  return !launch_kernel(third, 1, 1, 1, 1, 1, 1, 0, stream, &parameters, NULL);
}

static void call_library(int64_t value) {
  static const AccordSite site = {.text = "routine"};
  static Call call = {
      {.cause = {.site = &site}, .bytes = sizeof call, .can_replay = true, .on_gpu = run_call}};
  call.value = value;
  accord_library_run(&call.base);
  note(&given, 2, value);
}

// A call is part of a graph only for as long as it is the same.
static void mix_calls(void) {
  for (int value = 1; value <= 2; value++) {
    for (int i = 0; i < ROUNDS; i++) {
      give(1, 7, SYNC);
      call_library(value);
    }
    expect(100, 1, false);
  }
}

// More sequences than the catalogue holds, with others that never come again.
static void wander(void) {
  for (int i = 0; i < 6000; i++) {
    for (int steps = i / 4; steps; steps /= 3)
      give(steps % 3, rand() % 2, i / 4 % 2 ? 1 : SYNC);
    if (i % 7 == 0)
      call_library(i);
    accord_resume_waits();
    assert(done == given);
  }
}

int main(int count, char **arguments) {
  (void)arguments;
  counts = count == 1;
  repeat();
  interrupt();
  mix_calls();
  wander();
  acc_shutdown(acc_device_nvidia);
  assert(!take("stand_in_objects"));
}
