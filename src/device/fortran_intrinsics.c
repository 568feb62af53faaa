// The Fortran intrinsics and allocations that flang leaves to its runtime, in device code.
#include "device/descriptor.h"

#include <math.h>

#define REAL_INTRINSICS(Real, kind, suffix, digits, least_exponent)                                \
  PROVIDE(Real, _FortranAModReal##kind, Real value, Real period, PLACE) {                          \
    return fmod##suffix(value, period);                                                            \
  }                                                                                                \
  PROVIDE(Real, _FortranAModuloReal##kind, Real value, Real period, PLACE) {                       \
    Real rest = fmod##suffix(value, period);                                                       \
    return rest != 0 && (rest < 0) != (period < 0) ? rest + period : rest;                         \
  }                                                                                                \
  PROVIDE(int32_t, _FortranAExponent##kind##_4, Real value) {                                      \
    return value == 0 ? 0 : isfinite(value) ? ilogb##suffix(value) + 1 : INT32_MAX;                \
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
    return ldexp##suffix(1, power > (least_exponent) ? power : (least_exponent));                  \
  }                                                                                                \
  PROVIDE(Real, _FortranANorm2_##kind, const Descriptor *array, PLACE, int dimension) {            \
    (void)dimension;                                                                               \
    double largest = 0, sum = 0;                                                                   \
    for (int64_t i = 0; i < accord_element_count(array) && !isnan(largest); i++) {                 \
      double size = fabs((double)*(Real *)accord_element_at(array, i));                            \
      largest = size <= largest ? largest : size;                                                  \
    }                                                                                              \
    if (!isfinite(largest))                                                                        \
      return (Real)largest;                                                                        \
    for (int64_t i = 0; largest > 0 && i < accord_element_count(array); i++) {                     \
      double scaled = *(Real *)accord_element_at(array, i) / largest;                              \
      sum += scaled * scaled;                                                                      \
    }                                                                                              \
    return (Real)(largest * sqrt(sum));                                                            \
  }

REAL_INTRINSICS(float, 4, f, 24, -126)
REAL_INTRINSICS(double, 8, , 53, -1022)

PROVIDE(int64_t, _FortranACount, const Descriptor *mask, PLACE, int dimension) {
  (void)dimension;
  int64_t count = 0;
  for (int64_t i = 0; i < accord_element_count(mask); i++)
    count += is_true(mask, i);
  return count;
}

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

static void copy_elements(const Descriptor *to, const Descriptor *from) {
  for (int64_t i = 0; i < accord_element_count(to); i++)
    __builtin_memcpy(accord_element_at(to, i), accord_element_at(from, i), to->element_bytes);
}

// A section that is passed to a contiguous dummy argument travels through a temporary.
PROVIDE(void, _FortranACopyInAssign, Descriptor *temporary, const Descriptor *variable,
        const char *file, int line) {
  (void)line;
  *temporary = *variable;
  for (int i = 0; i < variable->rank; i++)
    temporary->dimensions[i] = variable->dimensions[i];
  allocate_contiguous(temporary, file);
  copy_elements(temporary, variable);
}

PROVIDE(void, _FortranACopyOutAssign, const Descriptor *variable, Descriptor *temporary, PLACE) {
  if (variable)
    copy_elements(variable, temporary);
  accord_free(temporary->base);
}

// Device code has no floating-point exception flags.
PROVIDE(uint32_t, _FortranAMapException, uint32_t exceptions) {
  return exceptions;
}

PROVIDE(void, _FortranAferaiseexcept, uint32_t exceptions) {
  (void)exceptions;
}

PROVIDE(void, _FortranAAllocatableSetBounds, Descriptor *array, int dimension, int64_t lower,
        int64_t upper) {
  array->dimensions[dimension].lower = upper >= lower ? lower : 1;
  array->dimensions[dimension].extent = upper >= lower ? upper - lower + 1 : 0;
}

// The statuses are those of ISO_Fortran_binding.h.
enum { STATUS_NOT_ALLOCATED = 11, STATUS_ALLOCATED = 12 };

PROVIDE(int, _FortranAAllocatableAllocate, Descriptor *array,
        __attribute__((unused)) int64_t *queue, bool has_status,
        __attribute__((unused)) const Descriptor *message, PLACE,
        __attribute__((unused)) void *copier) {
  if (array->base && !has_status)
    accord_refuse(file, line, "device code allocates what is already allocated");
  if (array->base)
    return STATUS_ALLOCATED;
  allocate_contiguous(array, file);
  return 0;
}

PROVIDE(int, _FortranAAllocatableDeallocate, Descriptor *array, bool has_status,
        __attribute__((unused)) const Descriptor *message, PLACE) {
  if (!array->base && !has_status)
    accord_refuse(file, line, "device code deallocates what is not allocated");
  if (!array->base)
    return STATUS_NOT_ALLOCATED;
  accord_free(array->base);
  array->base = NULL;
  return 0;
}

PROVIDE(int, _FortranACharacterCompareScalar1, const unsigned char *first,
        const unsigned char *second, size_t first_length, size_t second_length) {
  for (size_t i = 0; i < first_length || i < second_length; i++) {
    int a = i < first_length ? first[i] : ' ', b = i < second_length ? second[i] : ' ';
    if (a != b)
      return a < b ? -1 : 1;
  }
  return 0;
}
