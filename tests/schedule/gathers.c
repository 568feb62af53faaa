// A gather in kernels is parallel when its arrays have separate device copies, and only then.
// RUN: accord-cc -acc=sim,multicore -Minfo %s -o %t 2>&1 | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s --check-prefixes=OUT,APART
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s --check-prefix=OUT
// RUN: accord check %s | FileCheck %s --check-prefix=OUT
#include <stdio.h>

enum { N = 3000 };

static void gather(double *to, const double *from, const int *index, int n) {
#pragma acc kernels present(to[0:n], from[0:n], index[0:n])
  for (int i = 0; i < n; i++) // CHECK: [[@LINE]], Loop is parallelizable if its arrays have separate
    to[i] = from[index[i]] + 1;
}

static void multiply(double *y, const double *x, const int *rows, const int *columns, int n) {
#pragma acc kernels copyout(y[0:n]) copyin(x[0:N], rows[0:n + 1], columns[0:N])
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], Loop is parallelizable if its arrays have separate
    double sum = 0;
    for (int k = rows[i]; k < rows[i + 1]; k++)
      sum += x[columns[k]];
    y[i] = sum;
  }
}

// In order, each 1 is lost against the first term.
static int is_shared_out(double *to, const double *from, const int *index, int n) {
  double sum = 1e17;
#pragma acc kernels copy(to[0:n]) copyin(from[0:n], index[0:n])
  for (int i = 0; i < n; i++) {
    to[i] = from[index[i]];
    sum += i ? 1 : 1e17;
  }
  return sum != 2e17;
}

int main(void) {
  static double a[N + 1], b[N];
  static int previous[N], rows[N / 3 + 1];
  for (int i = 0; i < N; i++)
    previous[i] = i ? i - 1 : 0, rows[i / 3 + 1] = i + 1;
#pragma acc data copy(a, b) copyin(previous)
  {
    gather(a, a, previous, N);
    gather(b, a, previous, N);
  }
  printf("chain %g %g\n", a[N - 1], b[N - 1]); // OUT: chain 3000 3000
#pragma acc data copy(a) copyin(previous)
  gather(a + 1, a, previous, N);
  printf("shifted %g\n", a[N]); // OUT: shifted 1501
  multiply(a, b, rows, previous, N / 3);
  printf("product %g\n", a[10]); // OUT: product 93
  printf("shared %d\n", is_shared_out(a, b, previous, N)); // APART: shared 1
}
