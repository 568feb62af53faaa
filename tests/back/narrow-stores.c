// A store of part of a real's bits is as wide as its register, or ptxas would convert the value.
// RUN: %{check} accord-cc -O2 %s -rtlib=compiler-rt
// RUN: FileCheck %s --input-file %t/narrow-stores.ptx \
// RUN:   --implicit-check-not='{{st\.[^ ]*\.b8 .*], [^;]*%%r}}' \
// RUN:   --implicit-check-not='{{st\.[^ ]*\.b16 .*], [^;]*%%rd?[0-9]}}' \
// RUN:   --implicit-check-not='{{st\.[^ ]*\.b32 .*], [^;]*%%rd}}'
// CHECK: .entry
#include "../language/Inputs/expect.h"

#include <string.h>

typedef struct __attribute__((packed)) {
  char before;
  _Float16 half;
  float single;
  double twice;
} Packed;

typedef struct __attribute__((aligned(8))) {
  unsigned char bytes[2];
  unsigned short shorts[1];
  unsigned word;
} Parts;

#pragma acc routine seq
static void fill(int i, Packed *packed, Parts *parts, unsigned char (*pair)[2]) {
  _Float16 half = (_Float16)(i * 0.37f), other = (_Float16)(i * 1.7f);
  float single = (float)i * 0.37f;
  double twice = i * 0.37;
  *packed = (Packed){1, half, single, twice};
  memcpy(&parts->bytes[0], &half, 1);
  memcpy(&parts->bytes[1], &single, 1);
  memcpy(parts->shorts, &single, 2);
  memcpy(&parts->word, &twice, 4);
  unsigned char *aligned = __builtin_assume_aligned(*pair, 2);
  memcpy(&aligned[0], &half, 1);
  memcpy(&aligned[1], &other, 1);
}

int main(void) {
  Packed packed[N], want_packed[N];
  Parts parts[N], want_parts[N];
  _Alignas(2) unsigned char pairs[N][2], want_pairs[N][2];
#pragma acc parallel loop copyout(packed, parts, pairs)
  EACH(i) fill(i, &packed[i], &parts[i], &pairs[i]);
  EACH(i) fill(i, &want_packed[i], &want_parts[i], &want_pairs[i]);
  EXPECT(memcmp(packed, want_packed, sizeof packed) == 0);
  EXPECT(memcmp(parts, want_parts, sizeof parts) == 0);
  EXPECT(memcmp(pairs, want_pairs, sizeof pairs) == 0);
  puts("ok");
}
