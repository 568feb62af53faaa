// Flang's descriptor, as the compiler, the runtime and device code read it.
#ifndef ACCORD_ABI_DESCRIPTOR_H
#define ACCORD_ABI_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

enum { ACCORD_MAX_RANK = 15 };

typedef struct AccordDescriptor {
  char *base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  struct {
    int64_t lower, extent, stride;
  } dimensions[];
} AccordDescriptor;

enum {
  ACCORD_DESCRIPTOR_POINTER = 1, // values of `attribute`
  ACCORD_DESCRIPTOR_ALLOCATABLE = 2,
  ACCORD_MAX_DESCRIPTOR_BYTES = 24 + 24 * ACCORD_MAX_RANK,
};

// From ISO_Fortran_binding.h. Flang gives logicals the codes of the least-width integers.
enum {
  ACCORD_TYPE_LAST_INTEGER = 11,
  ACCORD_TYPE_FIRST_LOGICAL = 12,
  ACCORD_TYPE_LAST_LOGICAL = 15,
  ACCORD_TYPE_FLOAT = 27,
  ACCORD_TYPE_DOUBLE = 28,
  ACCORD_TYPE_FLOAT_COMPLEX = 34,
  ACCORD_TYPE_DOUBLE_COMPLEX = 35,
  ACCORD_TYPE_BOOL = 39,
  ACCORD_TYPE_CHARACTER = 40,
  ACCORD_TYPE_DERIVED = 42,
};

static inline int64_t accord_element_count(const AccordDescriptor *array) {
  int64_t count = 1;
  for (int i = 0; i < array->rank; i++)
    count *= array->dimensions[i].extent > 0 ? array->dimensions[i].extent : 0;
  return count;
}

// In array element order.
static inline void *accord_element_at(const AccordDescriptor *array, int64_t index) {
  char *address = array->base;
  for (int i = 0; i < array->rank; i++) {
    address += index % array->dimensions[i].extent * array->dimensions[i].stride;
    index /= array->dimensions[i].extent;
  }
  return address;
}

#endif
