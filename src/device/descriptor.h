// Flang's descriptor, as device code reads it.
#ifndef ACCORD_DEVICE_DESCRIPTOR_H
#define ACCORD_DEVICE_DESCRIPTOR_H

#include "device/library.h"

typedef struct Descriptor {
  char *base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  struct {
    int64_t lower, extent, stride;
  } dimensions[];
} Descriptor;

// From ISO_Fortran_binding.h. Flang gives logicals the codes of the least-width integers.
enum {
  TYPE_FIRST_LOGICAL = 12,
  TYPE_LAST_LOGICAL = 15,
  TYPE_FLOAT = 27,
  TYPE_DOUBLE = 28,
  TYPE_FLOAT_COMPLEX = 34,
  TYPE_DOUBLE_COMPLEX = 35,
  TYPE_BOOL = 39,
  TYPE_CHARACTER = 40,
  TYPE_DERIVED = 42,
};

static inline int64_t element_count(const Descriptor *array) {
  int64_t count = 1;
  for (int i = 0; i < array->rank; i++)
    count *= array->dimensions[i].extent > 0 ? array->dimensions[i].extent : 0;
  return count;
}

// In array element order.
static inline void *element_at(const Descriptor *array, int64_t index) {
  char *address = array->base;
  for (int i = 0; i < array->rank; i++) {
    address += index % array->dimensions[i].extent * array->dimensions[i].stride;
    index /= array->dimensions[i].extent;
  }
  return address;
}

static inline int64_t integer_at(const void *address, int64_t bytes) {
  return bytes == 1   ? *(const int8_t *)address
         : bytes == 2 ? *(const int16_t *)address
         : bytes == 4 ? *(const int32_t *)address
                      : *(const int64_t *)address;
}

static inline void allocate_contiguous(Descriptor *array, const char *file) {
  int64_t bytes = array->element_bytes;
  for (int i = 0; i < array->rank; i++) {
    array->dimensions[i].stride = bytes;
    bytes *= array->dimensions[i].extent;
  }
  array->base = accord_allocate_private(bytes > 0 ? bytes : 1, file);
}

static inline bool is_true(const Descriptor *mask, int64_t index) {
  return integer_at(element_at(mask, index), mask->element_bytes);
}

// Flang passes the source position last, for messages that only the host can give.
#define PLACE __attribute__((unused)) const char *file, __attribute__((unused)) int line

#endif
