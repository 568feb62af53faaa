// Kernels of one host thread, and then of several, update the same memory. The first of them may do
// without atomics, or try their gangs on one thread.
// RUN: accord-cc -O2 -acc=multicore,host %s -o %t -lpthread
// RUN: env ACC_DEVICE_TYPE=host %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=2 %t | FileCheck %s
// CHECK-NOT: changed
// CHECK: {{^ok$}}
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 3, LAUNCHES = 20, BINS = 40000, ROUNDS = 5 };
static int counts[BINS], taken;

// Gives a sum whose bits show how the iterations were shared out.
static float count(void) {
  float sum = 0;
#pragma acc parallel loop
  for (int i = 0; i < BINS * ROUNDS; i++) {
#pragma acc atomic update
    counts[i % BINS]++;
  }
#pragma acc parallel loop copy(taken) reduction(+ : sum)
  for (int i = 0; i < BINS; i++) {
    int place;
#pragma acc atomic capture
    place = taken++;
    sum += place < 0 ? 0 : 1.0f / (i + 1);
  }
  return sum;
}

static void *count_often(void *nothing) {
  float first = count();
  for (int launch = 1; launch < LAUNCHES; launch++)
    if (count() != first)
      puts("a reduction has changed");
  return nothing;
}

int main(void) {
  pthread_t threads[THREADS];
  count_often(NULL);
  for (int i = 1; i < THREADS; i++)
    pthread_create(&threads[i], NULL, count_often, NULL);
  count_often(NULL);
  for (int i = 1; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  int launches = (THREADS + 1) * LAUNCHES, wrong = taken != launches * BINS;
  for (int bin = 0; bin < BINS; bin++)
    wrong += counts[bin] != launches * ROUNDS;
  puts(wrong ? "updates were lost" : "ok");
}
