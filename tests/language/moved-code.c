// Code that leaves a loop does what it did inside, also where the loop is empty.
// RUN: %{check} accord-cc %s
#include "Inputs/expect.h"

#include <stdint.h>

static int a[N];

static void empty_loops(int n, const int *length) {
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < N / n; j++)
      a[i * (N / n) + j] += 1;
#pragma acc parallel loop
  for (int i = 0; i < n; i += N / n)
    a[i] += 1;
#pragma acc parallel loop collapse(2) deviceptr(length)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < *length; j++)
      a[i * *length + j] += 1;
  EXPECT_EACH(i, a[i] == 0);
}

static void own_elements(int n, int *p, int *q) {
  EACH(i) a[i] = 2;
#pragma acc kernels copy(a)
  {
    int first = p[0];
    for (int i = 0; i < n; i++)
      q[i] = q[i] / first;
    for (int i = 0; i < n; i++)
      q[i] += p[1];
  }
  EXPECT_EACH(i, a[i] == (i < 2 ? 2 : 3));
}

static void address_as_number(int n) {
#pragma acc kernels
  {
    int cells[2] = {0, 0};
    union {
      uintptr_t number;
      int *pointer;
    } ways[2] = {{(uintptr_t)cells}, {(uintptr_t)(cells + 1)}};
    for (int i = 0; i < n; i++) {
      *ways[i & 1].pointer += 1;
      a[i] = cells[n & 1];
    }
  }
  EXPECT_EACH(i, a[i] == i / 2 + 1);
}

// Some of the blocks outlive their iteration.
static void kept_memory(int n) {
  int *kept[N];
#pragma acc serial create(kept)
  {
    for (int i = 0; i < n; i++) {
      int *block = malloc(sizeof(int));
      *block = i;
      if (i % 2)
        free(block);
      else
        kept[i] = block;
    }
    for (int i = 0; i < n; i += 2) {
      a[i] = *kept[i];
      free(kept[i]);
    }
  }
  EXPECT_EACH(i, i % 2 || a[i] == i);
}

int main(int argc, char **argv) {
  empty_loops(argc - 1, NULL);
  own_elements(N * argc, a, a);
  address_as_number(N * argc);
  kept_memory(N * argc);
  puts("ok");
}
