// Long stretches of statements on arrays that are apart read and write each element once, and
// accesses that may meet keep their order.
// RUN: %{check} accord-cc -O2 %s
// RUN: rm -rf %t.d && mkdir %t.d && accord-cc -O2 -acc=gpu --save-temps -c %s -o %t.d/t.o
// RUN: FileCheck %s --implicit-check-not '{{(ld|st)\.global}}' < %t.d/t.ptx
#include <stdio.h>

enum { N = 40 };
static double state[2][N], source[N];

#define TWICE(statements) statements statements
#define OFTEN(statements) TWICE(TWICE(TWICE(TWICE(TWICE(statements)))))

// CHECK-LABEL: .entry in_place
// CHECK-COUNT-3: ld.global
// CHECK-COUNT-3: st.global
static void in_place(void) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    OFTEN(state[0][i] += source[i]; source[i] -= 1; state[1][i] += state[0][i];)
  }
}

// CHECK-LABEL: .entry by_pointers
// CHECK: ld.global
// CHECK: st.global
// CHECK: st.global
// CHECK: ld.global
// CHECK: st.global
static void by_pointers(double *first, double *second) {
#pragma acc parallel loop copy(first[0:N], second[0:N])
  for (int i = 0; i < N; i++) {
    first[i] += 1;
    second[i] = 7;
    first[i] *= 2;
  }
}

// CHECK-LABEL: .entry by_subscripts
// CHECK-COUNT-3: st.global
// CHECK: ld.global
// CHECK: st.global
static void by_subscripts(int row) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    state[0][i] = 1;
    state[row][i] = 2;
    source[i] = 3;
    state[0][i] += source[i];
  }
}

int main(void) {
  double total = 0, sum = 0;
  for (int round = 0; round < 32; round++)
    total += sum -= round;
  in_place();
  int is_right = state[0][N - 1] == sum && state[1][N - 1] == total && source[0] == -32;
  by_pointers(source, source);
  is_right &= source[N - 1] == 14;
  by_subscripts(0);
  is_right &= state[0][0] == 5;
  by_subscripts(1);
  puts(is_right && state[0][0] == 4 ? "ok" : "wrong");
}
