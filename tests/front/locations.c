// The user's code keeps its lines and columns, and what is wrong in a clause is blamed on its line.
// RUN: %{lower} %s > %t.i
// RUN: clang -w -g -S -emit-llvm %t.i -o - | FileCheck %s
// RUN: %{lower} %s -DWRONG > %t.i
// RUN: not clang -w -fsyntax-only %t.i 2>&1 | FileCheck %s --check-prefix=WRONG
#define COUNT (10 * 1000 * 1000)
void first(void), second(int), third(void);

void locations(void) {
#pragma acc parallel loop \
    gang
  for (int i  =  0;  i < 4;  i++)   first();
  _Pragma("acc kernels") {   /* note */ second(COUNT);  third(); }
#ifdef WRONG
#pragma acc update self(missing)
  // WRONG: locations.c:[[@LINE-1]]:{{.*}} error: use of undeclared identifier 'missing'
#endif
}

// CHECK: call void @__accord_body({{.*}} !dbg [[BODY:![0-9]+]]
// CHECK: call void @first(), !dbg [[FIRST:![0-9]+]]
// CHECK: call void @__accord_end({{.*}} !dbg [[END:![0-9]+]]
// CHECK: call void @third(), !dbg [[THIRD:![0-9]+]]
// CHECK-DAG: [[BODY]] = !DILocation(line: 10,
// CHECK-DAG: [[END]] = !DILocation(line: 10,
// CHECK-DAG: [[FIRST]] = !DILocation(line: 12, column: 37,
// CHECK-DAG: [[THIRD]] = !DILocation(line: 13, column: 57,
