// The numeric and inquiry intrinsics that flang leaves to its runtime, in device code.
#include "descriptor.h"

#include <math.h>

// From 26 on, erfc underflows, and six terms of its asymptotic series are exact.
static double scaled_erfc(double x) {
  if (x < 26)
    return exp(x * x) * erfc(x);
  double term = 0.5 / (x * x), sum = 1;
  for (int odd = 11; odd > 0; odd -= 2)
    sum = 1 - odd * term * sum;
  return sum * 0.5 * M_2_SQRTPI / x;
}

#define REAL_INTRINSICS(Real, kind, suffix, digits, least_exponent)                                \
  PROVIDE(Real, _FortranAModReal##kind, Real value, Real period, PLACE) {                          \
    return fmod##suffix(value, period);                                                            \
  }                                                                                                \
  PROVIDE(Real, _FortranAModuloReal##kind, Real value, Real period, PLACE) {                       \
    Real rest = fmod##suffix(value, period);                                                       \
    return rest != 0 && (rest < 0) != (period < 0) ? rest + period : rest;                         \
  }                                                                                                \
  PROVIDE(int32_t, _FortranAExponent##kind##_4, Real value) {                                      \
    if (value == 0)                                                                                \
      return 0;                                                                                    \
    return isfinite(value) ? ilogb##suffix(value) + 1 : INT32_MAX;                                 \
  }                                                                                                \
  PROVIDE(Real, _FortranAFraction##kind, Real value) {                                             \
    return ldexp##suffix(value, -device__FortranAExponent##kind##_4(value));                       \
  }                                                                                                \
  PROVIDE(Real, _FortranAScale##kind, Real value, int64_t power) {                                 \
    return ldexp##suffix(value, (int)power);                                                       \
  }                                                                                                \
  PROVIDE(Real, _FortranASetExponent##kind, Real value, int64_t power) {                           \
    return ldexp##suffix(device__FortranAFraction##kind(value), (int)power);                       \
  }                                                                                                \
  PROVIDE(Real, _FortranARRSpacing##kind, Real value) {                                            \
    return ldexp##suffix(fabs##suffix(device__FortranAFraction##kind(value)), digits);             \
  }                                                                                                \
  PROVIDE(Real, _FortranASpacing##kind, Real value) {                                              \
    int power =                                                                                    \
        value == 0 ? (least_exponent) : device__FortranAExponent##kind##_4(value) - (digits);      \
    return ldexp##suffix(1, MAX(power, least_exponent));                                           \
  }                                                                                                \
  PROVIDE(Real, _FortranAErfcScaled##kind, Real value) {                                           \
    return (Real)scaled_erfc(value);                                                               \
  }

REAL_INTRINSICS(float, 4, f, 24, -126)
REAL_INTRINSICS(double, 8, , 53, -1022)

PROVIDE(int64_t, _FortranASize, const Descriptor *array, PLACE) {
  return accord_element_count(array);
}

PROVIDE(int64_t, _FortranASizeDim, const Descriptor *array, int dimension, PLACE) {
  return array->dimensions[dimension - 1].extent;
}

PROVIDE(int64_t, _FortranALboundDim, const Descriptor *array, int dimension, PLACE) {
  return array->dimensions[dimension - 1].lower;
}

PROVIDE(bool, _FortranAIsContiguous, const Descriptor *array) {
  int64_t stride = array->element_bytes;
  for (int i = 0; i < array->rank && accord_element_count(array); i++) {
    if (array->dimensions[i].extent != 1 && array->dimensions[i].stride != stride)
      return false;
    stride *= array->dimensions[i].extent;
  }
  return true;
}

// Device code has no floating-point exception flags.
PROVIDE(uint32_t, _FortranAMapException, uint32_t exceptions) {
  return exceptions;
}

PROVIDE(void, _FortranAferaiseexcept, uint32_t exceptions) {
  (void)exceptions;
}
