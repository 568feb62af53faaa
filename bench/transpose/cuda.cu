// Each block turns a tile over in shared memory.

#include "common/cuda.hpp"
#include "common/noise.h"
#include "common/timing.hpp"

constexpr int side = 32, rows_at_once = 8;

__global__ void transpose(int n, const float *__restrict__ in, float *__restrict__ out) {
  __shared__ float tile[side][side + 1];
  const int across = blockIdx.x * side, down = blockIdx.y * side, lane = threadIdx.x;
  for (int row = threadIdx.y; row < side; row += rows_at_once)
    if (down + row < n && across + lane < n)
      tile[row][lane] = in[(down + row) * n + across + lane];
  __syncthreads();
  for (int row = threadIdx.y; row < side; row += rows_at_once)
    if (across + row < n && down + lane < n)
      out[(across + row) * n + down + lane] = tile[lane][row];
}

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 300, 5000, 12000), tiles = ceil_div(n, side);
  std::vector<float> in(size_t(n) * n), out(in.size());
  for (size_t i = 0; i < in.size(); ++i)
    in[i] = noise(i, 1);
  float *d_in = upload(in), *d_out = device_array<float>(in.size());
  const double ms = median_ms([&] {
    transpose<<<dim3(tiles, tiles), dim3(side, rows_at_once)>>>(n, d_in, d_out);
    finish();
  });
  download(out, d_out);
  double checksum = 0;
  for (size_t i = 0; i < out.size(); ++i)
    checksum += (1 + i % 7) * double(out[i]);
  std::printf("transpose %.4f ms checksum %.10e\n", ms, checksum);
}
