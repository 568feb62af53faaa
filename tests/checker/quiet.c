// Correct programs that a careless checker would report.
// RUN: clang -O1 -c %S/Inputs/unchecked_host.c -o %t.host.o
// RUN: accord-cc -acc=sim -c %S/Inputs/unchecked_device.c -o %t.device.o
// RUN: %{expect} %s %t.host.o %t.device.o -lm
#include <assert.h>
#include <math.h>
#include <openacc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 512, THREADS = 4 };

void fill_on_host(double *a, int n, double value);
void fill_on_device(double *a, int n, double value);
#pragma acc routine seq
void set_element(double *element, double value);

typedef struct Particle {
  char kind;
  double mass;
  unsigned is_fixed : 1, is_new : 1;
  int spare;
} Particle;

static void padding_and_unused_bytes(void) {
  Particle made[N], copies[N];
  double inner[N], whole[N];
#pragma acc data create(made, inner) copyout(copies, whole)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
      made[i].kind = 'a';
      made[i].mass = i;
      made[i].is_fixed = 1;
      if (i > 0)
        inner[i] = i;
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
      Particle particle = made[i];
      particle.mass += particle.is_fixed;
      copies[i] = particle;
      whole[i] = inner[i];
    }
  }
  Particle last = copies[N - 1];
  assert(last.mass == N && last.kind == 'a' && whole[1] == 1);
}

static double total_on_device(const double *a) {
  double total = 0;
#pragma acc parallel loop present(a[0:N]) reduction(+:total)
  for (int i = 0; i < N; i++)
    total += a[i];
  return total;
}

static void unchecked_writes(void) {
  static double a[N];
#pragma acc data create(a)
  {
    fill_on_device(a, N, 1);
    assert(total_on_device(a) == N);
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] = 2;
    fill_on_host(a, N, 3);
    assert(a[7] == 3);
#pragma acc update device(a)
    fill_on_device(a, N, 4);
    assert(total_on_device(a) == 4 * N);
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
      double pair[2];
      set_element(&pair[i % 2], 5);
      set_element(&a[i], pair[i % 2]);
    }
#pragma acc update self(a)
    assert(a[7] == 5);
  }
}

static void same_values_and_fresh_starts(void) {
  double *a = calloc(N, sizeof *a);
  int count = 0;
#pragma acc data copyin(a[0:N], count)
  for (int trial = 0; trial < 2; trial++) {
    count = 0;
#pragma acc update device(a[0:N], count)
#pragma acc parallel loop reduction(+:count)
    for (int i = 0; i < N; i++)
      count += (int)(a[i] += 1);
#pragma acc update self(count)
    assert(count == N && total_on_device(a) == N);
  }
  free(a);
  a = calloc(N, sizeof *a);
  assert(a[3] == 0);
#pragma acc parallel loop copyout(zero: a[0:N])
  for (int i = 1; i < N; i++)
    a[i] += 1;
  assert(a[0] == 0 && a[1] == 1);
  free(a);
}

static void independent_after_all(void) {
  static char letters[N];
  static float grid[16][32], a[N], b[N];
  float row[32], held = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    letters[i] = (char)(i % 2);
    if (i % 3)
      held = sqrtf((float)i);
    a[i] = 1;
    if (i % 3)
      a[i] = held;
  }
#pragma acc parallel loop gang private(row)
  for (int i = 0; i < 16; i++) {
#pragma acc loop vector
    for (int j = 0; j < 32; j++)
      row[j] = (float)(i + j);
#pragma acc loop vector
    for (int j = 0; j < 32; j++)
      grid[i][j] = row[31 - j] + 1;
  }
#pragma acc parallel
  {
#pragma acc loop gang(static: 1)
    for (int i = 0; i < N; i++)
      a[i] = letters[i];
#pragma acc loop gang(static: 1)
    for (int i = 0; i < N; i++)
      b[i] = 2 * a[i];
  }
#pragma acc kernels
  for (int i = 1; i < N; i++)
    b[i] += b[i - 1];
  assert(b[N - 1] == N && grid[1][0] == 33);
}

static void own_device_memory(void) {
  static double a[2 * N], back[N];
  double *pool = acc_malloc(sizeof a);
  acc_map_data(a, pool, N * sizeof *a);
  acc_map_data(a + N, pool + N, N * sizeof *a);
  fill_on_host(back, N, 6);
  acc_memcpy_to_device(pool + N, back, sizeof back);
  assert(total_on_device(a + N) == 6 * N);
  acc_memcpy_device(pool, pool + N, sizeof back);
  acc_update_self(a, sizeof back);
  assert(a[0] == 6);
  acc_unmap_data(a);
  acc_unmap_data(a + N);
  acc_free(pool);
}

static void reduced_section(void) {
  double *peaks = calloc(8, sizeof *peaks);
#pragma acc parallel loop reduction(max:peaks[1:7])
  for (int i = 0; i < N; i++)
    peaks[1 + i % 7] = fmax(peaks[1 + i % 7], i);
  assert(peaks[0] == 0 && peaks[1] == N - 1);
  free(peaks);
}

static double shared_input[N], outputs[THREADS][N];

static void *work(void *output) {
  double *own = output;
  int queue = (int)(own - outputs[0]) / N;
  for (int round = 0; round < 50; round++) {
#pragma acc parallel loop copyin(shared_input) copy(own[0:N]) async(queue)
    for (int i = 0; i < N; i++)
      own[i] += shared_input[i];
#pragma acc wait(queue)
    for (int i = 0; i < N; i++)
      own[i] += 1;
  }
  return NULL;
}

static void threads(void) {
  pthread_t threads[THREADS];
  fill_on_host(shared_input, N, 1);
#pragma acc data copyin(shared_input)
  {
    for (int i = 0; i < THREADS; i++)
      pthread_create(&threads[i], NULL, work, outputs[i]);
    for (int i = 0; i < THREADS; i++)
      pthread_join(threads[i], NULL);
  }
  assert(outputs[THREADS - 1][N - 1] == 100);
}

int main(void) {
  padding_and_unused_bytes();
  unchecked_writes();
  same_values_and_fresh_starts();
  independent_after_all();
  own_device_memory();
  reduced_section();
  threads();
}
