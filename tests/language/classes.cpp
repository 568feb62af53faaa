// Members, templates, lambdas and the standard library in device code.
// RUN: %{check} accord-c++ %s
#include "Inputs/expect.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <vector>

template <typename T> class Field {
  T *values = new T[N]();
  T total = 0;

public:
  Field() {
#pragma acc enter data copyin(this[0:1], values[0:N])
  }
  ~Field() {
#pragma acc exit data delete(values[0:N], this[0:1])
    delete[] values;
  }
#pragma acc routine seq
  T &operator[](int i) { return values[i]; }
  void add(T step) {
    auto at = [this](int i) -> T & { return values[i]; };
#pragma acc parallel loop default(present)
    EACH(i) at(i) += step * T(i);
  }
  T sum() {
    T sum = total;
#pragma acc kernels loop reduction(+:sum) present(values[0:N])
    EACH(i) sum += (*this)[i];
    return sum;
  }
  void fetch() {
#pragma acc update self(values[0:N])
  }
};

template <typename T> static void members(T step) {
  Field<T> field;
  field.add(step);
  EXPECT(field[1] == (APART ? T(0) : step) && field.sum() == step * T(4950));
  field.fetch();
  EXPECT(field[1] == step);
}

template <typename Body> static void for_all(Body body) {
#pragma acc parallel loop
  EACH(i) body(i);
}

static void lambdas() {
  std::vector<int> vector(N);
  int *data = vector.data(), offset = 3, fixed[N];
#pragma acc data copy(data[0:N])
  {
    for_all([=](int i) { data[i] = i + offset; });
    for_all([&](int i) { fixed[i] = data[i] * offset; });
  }
  EXPECT_EACH(i, fixed[i] == 3 * (i + 3));
  int sum = 0;
  auto by_reference = [&](auto factor) {
#pragma acc parallel loop reduction(+:sum) copyin(data[0:N])
    EACH(i) sum += factor * (data[i] - offset);
  };
  auto by_value = [=] {
#pragma acc kernels copy(data[0:N])
    EACH(i) data[i] = [offset](int k) { return k * offset; }(i);
  };
  by_reference(2);
  by_value();
  EXPECT(sum == 9900 && vector[7] == 21);
}

struct Point {
  double x, y;
  Point operator+(const Point &other) const { return {x + other.x, y + other.y}; }
};

static void library(std::array<Point, N> &points, const double &scale) {
  using Complex = std::complex<double>;
  std::array<Complex, N> waves;
  std::array<double, 2> pair;
  Complex product = 1;
  auto wave = [](int i) { return std::exp(Complex(0, i)) / std::sqrt(Complex(i, 1)) + std::polar(1.0, 0.5 * i); };
#pragma acc parallel loop private(pair) reduction(*:product)
  EACH(i) {
    pair = {scale * i, std::min<double>(i, 9)};
    std::swap(pair[0], pair[1]);
    points[i] = Point{pair[0], pair.back()} + Point{std::pow(2.0, i % 3), std::abs(-1.0)};
    waves[i] = wave(i);
    product *= Complex(0, 1);
  }
  EXPECT_EACH(i, points[i].x == std::min(i, 9) + (1 << i % 3) && points[i].y == scale * i + 1);
  EXPECT_EACH(i, std::abs(waves[i] - wave(i)) < 1e-12 && product == 1.0);
}

struct Counter {
  int count = 0, step = 2;
  void run() {
#pragma acc parallel loop reduction(+:count)
    EACH(i) count += step;
  }
};

int main() {
  members(2);
  members(std::complex<float>(1, 2));
  lambdas();
  std::array<Point, N> points;
  library(points, 2);
  static thread_local int own[N];
#pragma acc parallel loop
  EACH(i) own[i] = i;
  EXPECT_EACH(i, own[i] == i);
  Counter counter;
  counter.run();
  EXPECT(counter.count == 2 * N);
  puts("ok");
}
