// Each fault in a directive gets one error on its own line, and all come in one run.
// RUN: not %{lower} %s 2>&1 | FileCheck %s --implicit-check-not=error:
void faults(int n, int *a) {
#pragma acc paralel loop
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: unknown directive `paralel`
// CHECK: help: did you mean `parallel`?
#pragma acc enter dta copyin(n)
// CHECK: :[[@LINE-1]]: error: unknown directive `enter dta`
// CHECK: help: did you mean `enter data`?
#pragma acc frobnicate
// CHECK: :[[@LINE-1]]: error: unknown directive `frobnicate`
#pragma acc
// CHECK: :[[@LINE-1]]: error: the directive has no name
#pragma acc parallel lop
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: unknown clause `lop` on `parallel`
// CHECK: help: did you mean `loop`?
#pragma acc kernels loop colapse(2)
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: unknown clause `colapse` on `kernels loop`
// CHECK: help: did you mean `collapse`?
#pragma acc update self(a[0:n)
// CHECK: :[[@LINE-1]]: error: unbalanced `(` in the directive
#pragma acc wait(1; n = 0)
// CHECK: :[[@LINE-1]]: error: stray `;` in the directive
#pragma acc exit data create(n)
// CHECK: :[[@LINE-1]]: error: `create` is not a clause of `exit data`
// CHECK: help: it may stand on `parallel`, `serial`, `kernels`, `data`, `enter data`, `declare`
#pragma acc enter data async
// CHECK: :[[@LINE-1]]: error: `enter data` needs one of these clauses: `copyin`, `create`, `attach`
#pragma acc enter data copyin
// CHECK: :[[@LINE-1]]: error: `copyin` needs an argument in parentheses
#pragma acc exit data delete(n) finalize(1)
// CHECK: :[[@LINE-1]]: error: `finalize` takes no argument
#pragma acc update self(n) async(1) async(2)
// CHECK: :[[@LINE-1]]: error: `async` appears more than once
#pragma acc update self(n) if(n, 1)
// CHECK: :[[@LINE-1]]: error: `if` needs one expression, not `n, 1`
#pragma acc update device_type(host) self(n)
// CHECK: :[[@LINE-1]]: error: `self` cannot follow `device_type`
#pragma acc update self(n + 1)
// CHECK: :[[@LINE-1]]: error: `host` takes variables, and `n + 1` is not one
#pragma acc update device(n,)
// CHECK: :[[@LINE-1]]: error: a variable is missing in `device`
#pragma acc update device(a[0:n:2])
// CHECK: :[[@LINE-1]]: error: `a[0:n:2]` is not a section
#pragma acc update device(a[0:n].x)
// CHECK: :[[@LINE-1]]: error: only subscripts may follow the section in `a[0:n].x`
#pragma acc enter data copyin(always: n)
// CHECK: :[[@LINE-1]]: error: `copyin` has no modifier `always`
#pragma acc set device_type(radeon)
// CHECK: :[[@LINE-1]]: error: there is no device of type `radeon`
#pragma acc loop seq gang
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: `seq` and `gang` cannot stand together
#pragma acc loop reduction(/:n)
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: `/` is not a reduction operator
#pragma acc loop reduction(n)
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: `reduction` needs an operator, a colon and variables, not `n`
#pragma acc loop private(n) reduction(+:n)
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: `n` appears in `private` and again in `reduction`
#pragma acc loop collapse(n)
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: `collapse` needs a constant, not `n`
#pragma acc loop gang(dim:4)
  for (;;) ;
// CHECK: :[[@LINE-2]]: error: `gang` needs a number from 1 to 3, not `4`
#pragma acc serial default(shared)
  ;
// CHECK: :[[@LINE-2]]: error: `default` needs `none` or `present`, not `shared`
#pragma acc parallel num_gangs(1, 2, 3, 4)
  ;
// CHECK: :[[@LINE-2]]: error: `num_gangs` needs at most three values
#pragma acc routine(faults) gang vector
// CHECK: :[[@LINE-1]]: error: `gang` and `vector` cannot stand together
}
