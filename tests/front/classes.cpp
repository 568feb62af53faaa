// Templates, lambdas, constant functions, `this`, and where `routine` and `declare` may stand.
// RUN: %{lower} %s -std=c++20 > %t.ii && clang -c %{trace} -o %t.o
// RUN: clang++ -std=c++20 -w %t.ii %t.o -o %t && %t | FileCheck %s --match-full-lines
// RUN: clang++ -std=c++20 -w -S -emit-llvm %t.ii -o - | FileCheck %s --check-prefix=IR
template <class T, int N> struct Table { static inline T values[N]; };
template <class T> concept Small = sizeof(T) <= 8;

namespace solver {
double weights[3];
#pragma acc declare create(weights)
#pragma acc update device(weights)
// IR-DAG: define internal void @_ZN6solverL16accord_declare_0Ev()
// IR-DAG: define internal void @_ZN6solverL16accord_declare_1Ev()

struct alignas(16) Field final : Table<char, 2> {
  static int count;
#pragma acc declare copyin(count)
  // IR-DAG: define {{.*}} @_ZN6solver5Field16accord_declare_2Ev()
  float storage[2];
  float *data() { return storage; }
  void operator&() = delete;
  Field() : storage{1, 2} {
#pragma acc enter data copyin(this, data()[0:2], Table<long, 4>::values[1:2], ::solver::weights)
  }
#pragma acc routine seq
  template <class T>
    requires Small<T> && (sizeof(T) > 1)
  [[nodiscard]] T operator()(T x) const { return x; }
  // IR-DAG: c"accord.routine.4\00"
};
int Field::count;
} // namespace solver

static inline int on_device(int x) { return x; }
// IR-DAG: define internal {{.*}} @_ZL9on_devicei(
#pragma acc routine bind(on_device)
extern "C" int on_host(int x) { return x; }
// IR-DAG: c"accord.routine.5\00"

constexpr int triangle(int n) {
  int sum = 0;
#pragma acc loop seq reduction(+:sum)
  for (int i = 1; i <= n; i++)
    sum += i;
  return sum;
}
static_assert(triangle(3) == 6);

int main() {
  solver::Field field;
  // CHECK:      operand 3.0 value bytes=-1 [0:1]*16
  // CHECK-NEXT: operand 3.1 value bytes=-1 [0:2]*4
  // CHECK-NEXT: operand 3.2 array bytes=-1 [1:2]*8
  // CHECK-NEXT: operand 3.3 whole bytes=24
#pragma acc routine
  auto twice = [](int x) -> int { return 2 * x; };
  // IR-DAG: c"accord.routine.7\00"
  const char *text = R"x(
#pragma acc nonsense )" }
)x";
#pragma acc data copy(field)
  try {
#pragma acc parallel loop num_gangs(twice(1'0), sizeof(Table<int, 2>::values))
    for (float value : field.storage)
      [&] { text += field(int(value)); }();
  } catch (int) {
  } catch (...) {
  }
  // CHECK:      operand 8.0 whole bytes=16
  // CHECK:      value 9.0 = 20
  // CHECK-NEXT: value 9.1 = 8
  // CHECK-COUNT-2: body 10
  // CHECK-NEXT: end 10
  // CHECK-NEXT: end 9
  // CHECK-NEXT: end 8
}
