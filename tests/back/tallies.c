// Gangs combine their atomic updates first, wherever no program can tell.
// RUN: %{check} accord-cc -O2 -Minfo -I%S/../language %s -lm 2> %t.info
// RUN: FileCheck %s --input-file %t.info --implicit-check-not Combining
// RUN: FileCheck %s --input-file %t/tallies.ptx --check-prefix PTX
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t/program | FileCheck %s --check-prefix OK
// RUN: env ACC_DEVICE_TYPE=sim ACCORD_SIM_SEED=5 %t/program | FileCheck %s --check-prefix OK
// PTX: atom.shared.add.u32
// OK: {{^ok$}}
#include "Inputs/expect.h"

#include <math.h>
#include <string.h>

// More than a launch may leave to one thread.
enum { MANY = 20000, BINS = 10 };
static int keys[MANY];

#define ALL(i) for (int i = 0; i < MANY; i++)

// The keys may be the counts, but no iteration reads them after its update.
static void histogram(const int *key, int *counts, int first, int size) {
#pragma acc parallel loop copyin(key[0:MANY]) copy(counts[first:size])
  ALL(i) {
#pragma acc atomic update
    counts[first + key[i] % size]++;
    // CHECK: [[@LINE-1]], Combining the atomic updates of `counts[...]` on a GPU: in shared memory if it fits
    // CHECK-NEXT: Combining the atomic updates of `counts[...]` on the CPU: in each thread's own copy
  }
}

// Targets that fit many times, once, in part and not at all; sections that start anywhere.
static void test_sizes(void) {
  static const int sizes[] = {1, 7, 1000, 11000, 15000, 60000}, firsts[] = {0, 1, -3, 20001};
  static int room[100000], wanted[100000];
  for (int s = 0; s < 6; s++) {
    int size = sizes[s], first = firsts[s % 4];
    histogram(keys, room + 5, first, size);
    ALL(i) wanted[5 + first + keys[i] % size]++;
    EXPECT(!memcmp(room, wanted, sizeof room));
  }
}

static void test_operators(void) {
  long sums[BINS] = {0};
  unsigned ands[BINS], ors[BINS] = {0}, xors[BINS] = {0}, wanted[BINS] = {0};
  float halves[BINS][2] = {0};
  memset(ands, 0xFF, sizeof ands);
#pragma acc kernels
  ALL(i) {
#pragma acc atomic update
    sums[i % BINS] -= 1L << 32;
    // CHECK-COUNT-2: Combining the atomic updates of `sums[...]`
#pragma acc atomic update
    sums[i % BINS] += 3;
#pragma acc atomic update
    ands[i % BINS] &= ~(1U << i % 20);
    // CHECK-COUNT-2: Combining the atomic updates of `ands[...]`
#pragma acc atomic update
    ors[i % BINS] |= 1U << i % 20;
    // CHECK-COUNT-2: Combining the atomic updates of `ors[...]`
#pragma acc atomic update
    xors[i % BINS] ^= keys[i];
    // CHECK-COUNT-2: Combining the atomic updates of `xors[...]`
#pragma acc atomic update
    halves[i % BINS][i / BINS % 2] += 0.5;
    // CHECK-COUNT-2: Combining the atomic updates of `halves
  }
  ALL(i) wanted[i % BINS] ^= keys[i];
  for (int b = 0; b < BINS; b++) {
    EXPECT(sums[b] == (3 - (1L << 32)) * (MANY / BINS) && xors[b] == wanted[b]);
    EXPECT(ors[b] == 0x401U << b && ands[b] == ~ors[b] && halves[b][1] == MANY / BINS / 4);
  }
}

// An element that no update reaches keeps its bits, and a sum of +0 still turns -0 into +0.
static void test_zeroes(void) {
  double cells[4] = {-0.0, -0.0, -0.0, -0.0}, *nowhere = NULL;
#pragma acc parallel loop copy(cells) deviceptr(nowhere)
  ALL(i) {
#pragma acc atomic update
    cells[1 + i % 2] += i % 2 ? 0.0 : -0.0;
    // CHECK-COUNT-2: Combining the atomic updates of `cells[...]`
    if (keys[i] < 0) {
#pragma acc atomic update
      *nowhere += 1;
      // CHECK-COUNT-2: Combining the atomic updates of {{.*}} in registers
    }
  }
  EXPECT(signbit(cells[0]) && signbit(cells[1]) && !signbit(cells[2]) && signbit(cells[3]));
}

// Each level runs an update once.
static void test_levels(void) {
  int count = 0, total = 0, counts[BINS] = {0};
#pragma acc parallel loop gang copy(count, counts) reduction(+ : total)
  EACH(i) {
#pragma acc atomic update
    count += 1000000;
    // CHECK-COUNT-2: Combining the atomic updates of `count` {{.*}} in registers
#pragma acc atomic update
    counts[i % BINS] += 1000000;
    // CHECK-COUNT-2: Combining the atomic updates of `counts[...]`
    total++;
#pragma acc loop worker
    for (int j = 0; j < BINS; j++) {
#pragma acc atomic update
      count += 10000;
#pragma acc loop vector
      for (int k = 0; k < 7; k++) {
#pragma acc atomic update
        count++;
#pragma acc atomic update
        counts[j]++;
      }
    }
  }
  EXPECT(total == N && count == N * (1000000 + BINS * 10007));
  for (int b = 0; b < BINS; b++)
    EXPECT(counts[b] == N / BINS * 1000000 + N * 7);
}

typedef struct Statistics {
  int size;
  double *weights;
} Statistics;

#pragma acc routine seq
static void weigh(Statistics *statistics, int key) {
#pragma acc atomic update
  statistics->weights[key % statistics->size] += 0.25;
  // CHECK-COUNT-2: Combining the atomic updates of `statistics.weights[...]`
}

static void test_member(void) {
  double weights[BINS] = {0};
  Statistics statistics = {BINS, weights};
#pragma acc parallel loop copyin(statistics) copy(statistics.weights[0:BINS])
  ALL(i) {
    if (i % 2)
      weigh(&statistics, i);
  }
  EXPECT(weights[0] == 0 && weights[1] == MANY / BINS / 4);
}

// Each iteration has an element to itself, and looks at it under other names.
static void follow(int *cells, int *same, char *bytes, int *seen, int *one, int n) {
#pragma acc parallel loop present(cells, same, bytes, seen, one)
  for (int i = 0; i < n; i++) {
    for (int round = 0; round < 3; round++) {
#pragma acc atomic update
      cells[i] += 0x101;
      // CHECK-COUNT-2: Combining the atomic updates of `cells[...]`
    }
    seen[i] = bytes[4 * i + 1];
    if (i == n - 1) {
#pragma acc atomic update
      *one += 0x10000;
      // CHECK-COUNT-2: Combining the atomic updates of {{.*}} in registers
    }
    same[i] *= 2;
  }
}

static void test_followers(void) {
  static int cells[MANY], seen[MANY];
#pragma acc data copy(cells, seen)
  follow(cells, cells, (char *)cells, seen, &cells[MANY - 1], MANY);
  ALL(i) EXPECT(seen[i] == 3 && cells[i] == (i == MANY - 1 ? 0x20606 : 0x606));
}

// Most loads of this loop might find what it has added, and in the second call some do.
static void spread(int *cells, const int *first, const int *second, int *seen) {
#pragma acc parallel loop gang vector present(cells, first, second, seen)
  EACH(i) {
    for (int j = 0; j < 4; j++) {
#pragma acc atomic update
      cells[4 * i + j] += first[4 * i] + first[4 * i + 1] + second[4 * i + 1] + second[4 * i + 2];
      // CHECK-COUNT-2: Combining the atomic updates of `cells[...]`
    }
    seen[i] = second[4 * i + 3];
  }
}

static void test_bystanders(void) {
  int cells[4 * N] = {0}, ones[4 * N], apart[N], same[N];
  for (int i = 0; i < 4 * N; i++)
    ones[i] = 1;
#pragma acc data copy(cells, ones) copyout(apart, same)
  {
    spread(cells, ones, ones, apart);
    spread(cells, ones, cells, same);
  }
  EXPECT_EACH(i, apart[i] == 1 && same[i] == 44 && cells[4 * i + 2] == 24);
}

// The report names the member that is updated.
static void test_second_member(void) {
  struct {
    int low, high;
  } pairs[BINS] = {0};
#pragma acc parallel loop copy(pairs)
  EACH(i) {
#pragma acc atomic update
    pairs[i % BINS].high++;
    // CHECK-COUNT-2: Combining the atomic updates of `pairs[...].high`
  }
  EXPECT(pairs[1].low == 0 && pairs[1].high == N / BINS);
}

// What the lanes have added, their gang reads.
static void sum_rows(int *sums, const int *same, int *seen) {
#pragma acc parallel loop gang present(sums, same, seen)
  EACH(i) {
#pragma acc loop vector
    for (int j = 0; j < 70; j++) {
#pragma acc atomic update
      sums[i]++;
      // CHECK: [[@LINE-1]], Combining the atomic updates of `sums[...]` on the CPU
    }
    seen[i] = same[i];
  }
}

// What a gang has added in a loop, it finds afterwards.
static void sum_then_read(int *sums, const int *same, int *seen) {
#pragma acc parallel num_gangs(1) present(sums, same, seen)
  {
#pragma acc loop gang vector
    ALL(i) {
#pragma acc atomic update
      sums[i % N]++;
      // CHECK-COUNT-2: Combining the atomic updates of `sums[...]`
    }
#pragma acc loop gang vector
    EACH(i) seen[i] = same[N - 1 - i];
  }
}

// Where the test at launch fails, the iterations are in order.
static void chain(int *cells, const int *same) {
#pragma acc kernels present(cells, same)
  for (int i = 1; i < N; i++) {
    int previous = same[i - 1];
#pragma acc atomic update
    cells[i] += previous;
    // CHECK-COUNT-2: Combining the atomic updates of `cells[...]`
  }
}

static void test_orders(void) {
  int sums[N] = {0}, first[N], second[N];
#pragma acc data copy(sums) copyout(first, second)
  {
    sum_rows(sums, sums, first);
    sum_then_read(sums, sums, second);
    chain(sums, sums);
  }
  EXPECT_EACH(i, first[i] == 70 && second[i] == 70 + MANY / N && sums[i] == (i + 1) * second[i]);
}

// None of these is combined: the last to count reads the sum, a test races with its update, two
// operators meet, and the target is private.
static void test_refusals(int *cells, int *same) {
#pragma acc parallel loop copy(cells[0:4])
  EACH(i) {
    int arrived;
#pragma acc atomic update
    same[0]++;
#pragma acc atomic capture
    arrived = cells[1]++;
    if (arrived == N - 1)
      cells[2] = same[0] > 0;
  }
  EXPECT(cells[0] == N && cells[1] == N && cells[2]);
#pragma acc parallel loop copy(cells[0:4])
  ALL(i) {
    if (cells[3] < 1) {
#pragma acc atomic update
      cells[3]++;
    }
  }
#pragma acc parallel loop copy(cells[0:4])
  for (int i = 0; i < 2; i++) {
#pragma acc atomic update
    cells[i] |= 1;
#pragma acc atomic update
    same[i]++;
  }
  EXPECT(cells[0] == N + 2 && cells[1] == N + 2);
  int own[2], seen[N];
#pragma acc parallel loop gang private(own)
  EACH(i) {
    own[0] = own[1] = 0;
#pragma acc loop vector
    for (int j = 0; j < 70; j++) {
#pragma acc atomic update
      own[j % 2]++;
    }
    seen[i] = own[i % 2];
  }
  EXPECT_EACH(i, seen[i] == 35);
}

int main(void) {
  int cells[4] = {0};
  ALL(i) keys[i] = (int)(i * 2654435761U >> 8);
  test_sizes();
  test_operators();
  test_zeroes();
  test_levels();
  test_member();
  test_followers();
  test_bystanders();
  test_second_member();
  test_orders();
  test_refusals(cells, cells);
  puts("ok");
}
