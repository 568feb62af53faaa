// IEEE 754 arithmetic on reals of 128 bits, in software. It rounds to nearest and keeps no flags.
#include "abi/quad.h"

#include <stdbool.h>
#include <sys/param.h>

typedef unsigned __int128 Wide;

typedef struct Format {
  int fraction_bits, exponent_bits;
} Format;

static const Format QUAD = {112, 15};

// A finite number is significand * 2^exponent. Unless it is 0, the significand's top bit is set.
typedef struct Real {
  Wide significand;
  int exponent;
  bool is_negative, is_infinite, is_nan;
} Real;

enum { WIDE_BITS = 128, WORD_BITS = 64, GUARDED_BITS = 118 }; // enough to round a quad from

static Wide wide_of(Quad bits) {
  return (Wide)bits[1] << WORD_BITS | bits[0];
}

static Quad bits_of(Wide number) {
  return (Quad){(uint64_t)number, (uint64_t)(number >> WORD_BITS)};
}

static Wide ones(int count) {
  return count < WIDE_BITS ? ((Wide)1 << count) - 1 : ~(Wide)0;
}

static int bias_of(Format format) {
  return (1 << (format.exponent_bits - 1)) - 1;
}

// The lowest bit of the result stands for all that are lost.
static Wide shift_down(Wide number, int count) {
  return (count < WIDE_BITS ? number >> count : 0) | ((number & ones(count)) != 0);
}

static Real finite(bool is_negative, Wide significand, int exponent) {
  int zeroes = __builtin_clzg(significand, 0);
  return (Real){significand << zeroes, exponent - zeroes, is_negative, false, false};
}

static bool is_zero(Real real) {
  return !real.significand && !real.is_infinite && !real.is_nan;
}

static Real unpack(Quad bits, Format format) {
  Wide number = wide_of(bits), fraction = number & ones(format.fraction_bits);
  int biased = (int)(number >> format.fraction_bits & ones(format.exponent_bits));
  bool is_negative = number >> (format.fraction_bits + format.exponent_bits);
  if (biased == 2 * bias_of(format) + 1)
    return (Real){.is_negative = is_negative, .is_infinite = !fraction, .is_nan = fraction};
  return finite(is_negative, fraction | (Wide)(biased != 0) << format.fraction_bits,
                biased + !biased - bias_of(format) - format.fraction_bits);
}

// The leading bit adds one to the exponent's field, and so does a carry out of the rounding.
static Wide pack_magnitude(Real real, Format format) {
  Wide infinity = ones(format.exponent_bits) << format.fraction_bits;
  int leading = real.exponent + WIDE_BITS - 1, least = 1 - bias_of(format);
  if (real.is_nan)
    return infinity | (Wide)1 << (format.fraction_bits - 1);
  if (is_zero(real))
    return 0;
  if (real.is_infinite || leading > bias_of(format))
    return infinity;
  leading = MAX(leading, least);
  Wide quarters = shift_down(real.significand, leading - format.fraction_bits - 2 - real.exponent);
  Wide rounded = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
  return ((Wide)(leading - least) << format.fraction_bits) + rounded;
}

static Quad pack(Real real, Format format) {
  Wide sign = (Wide)real.is_negative << (format.fraction_bits + format.exponent_bits);
  return bits_of(sign | pack_magnitude(real, format));
}

static Quad special(bool is_negative, bool is_infinite, bool is_nan) {
  return pack((Real){0, 0, is_negative, is_infinite, is_nan}, QUAD);
}

static Wide magnitude_of(Quad bits) {
  return wide_of(bits) & ones(WIDE_BITS - 1);
}

Quad accord_quad_add(Quad first, Quad second) {
  bool is_ordered = magnitude_of(first) >= magnitude_of(second);
  Real large = unpack(is_ordered ? first : second, QUAD),
       small = unpack(is_ordered ? second : first, QUAD);
  bool differ = large.is_negative != small.is_negative;
  if (large.is_nan || large.is_infinite)
    return special(large.is_negative, true, large.is_nan || (small.is_infinite && differ));
  Wide part =
      is_zero(small) ? 0 : shift_down(small.significand, large.exponent - small.exponent + 1);
  Wide sum = (large.significand >> 1) + (differ ? -part : part);
  return pack(finite(large.is_negative && (sum || !differ), sum, large.exponent + 1), QUAD);
}

Quad accord_quad_multiply(Quad first, Quad second) {
  Real a = unpack(first, QUAD), b = unpack(second, QUAD);
  bool is_negative = a.is_negative != b.is_negative;
  if (a.is_nan || b.is_nan || a.is_infinite || b.is_infinite)
    return special(is_negative, true, a.is_nan || b.is_nan || is_zero(a) || is_zero(b));
  Quad x = bits_of(a.significand), y = bits_of(b.significand);
  Wide low = (Wide)x[0] * y[0], middle = (Wide)x[1] * y[0] + (low >> WORD_BITS);
  Wide other = (Wide)x[0] * y[1] + (uint64_t)middle;
  Wide high = (Wide)x[1] * y[1] + (middle >> WORD_BITS) + (other >> WORD_BITS);
  bool is_inexact = (uint64_t)low || (uint64_t)other;
  return pack(finite(is_negative, high | is_inexact, a.exponent + b.exponent + WIDE_BITS), QUAD);
}

Quad accord_quad_divide(Quad dividend, Quad divisor) {
  Real a = unpack(dividend, QUAD), b = unpack(divisor, QUAD);
  bool is_negative = a.is_negative != b.is_negative;
  if (!a.significand || !b.significand)
    return special(is_negative, a.is_infinite || is_zero(b),
                   a.is_nan || b.is_nan || (a.is_infinite && b.is_infinite) ||
                       (is_zero(a) && is_zero(b)));
  Wide rest = a.significand >> 1, step = b.significand >> 1, quotient = 0;
  for (int i = 0; i < GUARDED_BITS; i++) {
    bool fits = rest >= step;
    quotient = quotient << 1 | fits;
    rest = (fits ? rest - step : rest) << 1;
  }
  return pack(
      finite(is_negative, quotient | (rest != 0), a.exponent - b.exponent - (GUARDED_BITS - 1)),
      QUAD);
}

// One bit of the root for every two of the square.
Quad accord_quad_root(Quad square) {
  Real real = unpack(square, QUAD);
  if (!real.significand || real.is_negative)
    return real.is_negative && !is_zero(real) ? special(false, false, true) : square;
  int odd = real.exponent & 1;
  Wide digits = real.significand >> odd, rest = 0, root = 0;
  for (int i = 0; i < GUARDED_BITS; i++, digits <<= 2) {
    rest = rest << 2 | digits >> (WIDE_BITS - 2);
    Wide step = root << 2 | 1;
    root = root << 1 | (rest >= step);
    rest -= rest >= step ? step : 0;
  }
  return pack(
      finite(false, root | (rest != 0), (real.exponent + odd) / 2 + WORD_BITS - GUARDED_BITS),
      QUAD);
}

Quad accord_quad_power(Quad base, int64_t exponent) {
  Quad one = pack(finite(false, 1, 0), QUAD), result = one;
  for (int64_t rest = exponent; rest; rest /= 2) {
    if (rest % 2)
      result = accord_quad_multiply(result, base);
    base = accord_quad_multiply(base, base);
  }
  return exponent < 0 ? accord_quad_divide(one, result) : result;
}

static __int128 rank_of(Quad bits) {
  __int128 magnitude = (__int128)magnitude_of(bits);
  return bits[1] >> (WORD_BITS - 1) ? -magnitude : magnitude;
}

uint32_t accord_quad_compare(Quad first, Quad second) {
  if (unpack(first, QUAD).is_nan || unpack(second, QUAD).is_nan)
    return QUAD_UNORDERED;
  if (rank_of(first) == rank_of(second))
    return QUAD_EQUAL;
  return rank_of(first) < rank_of(second) ? QUAD_LESS : QUAD_GREATER;
}

static Format narrower(int fraction_bits, int exponent_bits) {
  if (fraction_bits < 1 || fraction_bits > QUAD.fraction_bits || exponent_bits < 1 ||
      exponent_bits > QUAD.exponent_bits)
    __builtin_unreachable();
  return (Format){fraction_bits, exponent_bits};
}

Quad accord_quad_from_real(Quad bits, int32_t fraction_bits, int32_t exponent_bits) {
  return pack(unpack(bits, narrower(fraction_bits, exponent_bits)), QUAD);
}

Quad accord_quad_to_real(Quad bits, int32_t fraction_bits, int32_t exponent_bits) {
  return pack(unpack(bits, QUAD), narrower(fraction_bits, exponent_bits));
}

Quad accord_quad_from_integer(Quad bits, int32_t is_signed) {
  bool is_negative = is_signed && bits[1] >> (WORD_BITS - 1);
  return pack(finite(is_negative, is_negative ? -wide_of(bits) : wide_of(bits), 0), QUAD);
}

Quad accord_quad_to_integer(Quad bits, int32_t is_signed, int32_t width) {
  Real real = unpack(bits, QUAD);
  if (real.is_nan || is_zero(real) || (real.is_negative && !is_signed))
    return bits_of(0);
  Wide most = ones(width - is_signed) + real.is_negative, whole = most;
  if (!real.is_infinite && real.exponent <= 0)
    whole = -real.exponent < WIDE_BITS ? real.significand >> -real.exponent : 0;
  whole = MIN(whole, most);
  return bits_of(real.is_negative ? -whole : whole);
}
