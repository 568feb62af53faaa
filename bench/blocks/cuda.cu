// One block of threads for each block of columns, one thread for each column.

#include "common/cuda.hpp"
#include "common/fortran_noise.hpp"
#include "common/timing.hpp"

__global__ void rain_out(int levels, const double *__restrict__ t, const double *__restrict__ q,
                         double *__restrict__ rain) {
  double falling = 0;
  for (int level = 0; level < levels; ++level) {
    const size_t at = (size_t(blockIdx.x) * levels + level) * blockDim.x + threadIdx.x;
    const double warmth = t[at] - 260;
    const double excess = q[at] - (0.004 + warmth * (0.0002 + 0.000004 * warmth));
    rain[at] = falling = fmax(0.0, 0.9 * falling + 0.5 * excess);
  }
}

int main(int argc, char **argv) {
  const int width = 128, levels = 96, n = pick_size(argc, argv, 8, 1500, 4000);
  std::vector<double> t(size_t(width) * levels * n), q(t.size()), rain(t.size());
  for (size_t i = 0; i < t.size(); ++i) {
    t[i] = 260 + 30 * noise(i + 1, 1);
    q[i] = 0.02 * noise(i + 1, 2);
  }
  double *d_t = upload(t), *d_q = upload(q), *d_rain = device_array<double>(t.size());
  const double ms = median_ms([&] {
    rain_out<<<n, width>>>(levels, d_t, d_q, d_rain);
    finish();
  });
  download(rain, d_rain);
  double checksum = 0;
  for (double value : rain)
    checksum += value;
  std::printf("blocks %.4f ms checksum %.10e\n", ms, checksum);
}
