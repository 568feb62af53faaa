// A search for an extreme and its place runs in parallel, and finds what it finds in order.
// RUN: accord-cc -acc=sim -Minfo -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %{check} accord-cc %s
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 23, COLUMNS = 71, SIZE = ROWS * COLUMNS };

typedef struct Found {
  double best;
  long at, other;
} Found;

static double a[SIZE];
static float single[SIZE];
static unsigned char bytes[SIZE];
static int names[SIZE], failures;

// Runs the code in a construct and on the host.
#define BOTH(start, ...)                                                                           \
  do {                                                                                             \
    Found found[2];                                                                                \
    {                                                                                              \
      double best = start;                                                                         \
      long at = 0, other = -1;                                                                     \
      _Pragma("acc kernels") {__VA_ARGS__} found[0] = (Found){best, at, other};                    \
    }                                                                                              \
    double best = start;                                                                           \
    long at = 0, other = -1;                                                                       \
    {__VA_ARGS__} found[1] = (Found){best, at, other};                                             \
    if (memcmp(&found[0], &found[1], sizeof(Found)) != 0)                                          \
      failures += printf("line %d: %ld and not %ld\n", __LINE__, found[0].at, at);                 \
  } while (0)

// clang-format off
static void search(int n, int rows) {
  // CHECK: [[@LINE+3]], Loop is parallelizable
  // CHECK-NEXT: loop gang vector
  // CHECK-NEXT: Generating implicit reduction of a maximum and its place
  BOTH(-1, for (int i = 0; i < n; i++) if (a[i] > best) { best = a[i]; at = i; });
  // CHECK: [[@LINE+2]], Loop is parallelizable
  // CHECK: Generating implicit reduction of a minimum and its place
  BOTH(0, for (int i = 0; i < n; i++) if (best >= a[i]) { at = i; best = a[i]; });
  // CHECK: [[@LINE+1]], Loop is parallelizable
  BOTH(NAN, for (int i = 0; i < n; i++) if (a[i] > best) { best = a[i]; at = i; });
  // CHECK: [[@LINE+1]], Loop is parallelizable
  BOTH(0, for (int i = n - 1; i >= 0; i -= 2) if (fabs(a[i]) > fabs(best)) { best = a[i]; at = i; other = names[i]; });
  // CHECK: [[@LINE+1]], Loop is parallelizable
  BOTH(0, for (long i = 1; i < n; i++) if (single[i] < single[at]) at = i;);
  // CHECK: [[@LINE+1]], Loop is parallelizable
  BOTH(0, for (long i = 0; i < n; i++) at = bytes[i] < bytes[at] ? at : i;);
  // CHECK: [[@LINE+1]], Loop is parallelizable
  BOTH(9, for (int i = 0; i < n; i++) if (names[i] % 3 && a[i] < best) { best = a[i]; at = i; });
  // The lanes take the outer loop, and so meet the elements out of order.
  // CHECK: [[@LINE+1]], Loop is parallelizable
  BOTH(-9, for (int i = 0; i < COLUMNS; i++) for (int j = 0; j < rows; j++) if (a[j * COLUMNS + i] > best) { best = a[j * COLUMNS + i]; at = i; other = j; });
  // CHECK: [[@LINE+1]], Loop is parallelizable
  BOTH(-9, for (int j = 0; j < rows; j++) for (int i = j; i < COLUMNS; i++) if (a[j * COLUMNS + i] >= best) { best = a[j * COLUMNS + i]; at = i; other = j; });

  // A NaN would be taken, and then anything.
  // CHECK: [[@LINE+1]], Loop is sequential
  BOTH(-1, for (int i = 0; i < n; i++) if (!(a[i] <= best)) { best = a[i]; at = i; });
  // These see the candidates that only win for a while.
  // CHECK: [[@LINE+1]], Loop is sequential
  BOTH(-1, for (int i = 0; i < n; i++) if (a[i] > best) { best = a[i]; other = at; at = i; });
  // CHECK: [[@LINE+1]], Loop is sequential
  BOTH(-1, for (int i = 0; i < n; i++) if (a[i] > best) { best = a[i]; at = i; other++; });
  // CHECK: [[@LINE+1]], Loop is sequential
  BOTH(-1, for (int i = 0; i < n; i++) if (a[i] > best) { best = a[i]; if (names[i] % 2) at = i; });
  // CHECK: [[@LINE+1]], Loop is sequential
  BOTH(-1, for (int i = 0; i < n; i++) if (a[i] > best) { best = a[i]; at = i; } else other = i;);
  // The next is not compared with this one.
  // CHECK: [[@LINE+1]], Loop is sequential
  BOTH(-1, for (int i = 0; i < n; i++) if (a[i] > best) { best = a[i] / 2; at = i; });
  // Each iteration measures the rival in a way of its own.
  // CHECK: [[@LINE+1]], Loop is sequential
  BOTH(0, for (int i = 0; i < n; i++) if (fabs(a[i] - names[i]) < fabs(best - names[i])) { best = a[i]; at = i; });
}
// clang-format on

static void search_rows(void) {
  int found[ROWS];
#pragma acc parallel loop gang copyout(found)
  for (int j = 0; j < ROWS; j++) {
    float least = INFINITY;
    int at = -1;
    for (int i = 0; i < COLUMNS; i++) // CHECK: [[@LINE]], Loop is parallelizable
      if (single[j * COLUMNS + i] < least) {
        least = single[j * COLUMNS + i];
        at = i;
      }
    found[j] = at;
  }
  for (int j = 0; j < ROWS; j++)
    for (int i = 0; i < COLUMNS; i++) {
      float own = single[j * COLUMNS + i], least = single[j * COLUMNS + found[j]];
      failures += own < least || (own == least && i < found[j]);
    }
}

int main(void) {
  for (int range = 1; range < 2000; range *= 11) {
    for (int i = 0; i < SIZE; i++) {
      names[i] = i * 7919 % 1009;
      a[i] = names[i] % 13 ? (names[i] % range - range / 2) * (i % 2 ? 1.0 : -1.0) : NAN;
      single[i] = (float)a[i];
      bytes[i] = (unsigned char)(names[i] % range);
    }
    single[0] = 1;
    search(SIZE, ROWS);
    search(5, 1);
    search(0, 0);
    search_rows();
  }
  if (!failures)
    puts("ok");
}
