// The address of x is computed once, and expr before the marker unless that changes its value.
// RUN: %{lower} %s > %t.i && clang -w %t.i %{trace} -o %t
// RUN: %t | FileCheck %s --match-full-lines
#include <stdio.h>

static int say(int value) {
  printf("evaluate %d\n", value);
  return value;
}

int main(void) {
  int a[2] = {10, 20}, *p = a, v;
  struct { int x; unsigned bits : 3; } s = {1, 5};
  int x = 3;
#pragma acc atomic
  a[say(1)] = a[say(1)] - say(2) - say(3) * 2;
  // CHECK:      evaluate 1
  // CHECK-NEXT: evaluate 2
  // CHECK-NEXT: evaluate 3
  // CHECK-NEXT: atomic 0 on 20
  // CHECK-NEXT: end 0
#pragma acc atomic capture
  v = *p = say(30) - x * *(p + 1) - *p;
  // CHECK-NEXT: evaluate 30
  // CHECK-NEXT: atomic 1 on 10
  // CHECK-NEXT: end 1
#pragma acc atomic capture
  { v = x; x = x + v * say(4); }
  // CHECK-NEXT: atomic 2 on 3
  // CHECK-NEXT: evaluate 4
  // CHECK-NEXT: end 2
#pragma acc atomic update
  x = x + s.x + (int)-2.5;
#pragma acc atomic
  x += s.bits;
#pragma acc atomic capture
  { (x)--; v = x; }
#pragma acc atomic write
  s.x = x;
#pragma acc atomic read
  v = (a[1]);
  // CHECK: atomic 6 on 1
  // CHECK: atomic 7 on 12
  printf("%d %d %d %d %d\n", a[0], a[1], x, s.x, v);
  // CHECK: -16 12 18 18 12
}
