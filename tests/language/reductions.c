// Reductions of every operator and type, of arrays and of structures.
// RUN: %{check} accord-cc %s -lm
#include "Inputs/expect.h"

#include <complex.h>
#include <stdbool.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
// Runs the statements on the host, and then under the directive, which must give the same.
#define COMPARE(Type, statements, ...)                                                             \
  {                                                                                                \
    static const Type start[9] = {3, 3, 1, 90, -1, 0, 5, 1, 0};                                    \
    Type sum = 3, product = 3, most = 1, least = 90, mask = -1, bits = 0, parity = 5, all = 1,     \
         any = 0;                                                                                  \
    Type *results[] = {&sum, &product, &most, &least, &mask, &bits, &parity, &all, &any}, want[9]; \
    EACH(i) statements;                                                                            \
    for (int k = 0; k < 9; k++)                                                                    \
      want[k] = *results[k], *results[k] = start[k];                                               \
    ACC(acc parallel loop __VA_ARGS__)                                                             \
    EACH(i) statements;                                                                            \
    for (int k = 0; k < 9; k++)                                                                    \
      EXPECT(want[k] == *results[k]);                                                              \
  }
#define ARITHMETIC sum += i % 2, product *= 1 + (i % 40 == 0)
#define ORDERED ARITHMETIC, most = MAX(most, i), least = MIN(least, i + 2), all = all && i < N, any = any || i == 77
#define BITWISE ORDERED, mask &= ~(1 << i % 3), bits |= 1 << i % 5, parity ^= i
#define ON_COMPLEX reduction(+:sum) reduction(*:product)
#define ON_REALS ON_COMPLEX reduction(max:most) reduction(min:least) reduction(&&:all) reduction(||:any)
#define ON_INTEGERS ON_REALS reduction(&:mask) reduction(|:bits) reduction(^:parity)

static void types(void) {
  COMPARE(signed char, BITWISE, ON_INTEGERS)
  COMPARE(unsigned short, BITWISE, ON_INTEGERS)
  COMPARE(int, BITWISE, ON_INTEGERS)
  COMPARE(unsigned long, BITWISE, ON_INTEGERS)
  COMPARE(bool, ORDERED, ON_REALS)
  COMPARE(float, ORDERED, ON_REALS)
  COMPARE(double, ORDERED, ON_REALS)
  COMPARE(float complex, (sum += I * i, product *= i % 9 ? 1 : I + 1), ON_COMPLEX)
  COMPARE(double complex, (sum += I * i, product *= i % 9 ? 1 : I + 1), ON_COMPLEX)
}

static void levels(void) {
  long total = 1, rows[N];
#pragma acc parallel loop gang reduction(+:total) copyout(rows)
  EACH(i) {
    long row = i;
#pragma acc loop worker reduction(+:row)
    for (int j = 0; j < 5; j++)
#pragma acc loop vector reduction(+:row)
      for (int k = 0; k < 40; k++)
        row += k;
    total += rows[i] = row;
  }
  EXPECT_EACH(i, rows[i] == i + 3900);
  EXPECT(total == 1 + 4950 + 3900 * N);
}

static void aggregates(int n) {
  int bins[4] = {1, 1, 1, 1};
  double *heap = calloc(n, sizeof *heap);
  struct {
    char count;
    double moments[2];
  } summary = {0, {1, 0}};
#pragma acc parallel loop reduction(+:bins, summary) reduction(max:heap[1:n - 1])
  EACH(i) {
    bins[i % 4]++, summary.count++, summary.moments[i % 2] += i;
    heap[1 + i % (n - 1)] = MAX(heap[1 + i % (n - 1)], i);
  }
  EXPECT(bins[0] == 26 && bins[3] == 26 && heap[0] == 0 && heap[1] == 90 && heap[10] == 99);
  EXPECT(summary.count == N && summary.moments[0] == 2451 && summary.moments[1] == 2500);
#pragma acc kernels loop reduction(+:bins[2])
  EACH(i) bins[2] += i;
  EXPECT(bins[1] == 26 && bins[2] == 4976);
  free(heap);
}

int main(void) {
  types();
  levels();
  aggregates(11);
  puts("ok");
}
