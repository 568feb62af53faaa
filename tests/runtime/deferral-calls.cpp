// A wait crosses calls, returns, files and libraries, and never reaches code that could tell.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang++ -O2 -DPLAIN -c %s -o plain.o
// RUN: accord-c++ -O2 -acc=gpu -DSTAGES -fPIC -shared %s -o libstages.so
// RUN: accord-c++ -O2 -acc=gpu %s plain.o -L. -lstages -Wl,-rpath,%t -o fast
// RUN: %{on-idle-gpu} ./fast
// RUN: accord-c++ -O0 -acc=gpu %s plain.o -L. -lstages -Wl,-rpath,%t -o slow
// RUN: %{on-idle-gpu} ./slow
#include <assert.h>
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>

enum { N = 64, STEPS = 5 };

extern "C" {
extern int *is_running;
void stage(double *a), interposed(double *a), two_stages(double *a), looks(void);
void calls_and_looks(double *a), jumps_to_stage(double *a), throws(double *a);
void leaps(double *a, jmp_buf target), reads_then_launches(double *a, const double *p, int *seen);
int stage_with_status(double *a);
double stage_with_value(double *a);
}

#if defined PLAIN // knows nothing of waits

void looks(void) {
  assert(!*is_running);
}

void calls_and_looks(double *a) {
  stage(a);
  looks();
}

void jumps_to_stage(double *a) {
  [[clang::musttail]] return stage(a);
}

void interposed(double *a) {
  looks();
  ((void (*)(double *))dlsym(RTLD_NEXT, "interposed"))(a);
  looks();
}

#elif defined STAGES

#define LAUNCH _Pragma("acc parallel loop present(a[0:N])") for (int i = 0; i < N; i++) a[i] = i

void stage(double *a) {
  LAUNCH;
}

void interposed(double *a) {
  LAUNCH;
}

void two_stages(double *a) {
  stage(a);
  stage_with_status(a);
}

int stage_with_status(double *a) {
  LAUNCH;
  return 0;
}

double stage_with_value(double *a) {
  LAUNCH;
  return 1;
}

void throws(double *a) {
  LAUNCH;
  throw 1;
}

void leaps(double *a, jmp_buf target) {
  LAUNCH;
  longjmp(target, 1);
}

void reads_then_launches(double *a, const double *p, int *seen) {
  if (*p == 0)
    *seen += *is_running;
  LAUNCH;
}

#else

int *is_running;
static int *waits;
static double a[N];

// Counts the waits of some rounds of a statement.
#define WAITS(...)                                                                                 \
  ({                                                                                               \
    looks();                                                                                       \
    *waits = 0;                                                                                    \
    for (int step = 0; step < STEPS; step++) {                                                     \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    looks();                                                                                       \
    *waits;                                                                                        \
  })

static void catches(void) {
  try {
    stage(a);
    throws(a);
  } catch (int) {
    assert(!*is_running);
  }
}

static void lands(void) {
  jmp_buf target;
  if (!setjmp(target))
    leaps(a, target);
  assert(!*is_running);
}

// A handler may have interrupted the runtime, so it must not call it.
static volatile sig_atomic_t was_running;
static char *guarded;

static void handle_fault(int) {
  mprotect(guarded, 1, PROT_READ | PROT_WRITE);
  was_running += *is_running;
}

static void interrupted(void) {
  guarded = (char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, handle_fault);
  stage(a);
  *guarded = 1;
  stage(a);
  looks();
}

int main(void) {
#pragma acc enter data copyin(a)
  // A program that is linked to the driver never defers.
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  waits = (int *)dlsym(driver, "stand_in_waits");
  is_running = (int *)dlsym(driver, "stand_in_is_running");
  double *pinned, plain = 0;
  ((int (*)(double **, size_t, unsigned))dlsym(driver, "cuMemHostAlloc"))(&pinned, 4096, 3);
  void (*pointer)(double *) = (void (*)(double *))dlsym(RTLD_DEFAULT, "stage");
  stage(a);

  assert(WAITS(stage(a)) == 1);
  assert(WAITS(two_stages(a); stage_with_status(a)) == 1);
  assert(WAITS(pointer(a)) == 1);
  assert(WAITS(try { stage(a); } catch (int){}) == 1);
  assert(WAITS(stage(a); stage_with_value(a)) == 1);

  assert(WAITS(stage(a); looks()) == STEPS);
  assert(WAITS(stage(a); calls_and_looks(a)) == 2 * STEPS);
  assert(WAITS(stage(a); jumps_to_stage(a)) == 2 * STEPS);
  assert(WAITS(stage(a); interposed(a)) == 2 * STEPS);
  assert(WAITS(catches()) == STEPS);
  assert(WAITS(lands()) == STEPS);

  assert(WAITS(interrupted()) == STEPS && was_running == STEPS);

  int seen = 0;
  assert(WAITS(reads_then_launches(a, pinned, &seen)) == STEPS && !seen);
  assert(WAITS(reads_then_launches(a, &plain, &seen)) == 1 && seen == STEPS - 1);
}

#endif
