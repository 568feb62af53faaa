// Nests that reread or stride through their data are tiled, and keep each iteration's own order.
// RUN: %{check} accord-cc -O1 -Minfo %s 2> %t.info
// RUN: FileCheck %s < %t.info
// RUN: env ACC_DEVICE_TYPE=sim ACCORD_NOTIFY=1 %t/program 2>&1 | FileCheck %s --check-prefix LAUNCH
#include <openacc.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>

enum { N = 389, M = 371, L = 37, CELLS = N * N };
static unsigned a[CELLS], b[CELLS], c[CELLS];
static int failures;

#define EXPECT(condition) failures += !(condition) && failures < 5 && printf("line %d\n", __LINE__)

// CHECK-LABEL: product:
// CHECK: Accumulating into elements in registers if the arrays are apart
// CHECK: a gang takes 64 by 64 iterations, and a lane 4 by 4
// CHECK-NEXT: Staging `x` through shared memory
// CHECK-NEXT: Staging `y` through shared memory
// CHECK-NOT: Not using
static void product(unsigned *z, unsigned *x, unsigned *y, int n, int m, int l) {
#pragma acc parallel loop gang vector_length(64) copyin(x[0:CELLS], y[0:CELLS]) copy(z[0:CELLS])
  for (int i = 0; i < n; i++)
#pragma acc loop vector
    for (int j = 0; j < m; j++) {
      z[i * m + j] = i;
      for (int k = 0; k < l; k++) {
#pragma acc cache(x[i * l + k], y[k * m + j])
        z[i * m + j] = z[i * m + j] * 3 + x[i * l + k] * y[k * m + j];
      }
    }
  for (int i = 0; i < n * m; i++) {
    unsigned wanted = i / m;
    for (int k = 0; k < l; k++)
      wanted = wanted * 3 + x[i / m * l + k] * y[k * m + i % m];
    EXPECT(z[i] == wanted);
  }
}

// Each row's first element may be its own accumulator.
// CHECK-LABEL: rows:
// CHECK: a gang takes 32 iterations, and a lane 1
static void rows(unsigned *y, int pitch, unsigned *x, int n, int l) {
  unsigned wanted[N];
  for (int i = 0; i < n; i++) {
    wanted[i] = y[i * pitch];
    for (int k = l - 1; k >= 0; k--)
      wanted[i] += &x[i * l + k] == &y[i * pitch] ? wanted[i] : x[i * l + k];
  }
#pragma acc parallel loop num_gangs(3) copy(x[0:CELLS], y[0:CELLS])
  for (int i = 0; i < n; i++)
#pragma acc loop seq
    for (int k = l - 1; k >= 0; k--)
      y[i * pitch] += x[i * l + k];
  for (int i = 0; i < n; i++)
    EXPECT(y[i * pitch] == wanted[i]);
}

// CHECK-LABEL: forces:
// CHECK: a gang takes 256 iterations, and a lane 1
// CHECK-NEXT: Staging `a` through shared memory
static void forces(int n, int l) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    unsigned sum = 0;
    for (int k = 0; k < l; k++)
      sum = sum * 3 + (a[k] ^ a[i]);
    c[i] = sum;
  }
  for (int i = 0; i < n; i++) {
    unsigned wanted = 0;
    for (int k = 0; k < l; k++)
      wanted = wanted * 3 + (a[k] ^ a[i]);
    EXPECT(c[i] == wanted);
  }
}

// The second loop carries on where the first has left off.
// CHECK-LABEL: halves:
// CHECK: a gang takes 32 iterations
static void halves(int n, int l) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    unsigned sum = 0, *next = &a[i * 2 * l];
    for (int k = 0; k < l; k++)
      sum = sum * 3 + *next++;
    for (int k = 0; k < l; k++)
      sum = sum * 3 + *next++;
    c[i] = sum;
  }
  for (int i = 0; i < n; i++) {
    unsigned wanted = 0;
    for (int k = 0; k < 2 * l; k++)
      wanted = wanted * 3 + a[i * 2 * l + k];
    EXPECT(c[i] == wanted);
  }
}

// CHECK-LABEL: transpose:
// CHECK-NOT: sizes are not used
// CHECK: a gang takes 32 by 32 iterations, and a lane 4 by 1
// CHECK-NEXT: Staging `a` through shared memory
static void transpose(int n, int m) {
#pragma acc parallel loop tile(*, *)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i * m + j] = a[j * n + i] + b[i * m + j];
  for (int i = 0; i < n * m; i++)
    EXPECT(c[i] == a[i % m * n + i / m] + b[i]);
}

// The first size is the inner loop's.
// CHECK-LABEL: stencil:
// CHECK: a gang takes 8 by 128 iterations, and a lane 4 by 1
// CHECK: Not using cache(a[i * m + j - 1:3]): {{.*}}, as shared memory would serve it no better
static void stencil(int n, int m) {
  unsigned sum = 0, wanted = 0, last = 0;
#pragma acc kernels loop independent tile(2 * 64, 8) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m - 1; j++) {
#pragma acc cache(a[i * m + j - 1:3])
      last = c[i * m + j] = a[i * m + j - 1] + a[i * m + j + 1];
      sum += last;
    }
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m - 1; j++) {
      EXPECT(c[i * m + j] == a[i * m + j - 1] + a[i * m + j + 1]);
      wanted += c[i * m + j];
    }
  EXPECT(sum == wanted && last == c[n * m - 2]);
}

// CHECK-LABEL: refused:
// CHECK: the tile sizes are not used, as the construct has atomic or volatile accesses
// CHECK-COUNT-2: the tile sizes are not used, as the result may depend on the number of gangs
// CHECK-NOT: Loop is tiled
static void refused(int n) {
  unsigned count = 0;
#pragma acc parallel loop tile(32, 32) copy(count)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#pragma acc atomic capture
      c[i * n + j] = count++;
#pragma acc parallel num_gangs(3) reduction(+ : count)
  {
    count++;
#pragma acc loop tile(32, 32)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i * n + j] = a[j * n + i];
  }
  EXPECT(count == n * n + 3);
#pragma acc parallel num_gangs(1)
  {
    unsigned first = c[0];
#pragma acc loop tile(32, 32)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i * n + j] = first + 1;
  }
  EXPECT(c[n * n - 1] == a[0] + 1);
}

// The size has a device copy, which may outlive the host's.
// CHECK-LABEL: outlived:
// CHECK: a gang takes 256 iterations
static void outlived(bool is_gone) {
  long *size = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *size = N;
#pragma acc data copyin(size[0:1])
  {
    if (is_gone && acc_deviceptr(size) != size)
      mprotect(size, 1, PROT_NONE);
#pragma acc parallel loop
    for (int i = 0; i < *size; i++) {
      unsigned sum = 0;
      for (int k = 0; k < *size; k++)
        sum = sum * 3 + (a[k] ^ i);
      c[i] = sum;
    }
  }
  unsigned wanted = 0;
  for (int k = 0; k < N; k++)
    wanted = wanted * 3 + (a[k] ^ (N - 1));
  EXPECT(c[N - 1] == wanted);
}

int main(void) {
  for (unsigned i = 0; i < CELLS; i++) {
    a[i] = i * 2654435761U;
    b[i] = a[i] >> 9;
  }
  // Only the tiled versions have 256 lanes on sim.
  // LAUNCH: function=product {{.*}} vector_length=256
  // LAUNCH-COUNT-2: function=product {{.*}} vector_length=64
  // LAUNCH: function=rows {{.*}} vector_length=256
  // LAUNCH-NOT: function=rows {{.*}} vector_length=256
  // LAUNCH: function=forces {{.*}} vector_length=256
  // LAUNCH: function=transpose {{.*}} vector_length=256
  // LAUNCH-NOT: function=transpose {{.*}} vector_length=256
  // LAUNCH: function=stencil {{.*}} vector_length=256
  product(c, a, b, N, M, L);
  product(c, a, b, N, 3, L);
  product(c, a, b, N, M, 0);
  rows(c, 1, a, N, M);
  rows(a, M, a, N, M);
  forces(300, 260);
  halves(N, 150);
  transpose(N, M);
  transpose(5, M);
  stencil(N, N);
  refused(N);
  // LAUNCH: function=outlived {{.*}} vector_length=256
  // LAUNCH-NOT: function=outlived {{.*}} vector_length=256
  outlived(false);
  outlived(true);
  puts(failures ? "wrong" : "ok");
}
