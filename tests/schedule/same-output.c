// The code that is built from a product of several values does not depend on where they lie in
// the compiler's memory. A cache of another size makes the allocator place them differently.
// The first line names a temporary file.
// RUN: accord-cc -O0 -acc=host -S -emit-llvm %s -o - | sed 1d > %t.first
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
// RUN:   accord-cc -O0 -acc=host -S -emit-llvm %s -o - | sed 1d > %t.second
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=1000 \
// RUN:   accord-cc -O0 -acc=host -S -emit-llvm %s -o - | sed 1d > %t.third
// RUN: diff %t.first %t.second
// RUN: diff %t.first %t.third

void fill(double *a, double *b, const long *sizes, long p, long q, long r, long s) {
#pragma acc kernels present(a, b, sizes)
  {
    long t = sizes[0], u = sizes[1], v = sizes[2], w = sizes[3];
    for (long i = 0; i < p; i++)
      for (long j = 0; j < q; j++)
        a[i * q * r * s + j * t * u + v * w * p] = b[i * u * v * w + j * (p / 2) * (s / 3) * t];
  }
}
