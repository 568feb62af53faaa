// Whether nests may be fused depends on where their pointers lead, which is tested at each launch.
// RUN: %{check} accord-cc -O2 %s
// RUN: accord-cc -O2 -acc=sim %s -o %t.sim
// RUN: env ACCORD_NOTIFY=1 %t.sim 2>&1 | FileCheck %s --implicit-check-not kernel
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 100, ALL = 8 * N };
static int data[ALL], expected[ALL];

// Defines a routine, and a serial twin of it.
#define TWINS(name, ...)                                                                           \
  static void name##_serial(int *x, int *y, int *z, int n, int m) {                                \
    __VA_ARGS__                                                                                    \
  }                                                                                                \
  static void name(int *x, int *y, int *z, int n, int m) {                                         \
    _Pragma("acc kernels present(x[0:1], y[0:1], z[0:1])") {                                       \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }
#define EACH(n) for (int i = 0; i < (n); i++)

TWINS(chain, EACH(n) y[i] = x[i] + 1; EACH(m) z[i] = 2 * y[i];)
TWINS(apart, EACH(n) x[2 * i] = i; EACH(m) y[2 * i] = -i;)
TWINS(wrapping, for (unsigned i = 0; i < n; i++) x[i] *= 2;
      for (unsigned i = 0; i < n; i++) y[i] += x[i];)
TWINS(guarded, EACH(n) x[i] = i; if (m > 1) EACH(n) y[i] += x[i];)
TWINS(
    repeated, for (int step = 0; step < m; step++) {
      if (step % 2)
        EACH(n) x[i] += step;
      EACH(n) y[i] += x[i];
    })
// The second nest's first iteration is not the only one that needs the element.
TWINS(one_store, _Pragma("acc loop independent") EACH(n) if (i == n - 1) x[0] = 5;
      EACH(n) y[i] = x[0];)
// The host reads between the nests what the first has written.
TWINS(reads_between, EACH(n) x[i] = i + 3; int scale = z[n - 1]; EACH(n) y[i] = x[i] * scale;)
TWINS(indirect, EACH(n) x[i] = n - 1 - i; _Pragma("acc loop independent") EACH(n) y[i] = z[x[i]];)

static int faults;

static void compare(const char *name) {
  if (memcmp(data, expected, sizeof data) != 0)
    faults += printf("%s is wrong\n", name);
}

#define TRY(name, x, y, z, n, m)                                                                   \
  if (getenv("ACCORD_NOTIFY"))                                                                     \
    fprintf(stderr, "try " #name "\n");                                                            \
  EACH(ALL) data[i] = expected[i] = i * 7 % 31;                                                    \
  name##_serial(expected + (x), expected + (y), expected + (z), n, m);                             \
  _Pragma("acc data copy(data)") name(data + (x), data + (y), data + (z), n, m);                   \
  compare(#name)

int main(void) {
  // CHECK: try chain
  // CHECK-NEXT: kernel
  TRY(chain, 0, N, 2 * N, N, N);
  // CHECK-NEXT: try chain
  // CHECK-NEXT: kernel
  TRY(chain, 0, N, 0, N, N);
  // CHECK-NEXT: try chain
  // CHECK-COUNT-2: kernel
  TRY(chain, 1, 2 * N, 0, N, N);
  // CHECK-NEXT: try chain
  // CHECK-COUNT-2: kernel
  TRY(chain, 0, N, 2 * N, N, N - 1);
  // CHECK-NEXT: try chain
  // CHECK-COUNT-2: kernel
  TRY(chain, 0, 1, 2 * N, N, N);

  // CHECK-NEXT: try apart
  // CHECK-NEXT: kernel
  TRY(apart, 0, 1, 0, N, 33);
  // CHECK-NEXT: try apart
  // CHECK-NEXT: kernel
  TRY(apart, 0, 3, 0, 0, N);
  // CHECK-NEXT: try apart
  // CHECK-COUNT-2: kernel
  TRY(apart, 0, 2 * N - 2, 0, N, N);

  // CHECK-NEXT: try wrapping
  // CHECK-NEXT: kernel
  TRY(wrapping, 0, N, 0, N, 0);
  // CHECK-NEXT: try guarded
  // CHECK-NEXT: kernel
  TRY(guarded, 0, N, 0, N, 2);
  // CHECK-NEXT: try guarded
  // CHECK-NEXT: kernel
  TRY(guarded, 0, N, 0, N, 1);
  // CHECK-NEXT: try repeated
  // CHECK-COUNT-5: kernel
  TRY(repeated, 0, N, 0, N, 5);

  // CHECK-NEXT: try one_store
  // CHECK-COUNT-2: kernel
  TRY(one_store, 0, N, 0, N, 0);
  // CHECK-NEXT: try reads_between
  // CHECK-COUNT-2: kernel
  TRY(reads_between, 0, N, 0, N, 0);
  // CHECK-NEXT: try indirect
  // CHECK-COUNT-2: kernel
  TRY(indirect, 0, N, 0, N, 0);
  puts(faults ? "wrong" : "ok");
}
