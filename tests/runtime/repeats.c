// Time loops of short kernels, which a GPU replays as graphs, with parameters that change.
// RUN: rm -rf %t && mkdir %t
// RUN: accord-cc -O2 %s -o %t/program
// RUN: %t/program | grep -x ok
#include <openacc.h>
#include <stdio.h>
#include <string.h>

enum { N = 700, STEPS = 300, QUEUES = 3 };
static unsigned first[N], second[N], saved[2][N];

__attribute__((noinline)) static void advance(unsigned *to, const unsigned *from, int n, int step,
                                              int queue, int on_device) {
#pragma acc parallel loop present(to[0 : N], from[0 : N]) async(queue) if (on_device)
  for (int i = 0; i < n; i++)
    to[i] = 3 * from[i] + from[(i + 1) % n] + step;
}

__attribute__((noinline)) static unsigned sum(const unsigned *data, int on_device) {
  unsigned total = 0;
#pragma acc parallel loop present(data[0 : N]) reduction(+ : total) wait if (on_device)
  for (int i = 0; i < N; i++)
    total += data[i];
  return total;
}

// The arrays are swapped, the length and the step change, and now and then the host takes a look.
static void run(int queues, int period, int on_device) {
  unsigned *from = first, *to = second, total = 0;
  for (int i = 0; i < N; i++)
    first[i] = second[i] = i;
#pragma acc data copy(first, second) if (on_device)
  {
    for (int step = 0; step < STEPS; step++) {
      int queue = queues ? step / 5 % queues : acc_async_sync;
      if (queues > 1 && step % 5 == 0) {
#pragma acc wait async(queue)
      }
      advance(to, from, N - step % 3 * 300, step + total, queue, on_device);
      unsigned *other = from;
      from = to;
      to = other;
      if (step % period == 0)
        total += sum(from, on_device) % 100;
    }
#pragma acc wait
  }
}

int main(void) {
  int faults = 0;
  for (int queues = 0; queues <= QUEUES; queues++)
    for (int period = 1; period < STEPS; period *= 6) {
      run(queues, period, 0);
      memcpy(saved[0], first, sizeof first);
      memcpy(saved[1], second, sizeof second);
      run(queues, period, 1);
      faults += memcmp(saved[0], first, sizeof first) || memcmp(saved[1], second, sizeof second);
    }
  puts(faults ? "wrong" : "ok");
}
