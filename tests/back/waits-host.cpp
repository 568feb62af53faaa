// What defers waits in a file without directives leaves the host's own work nearly as it was.
// RUN: accord-c++ -O2 -acc=defer -S -emit-llvm %s -o - | FileCheck %s
// RUN: accord-c++ -O2 -acc=defer -flto %s -o %t
// RUN: %t
void (*stage)() = [] {};

// CHECK-LABEL: define {{.*}} @_Z6checks
// CHECK: br i1 {{.*}} !prof ![[RARE:[0-9]+]]
// CHECK: call void @accord_await_access
void checks(double *a, int n) {
  for (int i = 1; i < n; i++)
    if ((a[i] += a[i - 1]) < 0)
      stage();
}

// Generated code, such as a table of reactions, waits when it has asked long enough.
// CHECK-LABEL: define {{.*}} @_Z12long_stretch
// CHECK: call void @accord_await_access
// CHECK: call void @accord_resume_waits
// CHECK-NOT: call void @accord_await_access
// CHECK: ret void
#define TEN(x) x x x x x x x x x x
void long_stretch(int *a) {
  stage();
  TEN(TEN(TEN(a[a[0]] = 1;)))
}

__attribute__((target_clones("avx2", "default"))) void cloned() {
  stage();
}

// CHECK-LABEL: define {{.*}} @main
// CHECK-NOT: ptr @_Z6cloned
// CHECK: ![[RARE]] = !{!"branch_weights", i32 1, i32 2000}
int main() {
  stage();
  cloned();
  stage();
}
