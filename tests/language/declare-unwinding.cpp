// Clang ends a local `declare` in the handler of each call that may throw. Such a handler goes if
// the call is in device code. The allocator spoils what is freed, so that a use of it shows.
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165 \
// RUN:   accord-c++ -c %s -o %t.o
// RUN: %{check} accord-c++ %s
#include "Inputs/expect.h"

#pragma acc routine seq
static int twice(int number);

static int sum_of_doubles(int count) {
  int doubles[8], sum = 0;
#pragma acc declare create(doubles)
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < count; i++) {
    doubles[i] = twice(i);
    sum += doubles[i];
  }
  return sum;
}

// Only now does clang learn that it cannot throw.
static int twice(int number) {
  return 2 * number;
}

int main() {
  EXPECT(sum_of_doubles(8) == 56);
  puts("ok");
}
