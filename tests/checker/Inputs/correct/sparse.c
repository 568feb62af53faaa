// Applies a sparse matrix, held in a structure, to a vector that the host rescales between steps.
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 300, WIDTH = 5, ENTRIES = ROWS * WIDTH };

typedef struct Matrix {
  int *columns;
  long *values;
} Matrix;

long modulus;
#pragma acc declare create(modulus)

#pragma acc routine seq
static long reduced(long value) {
  return value % (modulus | 1);
}

static long apply(const Matrix *m, const long *x, long *y) {
  long largest = 0, terms[WIDTH];
#pragma acc parallel loop gang present(m[0:1], x[0:ROWS], y[0:ROWS]) private(terms) reduction(max:largest)
  for (int row = 0; row < ROWS; row++) {
    long sum = 0;
#pragma acc loop vector
    for (int k = 0; k < WIDTH; k++)
      terms[k] = m->values[row * WIDTH + k] * x[m->columns[row * WIDTH + k]];
#pragma acc loop seq
    for (int k = 1; k < WIDTH; k++)
      terms[k] += terms[k - 1];
#pragma acc loop vector reduction(+:sum)
    for (int k = 0; k < WIDTH; k++)
      sum += terms[k];
    y[row] = reduced(sum);
    largest = y[row] > largest ? y[row] : largest;
  }
  return largest;
}

int main(void) {
  Matrix m = {malloc(ENTRIES * sizeof(int)), malloc(ENTRIES * sizeof(long))};
  long *x = malloc(ROWS * sizeof *x), *y = calloc(ROWS, sizeof *y), checksum = 0;
  for (int i = 0; i < ENTRIES; i++) {
    m.columns[i] = i * 13 % ROWS;
    m.values[i] = 1 + i % 7;
    x[i % ROWS] = i;
  }
  modulus = 1009;
#pragma acc update device(modulus)
#pragma acc enter data copyin(m)
#pragma acc enter data copyin(m.columns[0:ENTRIES]) copyin(m.values[0:ENTRIES])
#pragma acc data copyin(x[0:ROWS]) copyout(y[0:ROWS])
  for (int step = 0; step < 3; step++) {
    checksum += apply(&m, x, y);
#pragma acc update self(y[0:ROWS / 2])
    for (int i = 0; i < ROWS / 2; i++)
      x[i] = y[i] + step;
#pragma acc update device(x[0:ROWS / 2])
  }
#pragma acc exit data delete(m.columns[0:ENTRIES], m.values[0:ENTRIES])
#pragma acc exit data delete(m)
  for (int i = 0; i < ROWS; i++)
    checksum += i * y[i];
  printf("%ld\n", checksum);
}
