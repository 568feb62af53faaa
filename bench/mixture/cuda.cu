// The number of species is a template parameter, so the work arrays stay in registers.

#include "common/cuda.hpp"
#include "common/fortran_noise.hpp"
#include "common/timing.hpp"

template <int species> struct Gases {
  const double *mass[species];
  double *flux[species];
  double heat_capacity[species];
};

template <int species> __global__ void face_fluxes(int n, Gases<species> gases) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (i > n)
    return;
  double left[species], right[species], left_capacity = 0, right_capacity = 0;
  for (int s = 0; s < species; ++s) {
    const double *mass = gases.mass[s];
    left[s] = mass[i] + 0.25 * (mass[i + 1] - mass[i - 1]);
    right[s] = mass[i + 1] - 0.25 * (mass[i + 2] - mass[i]);
    left_capacity += left[s] * gases.heat_capacity[s];
    right_capacity += right[s] * gases.heat_capacity[s];
  }
  const double speed = fmax(left_capacity, right_capacity);
  for (int s = 0; s < species; ++s)
    gases.flux[s][i - 1] = 0.5 * (left[s] + right[s]) - 0.05 * speed * (right[s] - left[s]);
}

template <int species> static void run(int n) {
  Gases<species> gases;
  std::vector<double> mass(n + 3), flux(n);
  for (int s = 0; s < species; ++s) {
    for (int i = 0; i < n + 3; ++i)
      mass[i] = 0.5 + noise(i, s + 1);
    gases.mass[s] = upload(mass);
    gases.flux[s] = device_array<double>(n);
    gases.heat_capacity[s] = 1 + 0.25 * (s + 1);
  }
  const double ms = median_ms([&] {
    face_fluxes<<<ceil_div(n, 256), 256>>>(n, gases);
    finish();
  });
  double checksum = 0;
  for (int s = 0; s < species; ++s) {
    download(flux, gases.flux[s]);
    double total = 0;
    for (double value : flux)
      total += value;
    checksum += (s + 1) * total;
  }
  std::printf("mixture %.4f ms checksum %.10e\n", ms, checksum);
}

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 5000, 4000000, 16000000);
  pick_size(argc, argv, 3, 5, 5) == 3 ? run<3>(n) : run<5>(n);
}
