// Variables that reach a construct through OpenMP's regions and tasks.
// RUN: %{check} accord-c++ -fopenmp %s
#include "Inputs/expect.h"

static void by_reference(int (&shared)[N], int (&own)[N]) {
#pragma omp task shared(shared) firstprivate(own)
  {
#pragma acc parallel loop
    EACH(i) shared[i] = ++own[i];
  }
#pragma omp taskwait
}

// Clang claims the alignment of a pointer for what the reference refers to.
static void odd_element(float &element) {
#pragma omp task shared(element)
  {
#pragma acc serial copy(element)
    element += 1;
  }
#pragma omp taskwait
}

// Clang reads the global itself, and writes through the reference.
static void reference_to_global() {
  static int global = 1;
  int &name = global, seen[2];
#pragma omp parallel num_threads(1)
  {
#pragma acc serial copyout(seen[0 : 1])
    {
      name = 5;
      seen[0] = name;
    }
#pragma omp task
#pragma acc serial copyout(seen[1 : 1])
    {
      name = 6;
      seen[1] = name;
    }
  }
  EXPECT(seen[0] == 5 && seen[1] == 6);
}

struct Store {
  int unused, cells[N];
  void fill() {
#pragma omp task
    {
#pragma acc parallel loop copyout(cells)
      EACH(i) cells[i] = i;
    }
#pragma omp taskwait
  }
};

int main(int argc, char **) {
  int count = N * argc, table[4][N], *cells = (int *)calloc(4 * count, sizeof(int)), totals[4];
  double scale = 2;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int part = 0; part < 4; part++) {
    int own[N], total = 0;
    EACH(i) own[i] = part;
#pragma omp task firstprivate(part, own, total) shared(cells, table, totals)
    {
#pragma acc parallel loop copyout(cells[part * count : count], table[part : 1]) reduction(+ : total)
      for (int i = 0; i < count; i++) {
        cells[part * count + i] = table[part][i] = scale * own[i];
        total += part;
      }
      totals[part] = total;
    }
  }
  for (int part = 0; part < 4; part++) {
    EXPECT_EACH(i, cells[part * N + i] == 2 * part && table[part][i] == 2 * part);
    EXPECT(totals[part] == part * N);
  }
#pragma omp parallel for num_threads(2)
  for (int part = 0; part < 4; part++) {
#pragma acc kernels copy(cells[part * count : count])
    for (int i = 0; i < count; i++)
      cells[part * count + i] += scale;
  }
  EXPECT(cells[0] == 2 && cells[4 * N - 1] == 8);
  by_reference(table[0], table[1]);
  EXPECT_EACH(i, table[0][i] == 3 && table[1][i] == 2);
  Store store;
  store.fill();
  EXPECT_EACH(i, store.cells[i] == i);
  free(cells);
  reference_to_global();
  alignas(8) float pair[2] = {};
  odd_element(pair[1]);
  EXPECT(pair[1] == 1);
  puts("ok");
}
