// Reduces sections to as few runs of bytes as they allow.
#include "runtime/data/section.h"

#include "runtime/explanations/fail.h"

#include <assert.h>

enum { HAS_ADDENDUM = 1, ADDENDUM_BYTES = 16 };

// An axis whose stride is just the length of what lies within it only lengthens that.
static void add_axis(AccordSection *section, size_t count, size_t stride) {
  int last = section->rank - 1;
  if (last < 0 && stride == section->run_bytes) {
    section->run_bytes *= count;
  } else if (last >= 0 && stride == section->axes[last].count * section->axes[last].stride) {
    section->axes[last].count *= count;
  } else if (section->rank < ACCORD_MAX_RANK) {
    section->axes[section->rank].count = count;
    section->axes[section->rank++].stride = stride;
  } else {
    accord_fail(NULL, acc_error_invalid_data_section, "a section has gaps in over %d dimensions",
                ACCORD_MAX_RANK);
  }
}

void accord_section_repeat(AccordSection *section, int64_t count, int64_t stride) {
  if (count <= 0 || !section->run_bytes) {
    accord_section_set(section, section->start, 0);
  } else if (count > 1 && stride) {
    size_t distance = stride < 0 ? -(size_t)stride : (size_t)stride;
    if (stride < 0)
      section->start -= (count - 1) * distance;
    else
      section->end += (count - 1) * distance;
    add_axis(section, count, distance);
  }
}

void accord_section_describe(AccordSection *section, const AccordDescriptor *descriptor) {
  accord_section_set(section, descriptor->base, descriptor->element_bytes);
  for (int i = 0; i < descriptor->rank; i++)
    accord_section_repeat(section, descriptor->dimensions[i].extent,
                          descriptor->dimensions[i].stride);
}

size_t accord_section_plane_count(const AccordSection *section) {
  size_t count = section->run_bytes > 0;
  for (int i = 1; i < section->rank; i++)
    count *= section->axes[i].count;
  return count;
}

AccordRows accord_section_plane(const AccordSection *section, size_t index) {
  if (!section->rank)
    return (AccordRows){section->start, section->run_bytes, 1, section->run_bytes};
  char *start = section->start;
  for (int i = 1; i < section->rank; i++) {
    start += index % section->axes[i].count * section->axes[i].stride;
    index /= section->axes[i].count;
  }
  assert(index == 0); // it was below the number of planes
  return (AccordRows){start, section->run_bytes, section->axes[0].count, section->axes[0].stride};
}

bool accord_descriptor_is_unsized(const AccordDescriptor *descriptor) {
  return descriptor->rank && descriptor->dimensions[descriptor->rank - 1].extent == -1;
}

size_t accord_descriptor_bytes(const AccordDescriptor *descriptor) {
  return sizeof *descriptor + descriptor->rank * sizeof descriptor->dimensions[0];
}

size_t accord_descriptor_storage(const AccordDescriptor *descriptor) {
  size_t addendum = descriptor->extra & HAS_ADDENDUM ? ADDENDUM_BYTES : 0;
  return accord_descriptor_bytes(descriptor) + addendum;
}
