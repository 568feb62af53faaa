// The textbook product: square tiles in shared memory, one result for each thread.

#include "common/cuda.hpp"
#include "common/noise.h"
#include "common/timing.hpp"

constexpr int side = 32;

__global__ void product(int n, const double *__restrict__ a, const double *__restrict__ b,
                        double *__restrict__ c) {
  __shared__ double left[side][side], right[side][side];
  const int x = threadIdx.x, y = threadIdx.y, i = blockIdx.y * side + y, j = blockIdx.x * side + x;
  double sum = 0;
  for (int first = 0; first < n; first += side) {
    left[y][x] = i < n && first + x < n ? a[i * n + first + x] : 0;
    right[y][x] = j < n && first + y < n ? b[(first + y) * n + j] : 0;
    __syncthreads();
    for (int k = 0; k < side; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (i < n && j < n)
    c[i * n + j] = sum;
}

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 100, 500, 2560), tiles = ceil_div(n, side);
  std::vector<double> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; ++i) {
    a[i] = noise(i, 1);
    b[i] = noise(i, 2);
  }
  double *d_a = upload(a), *d_b = upload(b), *d_c = device_array<double>(n * n);
  const double ms = median_ms([&] {
    product<<<dim3(tiles, tiles), dim3(side, side)>>>(n, d_a, d_b, d_c);
    finish();
  });
  download(c, d_c);
  double checksum = 0;
  for (int i = 0; i < n * n; ++i)
    checksum += (1 + i % 7) * c[i];
  std::printf("product %.4f ms checksum %.10e\n", ms, checksum);
}
