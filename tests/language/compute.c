// The clauses of compute constructs and loops, and private data.
// RUN: %{check} accord-cc %s
#include "Inputs/expect.h"

static void placement(int yes) {
  int on_host = -1;
#pragma acc serial copyout(on_host) if(!yes)
  on_host = acc_on_device(acc_device_host);
  EXPECT(on_host == 1);
#pragma acc parallel copyout(on_host) self(yes) num_gangs(1)
  on_host = acc_on_device(acc_device_host);
  EXPECT(on_host == 1);
#pragma acc kernels self(!yes)
  on_host = acc_on_device(acc_device_host);
  EXPECT(!APART || !on_host);
#pragma acc serial copyout(on_host)
  on_host = acc_on_device(acc_device_none);
  EXPECT(acc_on_device(acc_device_none) && (!APART || !on_host));
}

#pragma acc routine seq
int fenced(int x) {
  __asm__ volatile("" ::: "memory");
  return x + 1;
}

static void empty_assembly(void) {
  int a[4][50];
#pragma acc parallel loop gang copyout(a)
  for (int i = 0; i < 4; i++) {
    __asm__ volatile("");
#pragma acc loop vector
    for (int j = 0; j < 50; j++)
      a[i][j] = fenced(i * j);
  }
  EXPECT(a[0][0] == 1 && a[3][49] == 148);
}

static void shapes(int gangs) {
  int count = 0, a[8][6][40] = {0};
#pragma acc parallel num_gangs(gangs) reduction(+:count)
  count++;
  EXPECT(!APART || count == gangs);
#pragma acc parallel loop gang num_gangs(3) num_workers(2) vector_length(32) dtype(radeon) num_gangs(1)
  for (int i = 0; i < 8; i++)
#pragma acc loop worker
    for (int j = 5; j >= 0; j--)
#pragma acc loop vector
      for (int k = 0; k < 40; k++)
        a[i][j][k] += i;
#pragma acc parallel loop gang(dim:2) num_gangs(2, 3)
  for (int i = 0; i < 8; i++)
#pragma acc loop gang(dim:1)
    for (int j = 0; j < 6; j++)
#pragma acc loop seq
      for (int k = 0; k < 40; k++)
        a[i][j][k] += j;
#pragma acc kernels loop tile(2, *) independent
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 6; j++)
#pragma acc loop auto
      for (int k = 0; k < 40; k++)
        a[i][j][k] += k;
#pragma acc parallel loop collapse(force:2)
  for (int i = 0; i < 48; i++) {
    int *row = a[i / 6][i % 6];
    for (int k = 0; k < 40; k++)
      row[k]++;
  }
  for (int i = 0; i < 8 * 6 * 40; i++)
    EXPECT(a[i / 240][i / 40 % 6][i % 40] == i / 240 + i / 40 % 6 + i % 40 + 1);
}

static void privates(int n) {
  int scalar = 5, fixed[4] = {1, 2, 3, 4}, sums[N], *heap = calloc(n, sizeof *heap);
  struct {
    int first, second;
  } pair = {1, 2};
#pragma acc parallel loop gang private(heap[0:n], scalar) copyout(sums)
  EACH(i) {
#pragma acc loop vector
    for (int j = 0; j < n; j++)
      heap[j] = i + j;
    scalar = heap[0] + heap[n - 1];
    sums[i] = scalar;
  }
  EXPECT_EACH(i, sums[i] == 2 * i + n - 1 && heap[1] == 0 && scalar == 5);
#pragma acc parallel loop gang vector private(fixed, pair)
  EACH(i) {
    pair.first = fixed[i % 4] = i;
    sums[i] = fixed[i % 4] + pair.first;
  }
  EXPECT_EACH(i, sums[i] == 2 * i && fixed[3] == 4 && pair.first == 1);
  heap[2] = 10;
#pragma acc serial firstprivate(fixed, pair, heap[1:n - 1]) copyout(sums[0:1])
  sums[0] = ++fixed[3] + ++pair.second + ++heap[2] + ++scalar;
  EXPECT(sums[0] == 25 && fixed[3] == 4 && pair.second == 2 && heap[2] == 10 && scalar == 5);
#pragma acc parallel loop
  EACH(i) {
    int automatic[n];
    for (int j = 0; j < n; j++)
      automatic[j] = i * j;
    sums[i] = automatic[i % n];
  }
  EXPECT_EACH(i, sums[i] == i * (i % n));
#pragma acc kernels
  scalar++;
  EXPECT(scalar == 6);
  free(heap);
}

int main(void) {
  placement(1);
  empty_assembly();
  shapes(5);
  privates(37);
  puts("ok");
}
