// `restrict` says nothing of a pointer that is computed from the restricted one, by whatever way.
// RUN: %{check} accord-cc -O2 %s
// RUN: accord-cc -acc=sim -Minfo=accel -DPROOFS -c %s -o %t.o 2>&1 | FileCheck %s
#include "Inputs/expect.h"

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#ifndef PROOFS
enum { LENGTH = 3000 };
static double data[LENGTH + 1];

#define SHIFT(to)                                                                                  \
  ACC(acc kernels copy(a [0:LENGTH + 1]))                                                          \
  for (int i = 0; i < LENGTH; i++)                                                                 \
  to[i] = a[i] + 1

static void next_of(double **next, double *start) {
  *next = start + 1;
}

static void pass_on(double **next, double *start) {
  next_of(next, start);
}

static double *next_at(double *restrict *start) {
  return *start + 1;
}

static void stored_by_callee(double *restrict a) {
  double *b;
  pass_on(&b, a);
  SHIFT(b);
}

static void read_by_callee(double *restrict a) {
  double *b = next_at(&a);
  SHIFT(b);
}

static void from_difference(double *restrict a) {
  double *b = (double *)((uintptr_t)a - -sizeof *a);
  SHIFT(b);
}

static void from_distance(double *restrict a) {
  double *b = data + (a - data) + 1;
  SHIFT(b);
}

static void in_next_round(double *restrict a) {
  double *b = NULL;
  for (int round = 0; round < 2; round++) {
    if (round)
      SHIFT(b);
    next_of(&b, a);
  }
}

static void after_long_jump(double *restrict a) {
  static jmp_buf start;
  static double *b;
  if (setjmp(start)) {
    SHIFT(b);
    return;
  }
  next_of(&b, a);
  longjmp(start, 1);
}

static void in_the_construct(double *restrict a) {
  double *rows[2];
  int row = (int)a[0];
#pragma acc kernels copy(a[0 : LENGTH + 1]) create(rows)
  {
    for (int i = 0; i < 2; i++)
      rows[i] = a + 1;
    for (int i = 0; i < LENGTH; i++)
      rows[row][i] = a[i] + 1;
  }
}

static void on_the_device(double *restrict a) {
#pragma acc data copy(a[0 : LENGTH + 1])
  {
    double *b;
#pragma acc host_data use_device(a)
    b = a + 1;
#pragma acc kernels deviceptr(b)
    for (int i = 0; i < LENGTH; i++)
      b[i] = a[i] + 1;
  }
}

static void by_another_construct(double *restrict a) {
  double *b = NULL;
#pragma acc data copy(a[0 : LENGTH + 1])
  {
#pragma acc kernels
    {
      double *own = a + 1;
      b = own;
    }
    SHIFT(b);
  }
}

int main(void) {
  void (*const ways[])(double *) = {stored_by_callee, read_by_callee, from_difference,
                                    from_distance,    in_next_round,  after_long_jump,
                                    in_the_construct, on_the_device,  by_another_construct};
  for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
    memset(data, 0, sizeof data);
    ways[way](data);
    if (data[LENGTH] != LENGTH)
      printf("way %zu gives %g\n", way, data[LENGTH]);
  }
  puts("ok");
}

#else
void init(double *a, int n);
void borrow(__attribute__((noescape)) double *a, int n);

static void fill(double *a, int n, FILE *file) {
  memset(a, 0, n * sizeof *a);
  a[0] = (double)fread(a + 1, sizeof *a, n - 1, file);
}

void tested_at_launch(double *restrict a, double *b, int n) {
  init(a, n);
#pragma acc kernels
  // CHECK: [[@LINE+2]], Loop is parallelizable if its arrays are apart, which is tested at launch
  // CHECK-NEXT: #pragma acc loop gang vector
  for (int i = 0; i < n; i++)
    b[i] = a[i];
}

void proved(double *restrict a, double *b, int n, FILE *file) {
  fill(a, n, file);
  borrow(a, n);
  acc_copyin(a, n * sizeof *a);
#pragma acc kernels present(a[0 : n])
  // CHECK: [[@LINE+1]], Loop is parallelizable{{$}}
  for (int i = 0; i < n; i++) {
    const double *own = a + i;
    b[i] = *own;
  }
#pragma acc kernels
  // CHECK: [[@LINE+1]], Loop is parallelizable{{$}}
  for (int i = 0; i < n; i++)
    a[i] = b[i];
  init(a, n);
}
#endif
