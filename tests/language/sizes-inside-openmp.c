// OpenMP describes a variable-length array as a reference to its first element.
// RUN: %{check} accord-cc -O2 -fopenmp %s
#include "Inputs/expect.h"

static void arrays(int n, int m) {
  int line[n], table[n][m], rows[n][3], bits[m];
  EACH(i) line[i] = table[i][m - 1] = rows[i][2] = -1;
  for (int j = 0; j < m; j++)
    bits[j] = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma acc parallel loop
    EACH(i) line[7 * i % N] = table[7 * i % N][m - 1] = rows[7 * i % N][2] = 7 * i % N;
#pragma acc parallel loop reduction(| : bits[0 : m])
    EACH(i) bits[i % m] |= 1 << i % m;
#pragma acc kernels loop reduction(min : line[2]) copy(line[2])
    EACH(i) line[2] = -i < line[2] ? -i : line[2];
  }
  EXPECT_EACH(i, line[i] == (i == 2 ? 1 - N : i) && table[i][m - 1] == i && rows[i][2] == i);
  EXPECT(bits[0] == 1 && bits[m - 1] == 1 << (m - 1));
}

// The private copy is set one half at a time.
static void halves(_Complex double z) {
  double out[N];
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma acc kernels loop gang worker private(z) independent copyout(out)
  EACH(i) {
    z = __builtin_complex((double)i, 1.0);
#pragma acc loop vector reduction(+ : z) independent
    EACH(j) z += 1;
    out[i] = __real__ z + __imag__ z;
  }
  EXPECT_EACH(i, out[i] == i + N + 1);
}

// A task's copy is less aligned than the array that it is made from.
static void copy_of_task(void) {
  char before = 1;
  double values[9] = {0};
#pragma omp task firstprivate(before, values)
  {
#pragma acc serial
    values[0] += before;
    EXPECT(values[0] == 1);
  }
#pragma omp taskwait
}

int main(int argc, char **argv) {
  arrays(N * argc, 5 * argc);
  halves(0);
  copy_of_task();
  puts("ok");
}
