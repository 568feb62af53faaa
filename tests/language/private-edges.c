// Copies and fills that straddle the edge of a private section reach both it and the original.
// RUN: %{check} accord-cc -O2 %s
// RUN: %{check} accord-cc -O0 -acc=check %s
#include "Inputs/expect.h"

#include <string.h>

enum { ROUNDS = 8 };
#define ROUND(i) for (int i = 0; i < ROUNDS; i++)

static void as_source(int first, int count) {
  double a[6] = {1, 2, 3, 4, 5, 6}, fixed[ROUNDS][6], sized[ROUNDS][6];
#pragma acc parallel loop private(a[0 : 2]) copyout(fixed)
  ROUND(i) {
    a[0] = a[1] = 10 + i;
    memcpy(fixed[i], a, sizeof a);
  }
  ROUND(i) EXPECT(fixed[i][0] == 10 + i && fixed[i][1] == 10 + i && fixed[i][2] == 3);
#pragma acc parallel loop private(a[first : count], a[5]) copyout(sized)
  ROUND(i) {
    a[1] = a[2] = a[5] = 10 + i;
    memcpy(sized[i], a, 3 * count * sizeof *a);
  }
  ROUND(i) EXPECT(!memcmp(sized[i], (double[]){1, 10 + i, 10 + i, 4, 5, 10 + i}, sizeof a));
}

// On the host nothing need be private, so `a` is asked only what the rest holds.
static void as_destination(int count) {
  int a[6] = {1, 2, 3, 4, 5, 6}, from[4] = {7, 8, 9, 10}, inside[2];
#pragma acc serial private(a[2 : count]) copy(inside)
  {
    a[2] = a[3] = -1;
    memset(a, 0, 3 * sizeof *a);
    inside[0] = a[2];
    memcpy(a + 3, from, (count + 1) * sizeof *a);
    inside[1] = a[3];
  }
  EXPECT(inside[0] == 0 && inside[1] == 7 && a[1] == 0 && a[4] == 8 && a[5] == 9);
  EXPECT(!APART || (a[2] == 3 && a[3] == 4));
}

static void moved(int to, int from) {
  int a[8], seen[8], wanted[8];
  ROUND(i) a[i] = wanted[i] = i;
  wanted[3] = 30, wanted[4] = 40;
  memmove(wanted + to, wanted + from, 6 * sizeof *a);
#pragma acc serial private(a[3 : 2]) copyout(seen)
  {
    a[3] = 30, a[4] = 40;
    memmove(a + to, a + from, 6 * sizeof *a);
#pragma acc loop seq
    ROUND(i) seen[i] = a[i];
  }
  EXPECT(!memcmp(seen, wanted, sizeof seen));
}

static void with_gaps(int to, int from) {
  int a[3][4], seen[3][4], wanted[12];
  for (int i = 0; i < 12; i++)
    a[i / 4][i % 4] = wanted[i] = i;
  wanted[5] = wanted[6] = -1, wanted[9] = wanted[10] = 0;
  memmove(wanted + to, wanted + from, 11 * sizeof(int));
#pragma acc serial private(a[1 : 2][1 : 2]) copyout(seen)
  {
    a[1][1] = a[1][2] = -1;
    memset(&a[2][1], 0, 2 * (to + from) * sizeof(int));
    memmove((char *)a + to * sizeof(int), (char *)a + from * sizeof(int), 11 * sizeof(int));
    memcpy(seen, a, sizeof a);
  }
  EXPECT(!memcmp(seen, wanted, sizeof seen));
}

typedef struct Pair {
  int first, second;
} Pair;
typedef struct Wide {
  long own[2], rest[3];
} Wide;

static int sum_of(Pair pair) {
  return pair.first + pair.second;
}

// No recursive routine is inlined.
static long total_of(Wide wide, int depth) {
  return depth ? total_of(wide, depth - 1) : wide.own[1] + wide.rest[0];
}

static void records(int zero) {
  Pair pairs[2] = {{1, 2}, {3, 4}}, copies[ROUNDS];
  Wide wide = {{1, 2}, {3, 4, 5}};
  int sums[ROUNDS];
#pragma acc parallel loop private(pairs[1].first, wide.own) copyout(copies, sums)
  ROUND(i) {
    pairs[1].first = 10 + i;
    wide.own[0] = wide.own[1] = 100 * i;
    copies[i] = pairs[1];
    sums[i] = sum_of(pairs[1 + zero]) + (int)total_of(wide, 2);
  }
  ROUND(i) EXPECT(copies[i].first == 10 + i && copies[i].second == 4 && sums[i] == 17 + 101 * i);
}

// Clang passes the pair as one word, which starts before the member.
static void later_member(void) {
  Pair pair = {1, 2};
  int sums[ROUNDS];
#pragma acc parallel loop private(pair.second) copyout(sums)
  ROUND(i) {
    pair.second = 10 + i;
    sums[i] = sum_of(pair);
  }
  ROUND(i) EXPECT(sums[i] == 11 + i);
}

int main(void) {
  as_source(1, 2);
  as_destination(2);
  moved(2, 0);
  moved(0, 1);
  with_gaps(1, 0);
  with_gaps(0, 1);
  records(0);
  later_member();
  puts("ok");
}
