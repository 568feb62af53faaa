// A deferred wait is made up for before the host touches anything that a kernel can reach.
// RUN: accord-cc -O2 %s -o %t
// RUN: %{on-idle-gpu} %t
#include <assert.h>
#include <dlfcn.h>
#include <openacc.h>
#include <string.h>

static int *is_running;

enum { N = 64, STEPS = 5 };
static double a[N], ordinary[N];

typedef struct Holder {
  double *data;
} Holder;

// Each step runs the loop and then the statement, and counts whether the kernel was still running.
#define CASE(name, clauses, store, ...)                                                            \
  __attribute__((noinline)) int name(double *p, Holder *holder, int steps) {                       \
    int early = 0;                                                                                 \
    for (int step = 0; step < steps; step++) {                                                     \
      _Pragma(clauses) for (int i = 0; i < N; i++) store = i;                                      \
      __VA_ARGS__;                                                                                 \
      early += *is_running + (ordinary[0] < 0);                                                    \
    }                                                                                              \
    return early;                                                                                  \
  }

CASE(reads, "acc parallel loop deviceptr(p)", p[i], ordinary[0] = p[step])
CASE(writes, "acc parallel loop present(a)", a[i], p[step] = step)
CASE(follows_pointer, "acc parallel loop present(holder[0:1])", holder->data[i], ordinary[0] = p[1])
CASE(copies, "acc parallel loop present(a)", a[i], memcpy(ordinary, p, step * 8 + 8))
CASE(loops, "acc parallel loop present(a)", a[i],
     for (int j = 0; j < steps; j++) ordinary[j] += p[j])
CASE(mapped, "acc parallel loop present(ordinary)", ordinary[i], )

int main(int count, char **arguments) {
  (void)arguments;
  int steps = STEPS * count;
  double *pinned, plain[N] = {0};
  acc_copyin(a, sizeof a);
  // A program that is linked to the driver never defers.
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  volatile int *waits = dlsym(driver, "stand_in_waits");
  is_running = dlsym(driver, "stand_in_is_running");
  ((int (*)(void **, size_t, unsigned))dlsym(driver, "cuMemHostAlloc"))((void **)&pinned, 4096, 3);
  Holder holder = {pinned};
  acc_copyin(&holder, sizeof holder);
  assert(!reads(pinned, &holder, steps));
  assert(!writes(pinned, &holder, steps));
  assert(!follows_pointer(pinned, &holder, steps));
  assert(!copies(pinned, &holder, steps));
  assert(!loops(pinned, &holder, steps));
  assert(!reads(plain, &holder, steps));
  acc_map_data(ordinary, pinned, sizeof ordinary);
  assert(!mapped(pinned, &holder, steps));
  // With memory that no kernel can reach, there is one wait for all steps. To look at it makes it.
  *waits = 0;
  assert(writes(plain, &holder, steps) == steps && *waits == 1 && !*is_running);
}
