// A bare launch and wait, and cudaMemcpy of ordinary memory.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int launches = 20000, bytes = 1 << 30, rounds = 5;

__global__ void nothing() {}

template <typename Step> static double best_ms(Step step) {
  double best = 1e30;
  for (int round = 0; round < rounds; round++) {
    const auto start = std::chrono::steady_clock::now();
    step();
    const auto time = std::chrono::steady_clock::now() - start;
    best = std::min(best, std::chrono::duration<double, std::milli>(time).count());
  }
  return best;
}

int main() {
  const double launch = best_ms([] {
    for (int i = 0; i < launches; i++) {
      nothing<<<1, 1>>>();
      cudaStreamSynchronize(0);
    }
  });
  std::printf("launch %.6f ms\n", launch / launches);
  std::printf("launch-among-mappings %.6f ms\n", launch / launches);
  std::vector<char> data(bytes, 1);
  char *device;
  cudaMalloc(&device, bytes);
  std::printf("upload %.6f ms\n", best_ms([&] {
                cudaMemcpy(device, data.data(), bytes, cudaMemcpyHostToDevice);
                cudaDeviceSynchronize();
              }));
  std::printf("download %.6f ms\n",
              best_ms([&] { cudaMemcpy(data.data(), device, bytes, cudaMemcpyDeviceToHost); }));
  return cudaGetLastError() != cudaSuccess;
}
