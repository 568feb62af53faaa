// A GPU has no library to convert between reals and wide integers. Ours must round as the host's.
// RUN: %{check} accord-cc -O2 %s
#include <stdint.h>
#include <stdio.h>

enum { N = 4096 };

typedef struct Results {
  double from_signed, from_unsigned;
  float narrow;
  __int128 back, back_from_narrow;
  unsigned __int128 back_unsigned;
} Results;

static uint64_t next(void) {
  static uint64_t state = 88172645463325252u;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

static Results convert(__int128 number) {
  double half = (double)number * 0.5;
  return (Results){number, (unsigned __int128)number, number, half, (float)half,
                   (double)(unsigned __int128)number * 0.75};
}

int main(void) {
  static __int128 numbers[N];
  static Results found[N];
  for (int i = 0; i < N; i++) {
    // Half of them are at a tie for a double, or only their lowest bit away from one.
    uint64_t high = i % 2 ? next() : (next() | 1ul << 62) >> 10 << 10 | 1 << 9;
    numbers[i] = (__int128)((unsigned __int128)high << 64 | (i % 2 ? next() : i % 4 / 2));
    numbers[i] >>= i % 3 ? 0 : next() % 128;
  }
#pragma acc parallel loop copyin(numbers) copyout(found)
  for (int i = 0; i < N; i++)
    found[i] = convert(numbers[i]);
  for (int i = 0; i < N; i++) {
    Results a = found[i], b = convert(numbers[i]);
    if (a.from_signed != b.from_signed || a.from_unsigned != b.from_unsigned ||
        a.narrow != b.narrow || a.back != b.back || a.back_from_narrow != b.back_from_narrow ||
        a.back_unsigned != b.back_unsigned)
      return printf("number %d differs\n", i);
  }
  puts("ok");
}
