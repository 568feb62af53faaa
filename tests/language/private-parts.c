// Elements, sections and members that are private or reduced, while the rest stays shared.
// RUN: %{check} accord-cc %s
#include "Inputs/expect.h"

#include <stdint.h>

static void elements(int *x, int one) {
  double total[4] = {1, 2, 3, 7};
#pragma acc parallel loop reduction(+ : total[0], total[one]) reduction(max : total[2])
  EACH(i) {
    total[i % 2] += total[3];
    total[2] = total[2] > i ? total[2] : i;
  }
  EXPECT(total[0] == 351 && total[1] == 352 && total[2] == 99 && total[3] == 7);

  EACH(i) x[i] = 1;
#pragma acc data copy(x[0 : N])
  for (int i = 1; i < 12; i++) {
#pragma acc parallel loop reduction(+ : x[i])
    for (int j = 0; j < i; j++)
      x[i] += x[j];
  }
  EXPECT(x[11] == 2048 && x[12] == 1);

#pragma acc kernels loop reduction(+ : x[0]) copy(x[0 : N])
  for (int i = 1; i < N; i++) {
    x[i] = i;
    x[0] += x[i];
  }
  EXPECT(x[0] == 4951 && x[99] == 99);

#pragma acc parallel reduction(+ : total[0], total[1]) num_gangs(3)
  {
#pragma acc loop gang
    EACH(i) {
#pragma acc loop vector
      EACH(j) total[0] += 1, total[1] += total[3];
    }
  }
  EXPECT(total[0] == 10351 && total[1] == 70352);
}

static void rows(void) {
  int grid[8][6];
#pragma acc parallel loop gang copyout(grid)
  for (int i = 0; i < 8; i++) {
    grid[i][0] = i, grid[i][1] = 5;
#pragma acc loop vector reduction(+ : grid[i][1])
    EACH(j) grid[i][1] += grid[i][0];
    for (int k = 2; k < 6; k++)
      grid[i][k] = k;
  }
  EXPECT(grid[3][1] == 305 && grid[7][0] == 7);
#pragma acc parallel loop reduction(+ : grid[1 : 2][2 : 2])
  EACH(i) grid[1 + i % 2][2 + i / 50] += grid[1 + i % 2][4 + i % 2];
  EXPECT(grid[1][2] == 102 && grid[2][3] == 128 && grid[1][4] == 4 && grid[2][1] == 205);
}

static void sections(int *p, int n) {
  int a[8] = {0, 0, 1, 1, 5, 6, 7, 8}, out[N];
#pragma acc parallel loop reduction(+ : a[0 : 2]) reduction(| : a[2 : n])
  EACH(i) {
    a[i % 2] += a[4 + i % 2];
    a[2 + i % 2] |= 1 << i % 4;
  }
  EXPECT(a[0] == 250 && a[1] == 300 && a[2] == 5 && a[3] == 11 && a[7] == 8);

#pragma acc parallel loop private(a[0 : 2], a[2 : n])
  EACH(i) {
    for (int k = 0; k < 4; k++)
      a[k] = i + k;
    out[i] = a[i % 8];
  }
  EXPECT_EACH(i, out[i] == (i % 8 < 4 ? i + i % 8 : i % 8 + 1));
  EXPECT(a[0] == 250 && a[3] == 11);

#pragma acc parallel loop gang firstprivate(a[1 : 2], a[5 : 1])
  EACH(i) {
    a[1] = i;
    out[i] = a[1] + a[2] + a[5] + a[7];
  }
  EXPECT_EACH(i, out[i] == i + 19);
  EXPECT(a[1] == 300);

  EACH(i) p[i] = i;
#pragma acc kernels loop reduction(+ : p[4 : n]) copy(p[0 : N])
  EACH(i) p[4 + i % 2] += p[10 + i % 2];
  EXPECT(p[4] == 504 && p[5] == 555 && p[6] == 6);
#pragma acc parallel loop reduction(+ : p[0 : n])
  EACH(i) p[out[i] % 2]++;
  EXPECT(p[0] == 50 && p[1] == 51);
}

typedef struct Tally {
  double sum, weight;
  int bins[4];
} Tally;

static void weigh(Tally *tally, int i) { tally->sum += tally->weight * i; }

#pragma acc routine seq
__attribute__((noinline)) static void add_last(double *cells, int i) { cells[i % 4] += cells[7]; }

// The routine reaches both the section and the rest, and the member's data is in no data clause.
static void through_others(void) {
  double cells[8] = {[7] = 2};
#pragma acc parallel loop reduction(+ : cells[0 : 4])
  EACH(i) add_last(cells, i);
  EXPECT(cells[0] == 50 && cells[3] == 50);
  struct {
    int step;
    double *cells;
  } view = {3, cells};
#pragma acc parallel loop reduction(+ : view.cells[0 : 2])
  EACH(i) view.cells[i % 2] += view.step;
  EXPECT(cells[1] == 200 && view.cells == cells);
}

static void members(Tally *many) {
  Tally tally = {1, 2, {0}}, three[3] = {{1, 1}, {2, 2}, {3, 3}};
#pragma acc parallel loop reduction(+ : tally.sum, tally.bins[1], tally.bins[2])
  EACH(i) {
    weigh(&tally, i);
    tally.bins[1 + i % 2] += tally.weight;
  }
  EXPECT(tally.sum == 9901 && tally.bins[1] == 100 && tally.bins[2] == 100);
#pragma acc parallel loop reduction(+ : three[0].sum)
  EACH(i) three[0].sum += three[1 + i % 2].sum;
  EXPECT(three[0].sum == 251);
  many[0] = many[1] = many[2] = (Tally){3, 1};
#pragma acc parallel loop reduction(+ : many->sum) copy(many[0 : 3])
  EACH(i) many->sum += many[1 + i % 2].sum;
  EXPECT(many->sum == 303);
}

// The result of a reduction stays with the gang whose memory a pointer leads to.
static void own_targets(int *work) {
  int out[4];
#pragma acc parallel num_gangs(4) private(work[0 : 2]) copyout(out)
  {
    work[0] = 1, work[1] = 2;
#pragma acc loop vector reduction(+ : work[0])
    EACH(i) work[0] += work[1];
#pragma acc loop gang
    for (int g = 0; g < 4; g++)
      out[g] = work[0];
  }
  EXPECT(out[0] == 201 && out[3] == 201);
}

#pragma acc routine vector
__attribute__((noinline)) static void substitute(int *row) {
  for (int i = 1; i < 8; i++) {
#pragma acc loop vector reduction(+ : row[i])
    for (int j = 0; j < i; j++)
      row[i] += row[j];
  }
}

static void in_routine(void) {
  int rows[3][8];
  for (int i = 0; i < 24; i++)
    rows[i / 8][i % 8] = 1;
  substitute(rows[2]);
#pragma acc parallel loop gang
  for (int i = 0; i < 2; i++)
    substitute(rows[i]);
  EXPECT(rows[0][7] == 128 && rows[1][7] == 128 && rows[2][7] == 128);
}

typedef struct Line {
  _Alignas(64) double v[8];
} Line;

#pragma acc routine seq
__attribute__((noinline)) static int misplaced(const void *address, uintptr_t to) {
  volatile uintptr_t number = (uintptr_t)address;
  return number % to != 0;
}

static void alignment(Line *lines, int n) {
  _Alignas(128) char tag[3] = "ab";
  _Alignas(32) double sums[5] = {0}, few[3];
  Line line, many[600];
  int bad = 0;
#pragma acc parallel loop private(tag, few, lines[0 : n]) reduction(+ : bad, sums)
  EACH(i) bad += misplaced(tag, 128) + misplaced(few, 32) + misplaced(lines, 64) + misplaced(sums, 32);
#pragma acc parallel loop gang private(line, many) firstprivate(tag) reduction(+ : bad)
  EACH(i) {
#pragma acc loop vector
    for (int k = 0; k < 8; k++)
      line.v[k] = many[k].v[0] = k;
    bad += misplaced(&line, 64) + misplaced(many, 64) + misplaced(tag, 128);
  }
  _Alignas(64) double number = 1;
#pragma acc parallel loop firstprivate(number) reduction(+ : bad)
  EACH(i) bad += misplaced(&number, 64);
  EXPECT(!bad);
}

int main(int argc, char **argv) {
  int *numbers = malloc(N * sizeof *numbers);
  Tally many[3];
  Line lines[2];
  elements(numbers, argc);
  rows();
  sections(numbers, 2 * argc);
  through_others();
  members(many);
  own_targets(numbers);
  in_routine();
  alignment(lines, 2 * argc);
  puts("ok");
}
