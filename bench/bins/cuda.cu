// Each block counts in shared memory and then adds its counts to the totals.

#include "common/cuda.hpp"
#include "common/noise.h"
#include "common/timing.hpp"

__global__ void count(int n, int bins, const float *__restrict__ values, int *counts) {
  extern __shared__ int own[];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
    own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[int(double(values[i]) * bins)], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
    atomicAdd(&counts[bin], own[bin]);
}

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 100000, 20000000, 100000000);
  const int bins = pick_size(argc, argv, 50, 200, 200);
  std::vector<float> values(n);
  std::vector<int> counts(bins);
  for (int i = 0; i < n; ++i)
    values[i] = noise(i, 1);
  float *d_values = upload(values);
  int *d_counts = upload(counts);
  const double ms = median_ms([&] {
    count<<<2048, 256, bins * sizeof(int)>>>(n, bins, d_values, d_counts);
    finish();
  });
  download(counts, d_counts);
  double checksum = 0;
  for (int bin = 0; bin < bins; ++bin)
    checksum += (1.0 + bin % 7) * counts[bin];
  std::printf("bins %.4f ms checksum %.10e\n", ms, checksum);
}
