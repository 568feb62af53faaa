// What the files that stand in for flang's runtime share.
#ifndef ACCORD_KERNEL_DESCRIPTOR_H
#define ACCORD_KERNEL_DESCRIPTOR_H

#include "abi/descriptor.h"
#include "library.h"

typedef AccordDescriptor Descriptor;

static inline int64_t integer_at(const void *address, int64_t bytes) {
  if (bytes == 1)
    return *(const int8_t *)address;
  if (bytes == 2)
    return *(const int16_t *)address;
  if (bytes == 4)
    return *(const int32_t *)address;
  return *(const int64_t *)address;
}

// The host's byte order lets any kind take the low bytes.
static inline void set_integer(const Descriptor *array, int64_t index, int64_t value) {
  __builtin_memcpy(accord_element_at(array, index), &value, array->element_bytes);
}

// Characters are cut, or padded with blanks.
static inline void copy_element(const Descriptor *to, int64_t place, const Descriptor *from,
                                int64_t index) {
  int64_t size = to->element_bytes, given = MIN(from->element_bytes, size);
  char *target = accord_element_at(to, place);
  __builtin_memcpy(target, accord_element_at(from, index), given);
  __builtin_memset(target + given, ' ', size - given);
}

static inline void set_extent(Descriptor *array, int dimension, int64_t extent) {
  array->dimensions[dimension].lower = 1;
  array->dimensions[dimension].extent = MAX(extent, 0);
}

static inline void allocate_contiguous(Descriptor *array, const char *file) {
  int64_t bytes = array->element_bytes;
  for (int i = 0; i < array->rank; i++) {
    array->dimensions[i].stride = bytes;
    bytes *= array->dimensions[i].extent;
  }
  array->base = accord_allocate_private(MAX(bytes, 1), file);
}

static inline int64_t integer_of(const Descriptor *array, int64_t index) {
  return integer_at(accord_element_at(array, index), array->element_bytes);
}

static inline bool is_true(const Descriptor *mask, int64_t index) {
  return integer_of(mask, index);
}

// Below, at or above zero. The shorter is padded with blanks.
int accord_compare_characters(const unsigned char *first, const unsigned char *second,
                              size_t first_length, size_t second_length);

// Flang passes the source position last, for messages that only the host can give.
#define PLACE __attribute__((unused)) const char *file, __attribute__((unused)) int line

#endif
