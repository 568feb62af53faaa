// Missing waits: between the host and a queue, and between queues.
// RUN: %{expect} %s
#include <openacc.h>
#include <stdlib.h>

enum { N = 256 };
static double a[N], b[N];
static volatile double sink;

static void host_and_queue(void) {
  double total = 0;
#pragma acc parallel loop copy(a) async(1)
  for (int i = 0; i < N; i++)
    a[i] = i;
  sink = 2 * a[5]; // EXPECT error missing-wait: put `#pragma acc wait(1)` before
#pragma acc wait(1)
#pragma acc parallel loop reduction(+:total) async(2)
  for (int i = 0; i < N; i++)
    total += i;
#pragma acc wait(1)
  sink = 2 * total; // EXPECT error missing-wait: queue 2
#pragma acc wait
#pragma acc enter data copyin(a) async(3)
  sink = 2 * a[5];
  a[5] = 0; // EXPECT error missing-wait: may still be reading it
#pragma acc exit data delete(a) wait
}

static void two_queues(void) {
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma acc parallel loop async(2)
    for (int i = 0; i < N; i++)
      b[i] = 2 * a[i]; // EXPECT error missing-wait: add `wait(1)` to the directive
#pragma acc update self(b) // EXPECT error missing-wait: `b`
#pragma acc wait
  }
}

static void early_ends(void) {
#pragma acc enter data copyin(b)
#pragma acc parallel loop async(4) copy(a)
  for (int i = 0; i < N; i++)
    a[i] = 2 * b[i];
#pragma acc exit data delete(b) // EXPECT error missing-wait: is deleted from the device
#pragma acc wait
  double *heap = calloc(N, sizeof *heap);
#pragma acc parallel loop async(4) copyout(heap[0:N])
  for (int i = 0; i < N; i++)
    heap[i] = i;
  free(heap); // EXPECT error missing-wait: the host frees `heap`
#pragma acc wait
}

static void ordered_by_waits(void) {
#pragma acc data copy(a, b)
  {
    for (int queue = 0; queue < 2; queue++)
#pragma acc parallel loop async(queue)
      for (int i = queue; i < N; i += 2)
        a[i] += i;
#pragma acc wait(0) async(1)
#pragma acc parallel loop async(2) wait(1)
    for (int i = 0; i < N; i++)
      b[i] = 2 * a[i];
#pragma acc update self(b[0:N / 2]) async(2)
    while (!acc_async_test(2)) {
    }
    sink = 2 * b[1];
  }
}

int main(void) {
  host_and_queue();
  two_queues();
  early_ends();
  ordered_by_waits();
}
