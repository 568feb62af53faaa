// Reductions keep the signedness, the width and the real format of their types.
// RUN: %{check} accord-c++ %s -rtlib=compiler-rt
#include "Inputs/expect.h"

#include <complex>

enum Small : unsigned char { LOW = 1, HIGH = 200 };
enum class Wide : unsigned { LOW = 1, HIGH = 0x90000000 };
enum Signed : short { BELOW = -300, ABOVE = 5 };

template <class T> static void extremes(T low, T high) {
  T values[N], most = low, least = high, mosts[2] = {low, low};
  EACH(i) values[i] = i == 40 ? high : low;
#pragma acc parallel loop reduction(max : most, mosts) reduction(min : least)
  EACH(i) {
    most = values[i] > most ? values[i] : most;
    least = values[i] < least ? values[i] : least;
    mosts[i % 2] = values[i] > mosts[i % 2] ? values[i] : mosts[i % 2];
  }
  EXPECT(most == high && least == low && mosts[0] == high && mosts[1] == low);
}

// Gangs combine arrays of bytes and of shorts side by side in one word.
template <class T> static void narrow() {
  T sums[3] = {}, parities[3] = {}, masks[3] = {T(~0), T(~0), T(~0)}, products[3] = {1, 1, 1};
  T want[4][3] = {{}, {}, {T(~0), T(~0), T(~0)}, {1, 1, 1}};
  auto step = [](int i, T *sum, T *parity, T *mask, T *product) {
    sum[i % 3] += T(i), parity[i % 3] ^= T(i * 7), mask[i % 3] &= T(~(1 << i % 3));
    product[i % 3] = T(unsigned(product[i % 3]) * (2 * i + 1));
  };
  for (int i = 0; i < 3000; i++)
    step(i, want[0], want[1], want[2], want[3]);
#pragma acc parallel loop num_gangs(9) reduction(+ : sums) reduction(^ : parities) reduction(& : masks) reduction(* : products)
  for (int i = 0; i < 3000; i++)
    step(i, sums, parities, masks, products);
  for (int k = 0; k < 3; k++)
    EXPECT(sums[k] == want[0][k] && parities[k] == want[1][k] && masks[k] == want[2][k] &&
           products[k] == want[3][k]);
}

template <class T> static void sum(T step, T expected) {
  T total = step, totals[2] = {step, step};
#pragma acc parallel loop reduction(+ : total, totals)
  EACH(i) total += step, totals[1] += step;
  EXPECT(total == expected && totals[0] == step && totals[1] == expected);
}

int main() {
  extremes<char16_t>(u'a', 0xFF21);
  extremes<char32_t>(U'a', 0x80000001);
  extremes<wchar_t>(-5, 7);
  extremes<char>(-5, 7);
  extremes<bool>(false, true);
  extremes(LOW, HIGH);
  extremes(Wide::LOW, Wide::HIGH);
  extremes(BELOW, ABOVE);
  extremes<_BitInt(17)>(-60000, -7);
  extremes<unsigned _BitInt(70)>(3, (unsigned _BitInt(70))1 << 69);
  extremes<unsigned __int128>(3, (unsigned __int128)1 << 127);
  extremes<_Float16>(-3, -1);
  extremes<__bf16>(-3, -1);
  narrow<unsigned char>();
  narrow<short>();
  sum<_Float16>(2, 202);
  sum<__bf16>(2, 202);
  sum<_BitInt(7)>(1, -27);
  sum<std::complex<int>>({-1, 2}, {-101, 202});
  sum<std::complex<float>>({-1, 2}, {-101, 202});
  sum<__complex__ int>(-1, -101);
  puts("ok");
}
