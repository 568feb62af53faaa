// One kernel for each stage, on one stream, with one wait for each 200 ticks.

#include "common/cuda.hpp"
#include "common/fortran_noise.hpp"
#include "common/timing.hpp"

__global__ void wrap(int n, double *a) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x + 1, row = n + 2;
  if (i > n)
    return;
  a[i * row] = a[i * row + n];
  a[i * row + n + 1] = a[i * row + 1];
  a[i] = a[n * row + i];
  a[(n + 1) * row + i] = a[row + i];
}

__global__ void accelerate(int n, const double *__restrict__ height, double *__restrict__ speed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y, row = n + 2;
  const double *h = height + (j + 1) * row + i + 1;
  if (i < n)
    speed[j * n + i] += 0.1 * (h[-1] + h[1] + h[-row] + h[row] - 4 * h[0]);
}

__global__ void move(int n, double *__restrict__ height, double *__restrict__ speed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y;
  if (i < n)
    height[(j + 1) * (n + 2) + i + 1] += speed[j * n + i] *= 0.999;
}

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 16, 256, 256), row = n + 2;
  std::vector<double> height(row * row), speed(n * n);
  for (int j = 1; j <= n; ++j)
    for (int i = 1; i <= n; ++i)
      height[j * row + i] = noise(i + n * j, 1);
  double *d_height = upload(height), *d_speed = upload(speed);
  const dim3 grid(ceil_div(n, 256), n);
  const double ms = median_ms([&] {
    for (int tick = 0; tick < 200; ++tick) {
      wrap<<<grid.x, 256>>>(n, d_height);
      accelerate<<<grid, 256>>>(n, d_height, d_speed);
      move<<<grid, 256>>>(n, d_height, d_speed);
    }
    finish();
  });
  download(height, d_height);
  double checksum = 0;
  for (int j = 1; j <= n; ++j)
    for (int i = 1; i <= n; ++i)
      checksum += height[j * row + i] * height[j * row + i];
  std::printf("steps %.4f ms checksum %.10e\n", ms, checksum);
}
