// A block sums a row of cells, and adds its two totals to the result.

#include <cub/block/block_reduce.cuh>

#include "common/cuda.hpp"
#include "common/fortran_noise.hpp"
#include "common/timing.hpp"

constexpr int lanes = 256;

__global__ void totals(int n, const double *__restrict__ height, const double *__restrict__ area,
                       double *result) {
  double water = 0, roughness = 0;
  for (int i = threadIdx.x; i < n; i += lanes) {
    const double *h = height + blockIdx.x * (n + 1) + i, a = area[blockIdx.x * n + i];
    water += a * h[0];
    roughness += a * (h[0] * h[0] + h[1] * h[1] + h[n + 1] * h[n + 1] + h[n + 2] * h[n + 2]);
  }
  water = cub::BlockReduce<double, lanes>().Sum(water);
  __syncthreads();
  roughness = cub::BlockReduce<double, lanes>().Sum(roughness);
  if (threadIdx.x == 0) {
    atomicAdd(&result[0], water);
    atomicAdd(&result[1], roughness);
  }
}

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 100, 3000, 6000);
  std::vector<double> height((n + 1) * (n + 1)), area(n * n), result(2);
  for (size_t i = 0; i < height.size(); ++i)
    height[i] = noise(i + 1, 1);
  for (size_t i = 0; i < area.size(); ++i)
    area[i] = 1 + noise(i + 1, 2);
  double *d_height = upload(height), *d_area = upload(area), *d_result = device_array<double>(2);
  const double ms = median_ms([&] {
    CHECK(cudaMemsetAsync(d_result, 0, 2 * sizeof(double)));
    totals<<<n, lanes>>>(n, d_height, d_area, d_result);
    download(result, d_result);
  });
  std::printf("corners %.4f ms checksum %.10e\n", ms, result[0] + 2 * result[1]);
}
