// Sets of array elements in host memory, from C subscripts or Fortran descriptors.
#ifndef ACCORD_RUNTIME_DATA_SECTION_H
#define ACCORD_RUNTIME_DATA_SECTION_H

#include "abi/descriptor.h"

#include <stdbool.h>

// Runs of adjacent bytes, repeated along `rank` axes with positive strides, innermost first.
typedef struct AccordSection {
  char *start, *end; // of the bounding range; equal when there are no elements
  size_t run_bytes;
  int rank;
  struct {
    size_t count, stride;
  } axes[ACCORD_MAX_RANK];
} AccordSection;

// Rows of adjacent bytes, `pitch` apart.
typedef struct AccordRows {
  char *start;
  size_t bytes, count, pitch;
} AccordRows;

static inline void accord_section_set(AccordSection *section, const void *start, size_t bytes) {
  section->start = (char *)start;
  section->end = section->start + bytes;
  section->run_bytes = bytes;
  section->rank = 0;
}

static inline size_t accord_section_span(const AccordSection *section) {
  return section->end - section->start;
}

// Repeats the section along a new outer axis, whose stride may be negative.
void accord_section_repeat(AccordSection *section, int64_t count, int64_t stride);
// An assumed size gives an empty section at the base address.
void accord_section_describe(AccordSection *section, const AccordDescriptor *descriptor);
// The section is accord_section_plane_count sets of rows.
size_t accord_section_plane_count(const AccordSection *section);
AccordRows accord_section_plane(const AccordSection *section, size_t index);

bool accord_descriptor_is_unsized(const AccordDescriptor *descriptor);
// Its base address and bounds, which attaching copies.
size_t accord_descriptor_bytes(const AccordDescriptor *descriptor);
// Those, and the type information that follows them for derived types.
size_t accord_descriptor_storage(const AccordDescriptor *descriptor);

#endif
