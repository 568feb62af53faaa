// What sim does so that a program which would fail on a GPU fails here too.
// Not on a GPU: it tests sim itself.
// RUN: accord-cc -g -O2 %s -o %t
//
// A seed gives gangs and lanes another order, and the same one in each run.
// RUN: %t order | FileCheck %s --check-prefix ASCENDING
// ASCENDING: gangs ascend, lanes ascend, lanes that meet ascend
// RUN: env ACCORD_SIM_SEED=1 %t order > %t.first && FileCheck %s --check-prefix MIXED < %t.first
// RUN: env ACCORD_SIM_SEED=2 %t order > %t.second && FileCheck %s --check-prefix MIXED < %t.second
// MIXED: gangs mix, lanes mix, lanes that meet mix
// RUN: env ACCORD_SIM_SEED=1 %t order | cmp - %t.first
// RUN: not cmp %t.first %t.second
//
// RUN: %{status} %t copy | FileCheck %s --check-prefix COPY
// RUN: %{status} %t misaligned | FileCheck %s --check-prefix MISALIGNED
// RUN: %{status} %t neighbour | FileCheck %s --check-prefix NEIGHBOUR
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 32 };

static int tickets[3][N], next[1];

static void take_ticket(int *ticket, int *counter) {
#pragma acc atomic capture
  *ticket = (*counter)++;
}

static const char *judge(const int *order) {
  const char *verdict = "ascend";
  for (int i = 1; i < N; i++)
    verdict = order[i] < order[i - 1] ? "mix" : verdict;
  return verdict;
}

static void order(void) {
#pragma acc parallel loop gang num_gangs(N)
  for (int i = 0; i < N; i++)
    take_ticket(&tickets[0][i], next);
#pragma acc parallel loop vector num_gangs(1) vector_length(N)
  for (int i = 0; i < N; i++)
    take_ticket(&tickets[1][i], next);
  int sum = 0;
#pragma acc parallel loop vector num_gangs(1) vector_length(N) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    take_ticket(&tickets[2][i], next);
    sum += i;
  }
  if (next[0] != 3 * N || sum != N * (N - 1) / 2)
    abort();
  printf("gangs %s, lanes %s, lanes that meet %s\n", judge(tickets[0]), judge(tickets[1]),
         judge(tickets[2]));
  for (int i = 0; i < 3 * N; i++)
    printf("%d\n", tickets[i / N][i % N]);
}

// COPY: error: 8192 bytes are to be copied or set at the device address {{.*}}, where the buffer has 1024 bytes left
// COPY: status 1
static void copy(void) {
  static double samples[1024];
  acc_memcpy_to_device(acc_malloc(1024), samples, sizeof samples);
}

static void misaligned(void) {
  char *bytes = acc_malloc(1024);
#pragma acc parallel loop deviceptr(bytes)
  for (int i = 0; i < N; i++)
    // MISALIGNED: a GPU would fault at the write in {{.*}}sim.c:[[@LINE+1]]: {{.*}} is not aligned
    ((double *)(bytes + 4))[i] = i;
}

__attribute__((noinline)) static void publish(int **slot, int value, int **other, int *result) {
  *slot = &value;
  // NEIGHBOUR: a GPU would fault at the read in {{.*}}sim.c:[[@LINE+1]]: {{.*}} is in the stack of another lane
  *result = **other;
}

static void neighbour(void) {
  int *slots[N], sum = 0;
#pragma acc parallel loop vector num_gangs(1) vector_length(N) create(slots) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    publish(&slots[i], i, &slots[0], &tickets[0][i]);
    sum += tickets[0][i];
  }
}

int main(int count, char **arguments) {
  if (!strcmp(arguments[1], "order"))
    order();
  if (!strcmp(arguments[1], "copy"))
    copy();
  if (!strcmp(arguments[1], "misaligned"))
    misaligned();
  if (!strcmp(arguments[1], "neighbour"))
    neighbour();
}
