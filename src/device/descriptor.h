// What the files that stand in for flang's runtime share.
#ifndef ACCORD_DEVICE_DESCRIPTOR_H
#define ACCORD_DEVICE_DESCRIPTOR_H

#include "abi/descriptor.h"
#include "device/library.h"

typedef AccordDescriptor Descriptor;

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
  return integer_at(accord_element_at(mask, index), mask->element_bytes);
}

// Flang passes the source position last, for messages that only the host can give.
#define PLACE __attribute__((unused)) const char *file, __attribute__((unused)) int line

#endif
