// A kernel's parameters may exceed the 4096 bytes that a launch can pass, on any queue.
// RUN: %{check} accord-cc -O2 %s
// RUN: accord-cc -O2 -acc=check %s -o %t/checked && %t/checked | grep -x ok
#include <stdio.h>

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define MORE(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4)
#define EVEN_MORE(X, n) MORE(X, n##0) MORE(X, n##1) MORE(X, n##2) MORE(X, n##3) MORE(X, n##4)
#define ALL(X) EVEN_MORE(X, 1) EVEN_MORE(X, 2) EVEN_MORE(X, 3)

#define DECLARE(n) double weight##n = n + round;
#define APPLY(n) value = value * 0.5 + weight##n;

int main(void) {
  double found[3][8], expected[3][8];
#pragma acc data copyout(found)
  {
    for (int round = 0; round < 3; round++) {
      ALL(DECLARE)
#pragma acc parallel loop async
      for (int i = 0; i < 8; i++) {
        double value = i;
        ALL(APPLY)
        found[round][i] = value + i;
      }
      for (int i = 0; i < 8; i++) {
        double value = i;
        ALL(APPLY)
        expected[round][i] = value + i;
      }
    }
#pragma acc wait
  }
  for (int i = 0; i < 24; i++)
    if (found[i / 8][i % 8] != expected[i / 8][i % 8])
      return printf("%d is wrong\n", i);
  puts("ok");
}
