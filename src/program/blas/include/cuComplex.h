/* The complex numbers of cuBLAS's interface. */
#ifndef ACCORD_CUCOMPLEX_H
#define ACCORD_CUCOMPLEX_H

typedef struct __attribute__((aligned(8))) float2 {
  float x, y;
} cuFloatComplex, cuComplex;

typedef struct __attribute__((aligned(16))) double2 {
  double x, y;
} cuDoubleComplex;

#define ACCORD_COMPLEX(type, real, suffix)                                                         \
  static __inline__ type make_##type(real x, real y) {                                             \
    type z = {x, y};                                                                               \
    return z;                                                                                      \
  }                                                                                                \
  static __inline__ real cuCreal##suffix(type z) {                                                 \
    return z.x;                                                                                    \
  }                                                                                                \
  static __inline__ real cuCimag##suffix(type z) {                                                 \
    return z.y;                                                                                    \
  }                                                                                                \
  static __inline__ real cuCabs##suffix(type z) {                                                  \
    return __builtin_hypot##suffix(z.x, z.y);                                                      \
  }                                                                                                \
  static __inline__ type cuConj##suffix(type z) {                                                  \
    return make_##type(z.x, -z.y);                                                                 \
  }                                                                                                \
  static __inline__ type cuCadd##suffix(type a, type b) {                                          \
    return make_##type(a.x + b.x, a.y + b.y);                                                      \
  }                                                                                                \
  static __inline__ type cuCsub##suffix(type a, type b) {                                          \
    return make_##type(a.x - b.x, a.y - b.y);                                                      \
  }                                                                                                \
  static __inline__ type cuCmul##suffix(type a, type b) {                                          \
    return make_##type(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                              \
  }

ACCORD_COMPLEX(cuFloatComplex, float, f)
ACCORD_COMPLEX(cuDoubleComplex, double, )
#undef ACCORD_COMPLEX
#define make_cuComplex make_cuFloatComplex

#endif
