// Reals of 16 bytes come in two formats, which only the CPU has.
// RUN: accord-cc -acc=sim,multicore,host %s -o %t
// RUN: env ACC_DEVICE_TYPE=sim %t
// RUN: env ACC_DEVICE_TYPE=multicore %t
#include "Inputs/expect.h"

#define REDUCE(Type)                                                                               \
  {                                                                                                \
    Type step = 1 + (Type)1 / (1ull << 55), sum = 0, most = -9, product = 1;                       \
    _Complex Type turns = 1, pair[2] = {0, 1};                                                     \
    ACC(acc parallel loop reduction(+ : sum, turns, pair) reduction(max : most) reduction(* : product)) \
    EACH(i) {                                                                                      \
      sum += step, turns += step, __imag__ pair[i % 2] += 1;                                       \
      most = -step - i > most ? -step - i : most;                                                  \
      product *= i % 50 ? 1 : 2;                                                                   \
    }                                                                                              \
    EXPECT(sum == N * step && most == -step && product == 4);                                      \
    EXPECT(turns == 1 + N * step && __real__ pair[1] == 1 && __imag__ pair[1] == 50);              \
  }

int main(void) {
  REDUCE(long double)
  REDUCE(__float128)
}
