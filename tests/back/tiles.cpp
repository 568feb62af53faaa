// Where the sizes are members, the host guesses them from its own copy, and the device has the last
// word.
// RUN: %{check} accord-c++ -O1 -Minfo %s 2> %t.info
// RUN: FileCheck %s < %t.info
// RUN: env ACC_DEVICE_TYPE=sim ACCORD_NOTIFY=1 %t/program 2>&1 | FileCheck %s --check-prefix LAUNCH
#include <cstdio>
#include <vector>

enum { N = 420, L = 33 };

struct Product {
  int n, l;
  float *a, *b, *c;

  // CHECK: a gang takes 64 by 64 iterations
  void add() {
#pragma acc parallel loop collapse(2) present(this[0:1])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < l; k++)
          c[i * n + j] += a[i * l + k] * b[k * n + j];
  }
};

static bool is_right(Product &p, int on_host, int on_device) {
  std::vector<float> wanted(p.c, p.c + N * N);
  for (int i = 0; i < on_device * on_device; i++)
    for (int k = 0; k < L; k++)
      wanted[i] += p.a[i / on_device * L + k] * p.b[k * on_device + i % on_device];
  p.n = on_host;
#pragma acc data copyin(p) copyin(p.a[0:N * L], p.b[0:N * L]) copy(p.c[0:N * N])
  {
#pragma acc serial present(p)
    p.n = on_device;
    p.add();
  }
  return wanted == std::vector<float>(p.c, p.c + N * N);
}

int main() {
  std::vector<float> a(N * L), b(N * L), c(N * N);
  for (int i = 0; i < N * L; i++) {
    a[i] = i % 7;
    b[i] = i % 11;
  }
  Product p{N, L, a.data(), b.data(), c.data()};
  // LAUNCH: function=add {{.*}} vector_length=256
  // LAUNCH-NEXT: function=add
  // LAUNCH: function=add {{.*}} vector_length=256
  // LAUNCH-NEXT: function=add
  // LAUNCH-NEXT: function=is_right
  // LAUNCH-NEXT: function=add
  // LAUNCH-NOT: function=add
  std::puts(is_right(p, N, N) && is_right(p, N, 9) && is_right(p, 9, N) ? "ok" : "wrong");
}
