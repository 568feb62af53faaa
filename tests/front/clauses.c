// What the parser makes of each clause.
// RUN: %{lower} --directives %s | FileCheck %s --match-full-lines
#define RANK 2
#define INPUTS copyin(readonly: a[:n])
enum { TWO = 2 };
struct Mesh { double *u; } mesh, *meshes[4];

void clauses(int n, double *a, double **p, int *errors) {
  const int deeper = TWO + 1;
  int i, j, k, sum;
#pragma acc data INPUTS, pcopy(mesh.u[1:n - 1], meshes[2]->u[n > 1 ? 1 : 0:]) create(zero: p[0:n][2]) default(none)
  ;
// CHECK:      clauses.c:11-12: data
// CHECK-NEXT:   copyin readonly {a[:n] base=a root=a ..n}
// CHECK-NEXT:   copy {mesh.u[1:n - 1] base=mesh.u root=mesh 1..n - 1} {meshes[2]->u[n > 1 ? 1 : 0:] base=meshes[2]->u root=meshes n > 1 ? 1 : 0..}
// CHECK-NEXT:   create zero {p[0:n][2] base=p root=p 0..n 2..1}
// CHECK-NEXT:   default none

#pragma acc parallel loop collapse(RANK) reduction(-:sum) private(errors[3], j) copy(errors[3]) gang(8) vector(length: n)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      sum++;
// CHECK-NEXT: clauses.c:19-22: parallel combined
// CHECK-NEXT:   copy {errors[3] base=errors[3] root=errors}
// CHECK-NEXT:   num_gangs (8)
// CHECK-NEXT: clauses.c:19-22: loop combined [i] [j]
// CHECK-NEXT:   collapse
// CHECK-NEXT:   reduction operator=0 {sum base=sum root=sum}
// CHECK-NEXT:   private {errors[3] base=errors root=errors 3..1} {j base=j root=j}
// CHECK-NEXT:   gang
// CHECK-NEXT:   vector
// CHECK-NEXT:   private {i base=i root=i implicit}

#pragma acc loop collapse(force: deeper) gang(dim: 1 + 1, static: *)
  for (int i = 0; i < n; i++) {
    int j;
    for (j = 0; j < n; j++)
      for (k = 0; k < n; k++)
        ;
  }
// CHECK-NEXT: clauses.c:34-40: loop [i] [j] [k]
// CHECK-NEXT:   collapse force
// CHECK-NEXT:   gang dim=2
// CHECK-NEXT:   private {k base=k root=k implicit}

#pragma acc kernels loop vector_length(1) gang device_type(NVIDIA) vector_length(2) dtype(radeon) vector_length(3) device_type(*) async device_type(host) seq
  while (n--)
    ;
// CHECK-NEXT: clauses.c:46-48: kernels combined
// CHECK-NEXT:   vector_length devices=6 (1)
// CHECK-NEXT:   vector_length devices=9 (2)
// CHECK-NEXT:   vector_length devices=0 (3)
// CHECK-NEXT:   async devices=2
// CHECK-NEXT: clauses.c:46-48: loop combined []
// CHECK-NEXT:   gang devices=11
// CHECK-NEXT:   seq devices=4

#pragma acc wait(devnum: 1 : queues: 2, n) async(3)
#pragma acc wait
#pragma acc update self(sum) host(i) device(j) if_present
#pragma acc set device_type(default) default_async(1)
#pragma acc init device_type(nvidia, multicore)
// CHECK-NEXT: clauses.c:58-58: wait
// CHECK-NEXT:   wait devnum(1) (2) (n)
// CHECK-NEXT:   async (3)
// CHECK-NEXT: clauses.c:59-59: wait
// CHECK-NEXT:   wait
// CHECK-NEXT: clauses.c:60-60: update
// CHECK-NEXT:   host {sum base=sum root=sum}
// CHECK-NEXT:   host {i base=i root=i}
// CHECK-NEXT:   device {j base=j root=j}
// CHECK-NEXT:   if_present
// CHECK-NEXT: clauses.c:61-61: set
// CHECK-NEXT:   device_type devices=0
// CHECK-NEXT:   default_async (1)
// CHECK-NEXT: clauses.c:62-62: init
// CHECK-NEXT:   device_type devices=11
}

#pragma acc routine(clauses) gang bind("on_device") nohost
// CHECK-NEXT: clauses.c:80-80: routine routine=clauses
// CHECK-NEXT:   gang
// CHECK-NEXT:   bind "on_device"
// CHECK-NEXT:   nohost
