// What is copied for a bare pointer holds all that the loops touch, and harms nothing beyond it.
// RUN: %{check} accord-cc %s
// RUN: env ACC_DEVICE_TYPE=sim ACCORD_NOTIFY=2 %t/program 2>&1 | FileCheck %s
#include "Inputs/expect.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, M = 1000 };

static char *map(size_t bytes, int protection) {
  char *pages = mmap(0, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  EXPECT(pages != MAP_FAILED);
  return pages;
}

// Zeroes, between two pages that cannot be touched.
static char *fenced_page(void) {
  char *page = map((size_t)3 * PAGE, PROT_NONE) + PAGE;
  EXPECT(!mprotect(page, PAGE, PROT_READ | PROT_WRITE));
  return page;
}

static int *at_start(void) {
  return (int *)fenced_page();
}

static int *at_end(int n) {
  return (int *)(fenced_page() + PAGE) - n;
}

static int sum(const int *a, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}

// The array is longer than what is touched, so only the compiler can know where to stop.
static void exact(int n, int yes) {
  int *blocked = at_start(), *wrapped = at_start(), *unused = at_start(), *inner = at_start();
  // CHECK: upload {{.*}}variable=blocked {{.*}}bytes=400{{$}}
#pragma acc parallel loop
  for (int b = 0; b < (n + 63) / 64; b++)
    for (int j = 0; j < 64; j++)
      if (b * 64 + j < n)
        blocked[b * 64 + j] = 1;
  // CHECK: upload {{.*}}variable=wrapped {{.*}}bytes=400{{$}}
#pragma acc parallel loop
  for (unsigned i = 0; i < n + 9U; i++)
    if (i - 3 < (unsigned)n)
      wrapped[i - 3] = 1;
  // CHECK-NOT: variable=unused
  // CHECK: upload {{.*}}variable=inner {{.*}}bytes=392{{$}}
  // CHECK-NOT: variable=unused
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    if (!yes)
      unused[i] = 1;
    for (int j = 0; j < 3; j++)
      if (j > n)
        unused[i] = 2;
    for (int j = 0; j < yes - 1; j++)
      inner[j] += unused[n];
    if (i < 2)
      continue;
    inner[i] = 1;
  }
  EXPECT(sum(blocked, M) == n && sum(wrapped, M) == n && sum(inner, M) == n - 2);
}

static void guarded_by_index(int n) {
  int *a = at_end(n), *b = at_start();
#pragma acc parallel loop
  for (int i = 0; i < 2 * n; i++)
    if (i * i < n * n)
      a[i] += 1;
#pragma acc kernels
  for (int i = 0; i < n; i++)
    if (2 * i + 1 < n)
      a[2 * i + 1] += 1;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (int k = -1; k <= 1; k++)
      if (i + k >= 0 && i + k < n && k == 0)
        b[i + k] += a[i + k];
#pragma acc parallel loop
  for (int i = -4; i < n; i++)
    switch (i) {
    case -4 ... -1:
      break;
    default:
      b[i] += 1;
    }
#pragma acc parallel loop
  for (int block = 0; block < n; block += 64)
    for (int i = block; i < (block + 64 < n ? block + 64 : n); i++)
      a[i] += 1;
  EXPECT(sum(a, n) == 2 * n + n / 2 && sum(b, n) == 2 * n + n / 2);
}

static void guarded_by_data(int n) {
  int *wanted = calloc((size_t)4 * n, sizeof(int)), *a = at_end(n), *b = at_start();
  int *missing = (int *)map(PAGE, PROT_NONE);
  for (int i = 1; i < n; i++)
    wanted[i] = 1;
#pragma acc parallel loop
  for (int i = 0; i < 4 * n; i++)
    if (wanted[i] == 1) {
      a[i] = 1;
      b[i - 1] = 1;
    } else if (wanted[i]) {
      missing[i] = 1;
    }
  EXPECT(sum(a, n) == n - 1 && sum(b, n) == n - 1);

  // What follows the array is read-only, or has a device copy of its own.
  EXPECT(!mprotect(a + n, PAGE, PROT_READ));
  int *next = b + n, last = 0;
  memset(next, 0, n * sizeof(int));
#pragma acc data copy(next[0:n])
  {
#pragma acc parallel loop
    for (int i = 0; i < 4 * n; i++)
      if (wanted[i])
        a[i] = b[i] = 2;
    EXPECT(b[1] == 2);
  }
  EXPECT(sum(a, n) == 2 * (n - 1) && sum(next, n) == 0);

  // Or it is the allocator's, or the stack.
  int on_stack[N] = {0}, *local = on_stack, *small = calloc(n, sizeof(int));
#pragma acc kernels
  for (int i = 0; i < 4 * n; i++)
    if (wanted[i])
      small[i] = local[i] = 3;
#pragma acc kernels
  for (int i = 0; i < 4 * n; i++)
    if (wanted[i])
      last = local[i] + i;
  EXPECT(sum(small, n) == 3 * (n - 1) && sum(on_stack, n) == 3 * (n - 1) && last == n + 2);
  free(small);
  free(wanted);
}

static void beyond_31_bits(unsigned first) {
  char *a = map(3100000000UL, PROT_READ | PROT_WRITE);
#pragma acc parallel loop
  for (unsigned i = first; i < first + N; i++)
    a[i] += 1;
#pragma acc kernels
  for (unsigned i = 1; i <= N; i++)
    a[first + i - 1] += 1;
#pragma acc kernels
  for (unsigned i = first + N; i > first; i--)
    a[i - 1] += 1;
#pragma acc parallel loop
  for (uint64_t i = 0; i < N; i++)
    a[(uint32_t)(i + first + (1UL << 32))] += 1;
  EXPECT_EACH(i, a[first + i] == 4);
}

int main(int argc, char **argv) {
  exact(N * argc, argc);
  guarded_by_index(M * argc);
  guarded_by_data(N * argc);
  beyond_31_bits(3000000000U * argc);
  puts("ok");
}
