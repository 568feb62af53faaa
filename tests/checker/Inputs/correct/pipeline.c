// Streams blocks through two queues, and bins the results.
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256, BLOCKS = 4, N = BLOCK * BLOCKS, BINS = 16 };

int main(void) {
  int *input = malloc(N * sizeof *input), *output = calloc(N, sizeof *output);
  int bins[BINS] = {0}, chosen[N], count = 0;
  long total = 0;
#pragma acc enter data create(input[0:N], output[0:N])
  for (int block = 0; block < BLOCKS; block++) {
    int first = block * BLOCK, queue = block % 2;
    for (int i = first; i < first + BLOCK; i++)
      input[i] = i * 37 % 101;
#pragma acc update device(input[first:BLOCK]) async(queue)
#pragma acc parallel loop present(input[0:N], output[0:N]) async(queue)
    for (int i = first; i < first + BLOCK; i++)
      output[i] = input[i] * input[i] + 1;
#pragma acc update self(output[first:BLOCK]) async(queue)
  }
#pragma acc parallel loop present(output[0:N]) copy(bins) wait(0, 1) async(2)
  for (int i = 0; i < N; i++) {
#pragma acc atomic update
    bins[output[i] % BINS]++;
  }
#pragma acc wait(2)
#pragma acc parallel loop copy(count) copyout(chosen) reduction(+:total)
  for (int i = 0; i < N; i++) {
    total += output[i];
    if (input[i] > 50) {
      int slot;
#pragma acc atomic capture
      slot = count++;
      chosen[slot] = i;
    }
  }
#pragma acc exit data delete(input[0:N], output[0:N])
  for (int i = 0; i < count; i++)
    total += chosen[i] + output[chosen[i]];
  printf("%ld %d %d\n", total, count, bins[2]);
  free(input);
  free(output);
}
