// Complex arithmetic in device code. Single precision goes through double.
#include "library.h"

#include <math.h>

typedef double _Complex Complex;
typedef float _Complex Single;

#define MAKE(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#define REAL(z) __real__(z)
#define IMAGINARY(z) __imag__(z)

static Complex multiply(Complex a, Complex b) {
  return MAKE(REAL(a) * REAL(b) - IMAGINARY(a) * IMAGINARY(b),
              REAL(a) * IMAGINARY(b) + IMAGINARY(a) * REAL(b));
}

// Smith's method, which does not overflow on the way.
static Complex divide(Complex a, Complex b) {
  if (fabs(REAL(b)) < fabs(IMAGINARY(b))) {
    a = MAKE(IMAGINARY(a), -REAL(a));
    b = MAKE(IMAGINARY(b), -REAL(b));
  }
  double ratio = REAL(b) == 0 ? 0 : IMAGINARY(b) / REAL(b), scale = REAL(b) + IMAGINARY(b) * ratio;
  return MAKE((REAL(a) + IMAGINARY(a) * ratio) / scale, (IMAGINARY(a) - REAL(a) * ratio) / scale);
}

static Complex times_i(Complex z) {
  return MAKE(-IMAGINARY(z), REAL(z));
}

PROVIDE(Complex, __muldc3, double a, double b, double c, double d) {
  return multiply(MAKE(a, b), MAKE(c, d));
}

PROVIDE(Complex, __divdc3, double a, double b, double c, double d) {
  return divide(MAKE(a, b), MAKE(c, d));
}

PROVIDE(Single, __mulsc3, float a, float b, float c, float d) {
  return (Single)multiply(MAKE(a, b), MAKE(c, d));
}

PROVIDE(Single, __divsc3, float a, float b, float c, float d) {
  return (Single)divide(MAKE(a, b), MAKE(c, d));
}

#define FUNCTION(Result, Narrow, name)                                                             \
  static Result compute_##name(Complex z);                                                         \
  PROVIDE(Result, name, Complex z) {                                                               \
    return compute_##name(z);                                                                      \
  }                                                                                                \
  PROVIDE(Narrow, name##f, Single z) {                                                             \
    return (Narrow)compute_##name(z);                                                              \
  }                                                                                                \
  static Result compute_##name(Complex z)
#define REAL_FUNCTION(name) FUNCTION(double, float, name)
#define COMPLEX_FUNCTION(name) FUNCTION(Complex, Single, name)

REAL_FUNCTION(cabs) {
  return hypot(REAL(z), IMAGINARY(z));
}

REAL_FUNCTION(carg) {
  return atan2(IMAGINARY(z), REAL(z));
}

COMPLEX_FUNCTION(conj) {
  return MAKE(REAL(z), -IMAGINARY(z));
}

COMPLEX_FUNCTION(cexp) {
  return MAKE(exp(REAL(z)) * cos(IMAGINARY(z)), exp(REAL(z)) * sin(IMAGINARY(z)));
}

COMPLEX_FUNCTION(clog) {
  return MAKE(log(compute_cabs(z)), compute_carg(z));
}

COMPLEX_FUNCTION(csqrt) {
  double large = sqrt(0.5 * (compute_cabs(z) + fabs(REAL(z))));
  double small = large == 0 ? 0 : 0.5 * fabs(IMAGINARY(z)) / large;
  if (REAL(z) >= 0)
    return MAKE(large, copysign(small, IMAGINARY(z)));
  return MAKE(small, copysign(large, IMAGINARY(z)));
}

COMPLEX_FUNCTION(csinh) {
  return MAKE(sinh(REAL(z)) * cos(IMAGINARY(z)), cosh(REAL(z)) * sin(IMAGINARY(z)));
}

COMPLEX_FUNCTION(ccosh) {
  return MAKE(cosh(REAL(z)) * cos(IMAGINARY(z)), sinh(REAL(z)) * sin(IMAGINARY(z)));
}

// Far from the imaginary axis the quotient is 1 or -1 to the last bit, and its terms may overflow.
COMPLEX_FUNCTION(ctanh) {
  if (fabs(REAL(z)) > 40)
    return MAKE(copysign(1, REAL(z)), 0);
  return divide(compute_csinh(z), compute_ccosh(z));
}

COMPLEX_FUNCTION(csin) {
  return -times_i(compute_csinh(times_i(z)));
}

COMPLEX_FUNCTION(ccos) {
  return compute_ccosh(times_i(z));
}

COMPLEX_FUNCTION(ctan) {
  return -times_i(compute_ctanh(times_i(z)));
}

// These forms, which are Kahan's, do not cancel.
COMPLEX_FUNCTION(casin) {
  Complex below = compute_csqrt(MAKE(1 - REAL(z), -IMAGINARY(z))),
          above = compute_csqrt(MAKE(1 + REAL(z), IMAGINARY(z)));
  return MAKE(atan2(REAL(z), REAL(multiply(below, above))),
              asinh(IMAGINARY(multiply(compute_conj(below), above))));
}

COMPLEX_FUNCTION(cacos) {
  Complex below = compute_csqrt(MAKE(1 - REAL(z), -IMAGINARY(z))),
          above = compute_csqrt(MAKE(1 + REAL(z), IMAGINARY(z)));
  return MAKE(2 * atan2(REAL(below), REAL(above)),
              asinh(IMAGINARY(multiply(compute_conj(above), below))));
}

COMPLEX_FUNCTION(casinh) {
  return -times_i(compute_casin(times_i(z)));
}

COMPLEX_FUNCTION(cacosh) {
  Complex angle = compute_cacos(z);
  return MAKE(fabs(IMAGINARY(angle)), copysign(REAL(angle), IMAGINARY(z)));
}

COMPLEX_FUNCTION(catanh) {
  double x = fabs(REAL(z)), y = IMAGINARY(z);
  return MAKE(copysign(0.25 * log1p(4 * x / ((1 - x) * (1 - x) + y * y)), REAL(z)),
              0.5 * atan2(2 * y, (1 - x) * (1 + x) - y * y));
}

COMPLEX_FUNCTION(catan) {
  return -times_i(compute_catanh(times_i(z)));
}

PROVIDE(Complex, cpow, Complex base, Complex exponent) {
  if (base == 0)
    return MAKE(exponent == 0, 0);
  return compute_cexp(multiply(exponent, compute_clog(base)));
}

PROVIDE(Single, cpowf, Single base, Single exponent) {
  return (Single)device_cpow(base, exponent);
}

PROVIDE(Complex, _FortranAzpowk, Complex base, int64_t exponent) {
  Complex power = 1;
  for (uint64_t rest = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; rest;
       rest /= 2, base = multiply(base, base))
    if (rest % 2)
      power = multiply(power, base);
  return exponent < 0 ? divide(1, power) : power;
}

PROVIDE(Complex, _FortranAzpowi, Complex base, int32_t exponent) {
  return device__FortranAzpowk(base, exponent);
}

PROVIDE(Single, _FortranAcpowk, Single base, int64_t exponent) {
  return (Single)device__FortranAzpowk(base, exponent);
}

PROVIDE(Single, _FortranAcpowi, Single base, int32_t exponent) {
  return (Single)device__FortranAzpowk(base, exponent);
}
