// Addresses on the wrong side, outside their data, or after its end, in C++.
// RUN: %{expect} %s
#include <numeric>
#include <openacc.h>
#include <vector>

constexpr int n = 200;
static volatile double sink;

struct Field {
  std::vector<double> store = std::vector<double>(n, 1.0);
  double *data = store.data();
  double &operator[](int i) {
    return data[i];
  }
};

struct Rod {
  Field u;

  void unattached() {
#pragma acc enter data copyin(u.data[0:n])
#pragma acc parallel loop copyin(this[0:1])
    for (int i = 0; i < n; i++)
      u[i] += i; // EXPECT error host-pointer: before `this` did
#pragma acc exit data delete(u.data[0:n])
  }

  void deleted() {
#pragma acc enter data copyin(this[0:1], u.data[0:n])
    acc_delete(u.data, n * sizeof(double));
#pragma acc parallel loop present(this[0:1])
    for (int i = 0; i < n; i++)
      u.data[i] = i; // EXPECT error use-after-free: `this->u.data[0]`
#pragma acc exit data delete(this[0:1])
  }
};

static void containers() {
  std::vector<double> values(n, 1.0), results(n);
  double *out = results.data();
#pragma acc parallel loop copyout(out[0:n])
  for (int i = 0; i < n; i++)
    out[i] = 2 * values[i]; // EXPECT error host-pointer: `values
#pragma acc parallel loop copyin(out[0:n])
  for (int i = 0; i < n; i++)
    out[i] = -1;
  sink = 2 * results[3]; // EXPECT error stale-host: `results`
  sink = std::accumulate(results.begin(), results.end(), 0.0); // EXPECT error stale-host: `out
}

static void tables() {
  std::vector<double> store(4 * n);
  double *rows[4] = {&store[0], &store[n], &store[2 * n], &store[3 * n]};
#pragma acc parallel loop copyin(rows[0:4])
  for (int i = 0; i < 4; i++)
    rows[i][0] = i; // EXPECT error host-pointer: `rows[
}

static void bounds() {
  std::vector<double> store(n);
  double *a = store.data();
  struct {
    double first[8], second[8];
  } pair{};
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i <= n; i++)
    a[i] = i; // EXPECT error out-of-bounds: `a[200]`
#pragma acc parallel loop copy(a[10:20])
  for (int i = 9; i < 30; i++)
    a[i] = i; // EXPECT error out-of-bounds: widen `a[10:20]`
#pragma acc parallel loop copy(pair)
  for (int i = 0; i < 9; i++)
    pair.first[i] = i; // EXPECT error out-of-bounds: `pair.first[8]`, outside `pair.first[0:8]`
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) {
    double local[4];
    for (int k = 0; k <= i % 5; k++)
      local[k] = k; // EXPECT error out-of-bounds: `local[4]`
    a[i] = local[i % 5 / 2];
  }
}

static void device_addresses() {
  auto *raw = static_cast<double *>(acc_malloc(n * sizeof(double)));
  raw[2] = 1; // EXPECT error device-pointer-on-host: acc_memcpy_to_device
  acc_free(raw);
#pragma acc parallel loop deviceptr(raw)
  for (int i = 0; i < n; i++)
    raw[i] = i; // EXPECT error use-after-free: deleted here
  std::vector<double> store(n);
  double *host = store.data();
#pragma acc parallel loop deviceptr(host)
  for (int i = 0; i < n; i++)
    host[i] = i; // EXPECT error host-pointer: `host`
}

__attribute__((noinline)) static void leave_local_mapped(double value) {
  double local[32] = {value};
#pragma acc enter data copyin(local) // EXPECT error use-after-free: went out of scope
} // EXPECT warning use-after-free: goes out of scope

static void section_too_long() {
  std::vector<float> store(n);
  float *p = store.data();
#pragma acc enter data copyin(p[0:n + 4]) // EXPECT error out-of-bounds: ends 16 bytes past
}

int main() {
  Rod().unattached();
  Rod().deleted();
  containers();
  tables();
  bounds();
  device_addresses();
  for (int round = 0; round < 2; round++)
    leave_local_mapped(round);
  section_too_long();
}
