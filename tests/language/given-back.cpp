// What a construct takes from around it, and what it gives back.
// RUN: %{check} accord-c++ -std=c++20 %s
#include "Inputs/expect.h"

#include <tuple>

static void subtract(int *a, const int &amount) {
#pragma acc kernels copy(a[0 : N])
  EACH(i) a[i] -= amount;
}

static void references() {
  int a[N], apart = 2;
  EACH(i) a[i] = 5;
  subtract(a, apart);
  EXPECT_EACH(i, a[i] == 3);
  subtract(a, a[10]);
  EXPECT_EACH(i, a[i] == (i <= 10 ? 0 : 3));
}

static void pointer_to_scalar() {
  int count = 0, seen[N], *alias = &count;
#pragma acc kernels
  EACH(i) {
    *alias += 2;
    seen[i] = count;
  }
  EXPECT(count == 2 * N && seen[4] == 10);
}

static void pointers_that_change() {
  int x[N] = {}, y[N] = {}, *old = x, *next = y, *found = nullptr;
#pragma acc data copy(x, y)
#pragma acc kernels
  for (int step = 0; step < 3; step++) {
#pragma acc loop independent
    EACH(i) next[i] = old[i] + 1;
    int *spare = old;
    old = next, next = spare;
  }
  EXPECT(old == y && next == x && old[7] == 3);

#pragma acc data copy(x) copy(found)
  {
#pragma acc serial
    found = &x[7];
#pragma acc serial
    *found = 40;
#pragma acc update self(found)
    EXPECT(acc_hostptr(found) == &x[7]);
  }
  EXPECT(x[7] == 40);
}

struct Meter {
  mutable int reads = 0;
  int read() const { return ++reads; }
};

static void mutable_state() {
  int a[N];
  auto ticket = [last = 10]() mutable { return ++last; };
  const Meter meter;
  static const Meter lasting;
#pragma acc serial
  EACH(i) a[i] = ticket() + meter.read() - lasting.read();
  EXPECT(a[N - 1] == 10 + N && ticket() == 11 + N && meter.reads == N && lasting.reads == N);
}

struct Window {
  int first, end;
  double weights[2];
};

static void bindings() {
  int a[N] = {};
  Window window = {10, 20, {2, 3}};
  auto [first, end, weights] = window;
#pragma acc parallel loop
  for (int i = first; i < end; i++)
    a[i] = weights[i % 2];
  EXPECT(a[9] == 0 && a[10] == 2 && a[19] == 3 && a[20] == 0);

  auto &[low, high, factors] = window;
#pragma acc kernels
  {
    for (int i = low; i < high; i++)
      a[i] *= factors[0];
    high = 50;
  }
  EXPECT(a[19] == 6 && window.end == 50);

  auto [start, step] = std::tuple(4, 0.5);
#pragma acc parallel loop
  EACH(i) a[i] = start + 2 * step * i;
  EXPECT_EACH(i, a[i] == 4 + i);
}

static void from_one_run_to_the_next() {
  int history[3], total;
  for (int step = 0; step < 3; step++) {
#pragma acc kernels
    {
      total = step ? total + N : N;
      history[step] = total;
    }
  }
  EXPECT(history[2] == 3 * N);
}

static void atomic_on_a_gangs_own() {
  int counts[8], count = -1;
#pragma acc parallel loop gang num_gangs(8)
  for (int gang = 0; gang < 8; gang++) {
    count = 0;
#pragma acc loop vector
    EACH(i) {
#pragma acc atomic
      count++;
    }
    counts[gang] = count;
  }
  for (int each : counts)
    EXPECT(each == N);
}

static void temporary_with_padding() {
  struct Bits {
    unsigned low : 3;
    int high : 9;
  } bits[N];
  for (int turn = 0; turn < 2; turn++) {
#pragma acc parallel loop
    EACH(i) bits[i] = Bits{5, -i};
  }
  EXPECT_EACH(i, bits[i].low == 5 && bits[i].high == -i);
}

static void first_capture_in_a_clause() {
  int last = 0;
  [last]() mutable {
#pragma acc parallel num_gangs(1) copy(last)
    last = 7;
    EXPECT(last == 7);
  }();
}

static void aligned_local() {
  size_t addresses[2];
#pragma acc kernels loop seq
  for (int i = 0; i < 2; i++) {
    alignas(512) int cells[N];
#pragma acc loop independent
    EACH(k) cells[k] = k;
    volatile size_t address = (size_t)&cells[cells[0]];
    addresses[i] = address;
  }
  EXPECT(addresses[1] % 512 == 0);
}

int main() {
  references();
  pointer_to_scalar();
  pointers_that_change();
  mutable_state();
  bindings();
  from_one_run_to_the_next();
  atomic_on_a_gangs_own();
  temporary_with_padding();
  first_capture_in_a_clause();
  aligned_local();
  puts("ok");
}
