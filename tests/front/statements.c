// Markers enclose exactly the statement that follows a directive, in the oldest dialect too.
// RUN: %{lower} %s > %t.i
// RUN: clang -std=c89 -pedantic-errors -Werror -w -c %t.i -o %t.o
// RUN: clang %t.o %{trace} -o %t && %t | FileCheck %s --match-full-lines
int puts(const char *);
#define WAIT _Pragma("acc wait(7)")

static void sections(int n, double *p) {
  double fixed[4][3], variable[n];
#pragma acc enter data copyin(fixed[1:][:2], p[2:n], variable) if(n > 2) async(n)
}

static int scoped(int early) {
  int work[2];
#pragma acc declare create(work)
  if (early)
    return 1;
  return puts("late");
}

int main(void) {
  register int i;
  sections(5, 0);
  sections(1, 0);
  // CHECK:      open 0
  // CHECK-NEXT: value 0.0 = 1
  // CHECK-NEXT: value 0.1 = 5
  // CHECK-NEXT: operand 0.0 array bytes=96 [1:-1]*24 [0:2]*8
  // CHECK-NEXT: operand 0.1 whole bytes=-1 [2:5]*8
  // CHECK-NEXT: operand 0.2 whole bytes=40
  // CHECK-NEXT: begin 0
  // CHECK-NEXT: open 0
  // CHECK-NEXT: value 0.0 = 0
  // CHECK-NEXT: begin 0

  scoped(1);
  // CHECK-NEXT: open 1
  // CHECK-NEXT: operand 1.0 whole bytes=8
  // CHECK-NEXT: begin 1
  // CHECK-NEXT: leave 1

#pragma acc serial
  if (0)
    puts("no");
  else if (1)
    do
      puts(({ "chain"; }));
    while (0);
  else
    puts("no");
  puts("after");
  // CHECK-NEXT: open 2
  // CHECK-NEXT: begin 2
  // CHECK-NEXT: chain
  // CHECK-NEXT: end 2
  // CHECK-NEXT: after

  if (0)
#pragma acc kernels
    puts("no");
  else
    WAIT;
  // CHECK-NEXT: open 4
  // CHECK-NEXT: value 4.0 = 7
  // CHECK-NEXT: begin 4

  switch (2) {
  case 1:
#pragma acc update self(i)
  case 2:
#pragma acc data copy(i)
#pragma acc parallel loop
  {
#pragma unroll
    for (i = 0; i < 2; i++)
#pragma acc cache(i)
    again:
      if (i)
        puts("second");
  }
  }
  // CHECK-NEXT: open 6
  // CHECK-NEXT: operand 6.0 whole bytes=4
  // CHECK-NEXT: begin 6
  // CHECK-NEXT: open 7
  // CHECK-NEXT: begin 7
  // CHECK-NEXT: open 8
  // CHECK-NEXT: operand 8.0 whole bytes=4
  // CHECK-NEXT: begin 8
  // CHECK-NEXT: body 8
  // CHECK-NEXT: body 8
  // CHECK-NEXT: second
  // CHECK-NEXT: end 8
  // CHECK-NEXT: end 7
  // CHECK-NEXT: end 6

#pragma GCC unroll 2
#pragma acc loop seq
  for (; i < 3; i++)
    ;
  // CHECK-NEXT: open 10
  // CHECK-NEXT: begin 10
  // CHECK-NEXT: body 10
  // CHECK-NEXT: end 10
  return 0;
}
