// Directives in the wrong place, or without the statements that they need.
// RUN: not %{lower} %s 2>&1 | FileCheck %s --implicit-check-not=error:
#pragma acc wait
// CHECK: :[[@LINE-1]]: error: `wait` must stand among executable statements
#pragma acc routine seq
int variable;
// CHECK: :[[@LINE-2]]: error: a function must follow `routine`
void faults(int n, int x, int v) {
#pragma acc parallel
#pragma acc kernels
  ;
// CHECK: :[[@LINE-2]]: error: `kernels` cannot stand inside a compute construct
// CHECK: note: the `parallel` construct starts here
#pragma acc parallel loop vector
  for (;;)
#pragma acc loop gang
    for (;;) ;
// CHECK: :[[@LINE-2]]: error: a `gang` loop cannot stand inside a `vector` loop
// CHECK: note: the `vector` loop is here
#pragma acc parallel loop
  n++;
// CHECK: :[[@LINE-2]]: error: a loop must follow this directive
#pragma acc loop collapse(3)
  for (;;)
    for (;;) n++;
// CHECK: :[[@LINE-3]]: error: `collapse` needs 3 nested loops, but there are only 2
#pragma acc loop tile(2, 2)
  for (;;) {
    for (;;) ;
    n++;
  }
// CHECK: :[[@LINE-5]]: error: the loops of `tile` must be tightly nested
// CHECK: note: this stands between them
#pragma acc loop collapse(2)
  for (;;)
#pragma acc loop
    for (;;) ;
// CHECK: :[[@LINE-2]]: error: this loop already belongs to another directive
  if (n)
#pragma acc update self(n)
  n++;
// CHECK: :[[@LINE-2]]: error: `update` cannot be the body of a statement without braces
#pragma acc atomic
  x = v + 1;
// CHECK: :[[@LINE-2]]: error: `atomic update` must be followed by an update
#pragma acc atomic capture
  { v = x; n++; }
// CHECK: :[[@LINE-2]]: error: `atomic capture` must be followed by `v = x`
#pragma acc data copy(n)
}
// CHECK: :[[@LINE-2]]: error: a statement must follow `data`
#pragma acc routine(fualts)
// CHECK: :[[@LINE-1]]: error: there is no function named `fualts`
