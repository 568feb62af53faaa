// One pass for each intrinsic. A block reduces a column, and the host combines the columns.

#include <cub/block/block_reduce.cuh>

#include "common/cuda.hpp"
#include "common/fortran_noise.hpp"
#include "common/timing.hpp"

constexpr int lanes = 256;

struct Peak {
  double value;
  int row;
};

__global__ void changes(int n, const double *old, const double *now, double *result) {
  double most = 0;
  for (int i = threadIdx.x; i < n; i += lanes)
    most = fmax(most, fabs(now[blockIdx.x * n + i] - old[blockIdx.x * n + i]));
  most =
      cub::BlockReduce<double, lanes>().Reduce(most, [](double a, double b) { return fmax(a, b); });
  if (threadIdx.x == 0)
    result[blockIdx.x] = most;
}

__global__ void peaks(int n, const double *now, Peak *result) {
  Peak best = {-1, 0};
  for (int i = threadIdx.x; i < n; i += lanes)
    if (now[blockIdx.x * n + i] > best.value)
      best = {now[blockIdx.x * n + i], i};
  best = cub::BlockReduce<Peak, lanes>().Reduce(best, [](Peak a, Peak b) {
    return b.value > a.value || (b.value == a.value && b.row < a.row) ? b : a;
  });
  if (threadIdx.x == 0)
    result[blockIdx.x] = best;
}

__global__ void overlaps(int n, const double *old, const double *now, double *result) {
  double sum = 0;
  for (int i = threadIdx.x; i < n; i += lanes)
    sum += old[blockIdx.x * n + i] * now[blockIdx.x * n + i];
  sum = cub::BlockReduce<double, lanes>().Sum(sum);
  if (threadIdx.x == 0)
    result[blockIdx.x] = sum;
}

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 100, 2000, 3000);
  std::vector<double> old(n * n), now(n * n), overlap(n), change(n);
  std::vector<Peak> peak(n);
  for (int i = 0; i < n * n; ++i) {
    old[i] = noise(i + 1, 1);
    now[i] = noise(i + 1, 2);
  }
  now[(n / 2 - 1) * n + n / 3 - 1] = 1.5;
  double *d_old = upload(old), *d_now = upload(now);
  double *d_change = device_array<double>(n), *d_overlap = device_array<double>(n);
  Peak *d_peak = device_array<Peak>(n);
  double checksum = 0;
  const double ms = median_ms([&] {
    changes<<<n, lanes>>>(n, d_old, d_now, d_change);
    peaks<<<n, lanes>>>(n, d_now, d_peak);
    overlaps<<<n, lanes>>>(n, d_old, d_now, d_overlap);
    download(change, d_change);
    download(peak, d_peak);
    const auto top = std::max_element(peak.begin(), peak.end(),
                                      [](Peak a, Peak b) { return a.value < b.value; });
    checksum = 1000 * *std::max_element(change.begin(), change.end()) + top->row + 1 +
               2 * (top - peak.begin() + 1);
  });
  download(overlap, d_overlap);
  for (double value : overlap)
    checksum += value;
  std::printf("extremes %.4f ms checksum %.10e\n", ms, checksum);
}
