// The Fortran intrinsics and array operations that flang leaves to its runtime, in device code.
#include "device/descriptor.h"

#include <math.h>

// Flang passes the source position last, for messages that only the host can give.
#define PLACE __attribute__((unused)) const char *file, __attribute__((unused)) int line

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
  PROVIDE(Real, _FortranASpacing##kind, Real value) {                                              \
    int power =                                                                                    \
        value == 0 ? (least_exponent) : device__FortranAExponent##kind##_4(value) - (digits);      \
    return ldexp##suffix(1, power > (least_exponent) ? power : (least_exponent));                  \
  }                                                                                                \
  PROVIDE(Real, _FortranANorm2_##kind, const Descriptor *array, PLACE, int dimension) {            \
    (void)dimension;                                                                               \
    double largest = 0, sum = 0;                                                                   \
    for (int64_t i = 0; i < element_count(array); i++)                                             \
      largest = fmax(largest, fabs((double)*(Real *)element_at(array, i)));                        \
    for (int64_t i = 0; largest > 0 && i < element_count(array); i++) {                            \
      double scaled = *(Real *)element_at(array, i) / largest;                                     \
      sum += scaled * scaled;                                                                      \
    }                                                                                              \
    return (Real)(largest * sqrt(sum));                                                            \
  }

REAL_INTRINSICS(float, 4, f, 24, -126)
REAL_INTRINSICS(double, 8, , 53, -1022)

static bool is_true(const Descriptor *mask, int64_t index) {
  return integer_at(element_at(mask, index), mask->element_bytes);
}

PROVIDE(int64_t, _FortranACount, const Descriptor *mask, PLACE, int dimension) {
  (void)dimension;
  int64_t count = 0;
  for (int64_t i = 0; i < element_count(mask); i++)
    count += is_true(mask, i);
  return count;
}

PROVIDE(int64_t, _FortranASize, const Descriptor *array, PLACE) {
  return element_count(array);
}

PROVIDE(int64_t, _FortranASizeDim, const Descriptor *array, int dimension, PLACE) {
  return array->dimensions[dimension - 1].extent;
}

PROVIDE(int64_t, _FortranALboundDim, const Descriptor *array, int dimension, PLACE) {
  return array->dimensions[dimension - 1].lower;
}

PROVIDE(bool, _FortranAIsContiguous, const Descriptor *array) {
  int64_t stride = array->element_bytes;
  for (int i = 0; i < array->rank && element_count(array); i++) {
    if (array->dimensions[i].extent != 1 && array->dimensions[i].stride != stride)
      return false;
    stride *= array->dimensions[i].extent;
  }
  return true;
}

static void copy_elements(const Descriptor *to, const Descriptor *from) {
  for (int64_t i = 0; i < element_count(to); i++)
    __builtin_memcpy(element_at(to, i), element_at(from, i), to->element_bytes);
}

static void allocate_contiguous(Descriptor *array, const char *file) {
  int64_t bytes = array->element_bytes;
  for (int i = 0; i < array->rank; i++) {
    array->dimensions[i].stride = bytes;
    bytes *= array->dimensions[i].extent;
  }
  array->base = accord_allocate_private(bytes > 0 ? bytes : 1, file);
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

static void set_dimension(Descriptor *array, int dimension, int64_t extent) {
  array->dimensions[dimension].lower = 1;
  array->dimensions[dimension].extent = extent > 0 ? extent : 0;
}

static void allocate_result(Descriptor *result, const Descriptor *model, int rank,
                            const char *file) {
  result->element_bytes = model->element_bytes;
  result->type = model->type;
  result->rank = (uint8_t)rank;
  allocate_contiguous(result, file);
}

PROVIDE(void, _FortranASpread, Descriptor *result, const Descriptor *source, int dimension,
        int64_t copies, PLACE) {
  int64_t inner = 1;
  for (int i = 0; i < source->rank; i++) {
    set_dimension(result, i + (i >= dimension - 1), source->dimensions[i].extent);
    inner *= i < dimension - 1 ? source->dimensions[i].extent : 1;
  }
  set_dimension(result, dimension - 1, copies);
  allocate_result(result, source, source->rank + 1, file);
  for (int64_t i = 0; i < element_count(result); i++)
    __builtin_memcpy(element_at(result, i),
                     element_at(source, i % inner + i / inner / copies * inner),
                     source->element_bytes);
}

static void transfer(Descriptor *result, const Descriptor *source) {
  int64_t size = source->element_bytes, room = element_count(result) * result->element_bytes;
  for (int64_t i = 0; i < room && i < element_count(source) * size; i++)
    result->base[i] = ((const char *)element_at(source, i / size))[i % size];
}

PROVIDE(void, _FortranATransferSize, Descriptor *result, const Descriptor *source,
        const Descriptor *mold, PLACE, int64_t size) {
  set_dimension(result, 0, size);
  allocate_result(result, mold, 1, file);
  transfer(result, source);
}

PROVIDE(void, _FortranATransfer, Descriptor *result, const Descriptor *source,
        const Descriptor *mold, PLACE) {
  int64_t bytes = element_count(source) * source->element_bytes, size = mold->element_bytes;
  if (mold->rank)
    set_dimension(result, 0, size ? (bytes + size - 1) / size : 0);
  allocate_result(result, mold, mold->rank > 0, file);
  transfer(result, source);
}

static _Noreturn void refuse_assignment(const char *file, int line, const char *reason) {
  Message message = {0};
  accord_append(&message, file, SIZE_MAX);
  accord_append(&message, ":", 1);
  accord_append_number(&message, line);
  accord_append(&message, reason, SIZE_MAX);
  accord_stop(ACCORD_STOP_STATEMENT, 1, message.text);
}

// What the compiler has not turned into loops. The two sides may overlap.
__attribute__((noinline)) PROVIDE(void, _FortranAAssign, Descriptor *to, const Descriptor *from,
                                  const char *file, int line) {
  if (to->type == TYPE_DERIVED)
    refuse_assignment(file, line, ": error: device code cannot assign this derived type");
  bool fits = to->base;
  for (int i = 0; i < from->rank; i++)
    fits &= to->dimensions[i].extent == from->dimensions[i].extent;
  if (!fits)
    refuse_assignment(file, line, ": error: device code cannot reallocate in an assignment");
  int64_t count = element_count(to), size = to->element_bytes;
  char *values = accord_allocate_private(count * size + 1, file);
  for (int64_t i = 0; i < count * size; i++)
    values[i] =
        i % size < from->element_bytes ? ((char *)element_at(from, i / size))[i % size] : ' ';
  for (int64_t i = 0; i < count; i++)
    __builtin_memcpy(element_at(to, i), values + i * size, size);
  accord_free(values);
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

PROVIDE(int, _FortranAAllocatableAllocate, Descriptor *array,
        __attribute__((unused)) int64_t *queue, __attribute__((unused)) bool has_status,
        __attribute__((unused)) const Descriptor *message, PLACE,
        __attribute__((unused)) void *copier) {
  allocate_contiguous(array, file);
  return 0;
}

PROVIDE(int, _FortranAAllocatableDeallocate, Descriptor *array,
        __attribute__((unused)) bool has_status, __attribute__((unused)) const Descriptor *message,
        PLACE) {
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
