// A loop that stays sequential says why, and what to do.
// RUN: accord-cc -acc=sim -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s

void serial(int n, double *a, double *b, int *map, double **rows, double x) {
#pragma acc kernels default(present)
  {
    // CHECK: [[@LINE+2]], Loop is sequential: loop carried dependence of `a`, written at line [[@LINE+3]] and read at line [[@LINE+3]]; write to a second array
    // CHECK-NEXT: #pragma acc loop seq
    for (int i = 1; i < n; i++)
      a[i] = a[i - 1] + 1;
    // CHECK: [[@LINE+1]], Loop is sequential: the subscripts of `a` at line [[@LINE+2]] cannot be followed; if the iterations are independent, add `loop independent`
    for (int i = 0; i < n; i++)
      a[map[i]] = 0;
    // CHECK: [[@LINE+1]], Loop is sequential: `a` may overlap {{.*}}; if they do not, declare the pointers `restrict`
    for (int i = 0; i < n; i++)
      a[i] = rows[map[i]][0];
    // CHECK: [[@LINE+1]], Loop is sequential: every iteration writes the same part of `a`; make it `private`, or use `reduction` or `atomic`
    for (int i = 0; i < n; i++)
      a[0] += i;
    // CHECK: [[@LINE+1]], Loop is sequential: loop carried scalar dependence of `x`; compute it from the loop index
    for (int i = 0; i < n; i++)
      a[i] = x = x * x + 1;
    // CHECK: [[@LINE+1]], Loop is sequential: it can be left from within its body
    for (int i = 0; i < n; i++)
      if (a[i]++ > 0)
        break;
    // CHECK: [[@LINE+1]], Loop is sequential: `rows[...]` may point to the same place in two iterations
    for (int i = 0; i < n; i++)
      rows[i][0] += 1;
    // CHECK: [[@LINE+1]], Loop is sequential: its bound may change while it runs; if it does not, copy the bound to a local variable
    for (int i = 0; i < map[0]; i++)
      map[i] = 0;
  }
}

void parallel(int n, double *a, double *b, int *restrict map) {
#pragma acc kernels default(present)
  {
    // CHECK: [[@LINE+2]], Loop is parallelizable if its arrays are apart, which is tested at launch
    // CHECK-NEXT: #pragma acc loop gang vector
    for (int i = 0; i < n; i++)
      a[i] = b[(i + 1) % n] - b[i > 0 ? i - 1 : 0];
    // CHECK: [[@LINE+1]], Loop is parallelizable{{$}}
    for (int i = 0; i < n; i++) {
#pragma acc atomic
      a[map[i]] += 1;
    }
  }
}

void derived(int n, double *restrict a) {
  double *next = a + 1;
  // CHECK: [[@LINE+2]], Loop is parallelizable if its arrays are apart
#pragma acc kernels default(present)
  for (int i = 0; i < n; i++)
    next[i] = a[i];
}

void derived_as_number(int n, double *restrict a) {
  double *aligned = (double *)(((unsigned long)a + 63) & -64UL);
  // CHECK: [[@LINE+2]], Loop is parallelizable if its arrays are apart
#pragma acc kernels default(present)
  for (int i = 0; i < n; i++)
    aligned[i] = a[i] + 1;
}
