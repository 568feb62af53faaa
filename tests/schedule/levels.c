// -Minfo gives each data movement, each loop's schedule, and what the compiler did unasked.
// RUN: accord-cc -acc=sim -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s

static double square(double x) { return x * x; }

double table[100];

// CHECK-LABEL: data:
double data(int n, double *a, double *b) {
  double sum = 0;
  // CHECK: [[@LINE+4]], Generating copyin(a[0:n])
  // CHECK-DAG: Generating implicit copy(b, as far as the loops index it) [if not already present]
  // CHECK-DAG: Generating implicit copyin(table) [if not already present]
  // CHECK-DAG: Generating implicit copy(sum) [if not already present]
#pragma acc parallel loop copyin(a[0:n])
  for (int i = 0; i < n; i++) {
    // CHECK: [[@LINE-1]], Generating implicit reduction(+:sum)
    // CHECK-NEXT: #pragma acc loop gang vector
    // CHECK-NEXT: [[@LINE+1]], Generating implicit acc routine seq for square
    b[i] = square(a[i]) + table[i % 100];
    sum += square(b[i]);
    // CHECK-NOT: routine seq
  }
  return sum;
}

// CHECK-LABEL: named:
void named(int n, double *a) {
#pragma acc parallel loop gang vector_length(32) present(a)
  for (int i = 0; i < n; i++) // CHECK: [[@LINE]], #pragma acc loop gang{{$}}
#pragma acc loop worker
    for (int j = 0; j < n; j++) // CHECK-NEXT: [[@LINE]], #pragma acc loop worker{{$}}
#pragma acc loop vector
      for (int k = 0; k < n; k++) // CHECK-NEXT: [[@LINE]], #pragma acc loop vector{{$}}
        a[(i * n + j) * n + k] = 0;
}

// CHECK-LABEL: collapsed:
void collapsed(int n, double *a) {
#pragma acc parallel loop collapse(2) present(a)
  for (int i = 0; i < n; i++)   // CHECK: [[@LINE]], #pragma acc loop gang vector collapse(2)
    for (int j = 0; j < n; j++) // CHECK-NEXT: [[@LINE]], /* collapsed with the loop at line
      a[i * n + j] = 0;
}

// CHECK-LABEL: unmarked:
void unmarked(int n, double *a, double *x, double *y) {
#pragma acc parallel loop present(a, x, y)
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang worker{{$}}
    double row = 0;             // CHECK-NEXT: Several gangs share
    for (int j = 0; j < n; j++)   // CHECK-NEXT: [[@LINE]], Loop is parallelizable
      row += a[i * n + j] * x[j]; // CHECK-NEXT: #pragma acc loop vector
    y[i] = row;                   // CHECK-NEXT: Generating implicit reduction(+:row)
  }
}

// CHECK-LABEL: atomic:
void atomic(int n, double *a) {
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang vector
#pragma acc atomic
    a[0] = a[0] / 2; // CHECK-NOT: sequential
  }
}
