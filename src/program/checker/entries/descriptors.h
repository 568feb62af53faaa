// Checks a Fortran array as the runs of adjacent bytes that it is made of.
#ifndef ACCORD_CHECKER_ENTRIES_DESCRIPTORS_H
#define ACCORD_CHECKER_ENTRIES_DESCRIPTORS_H

#include "checker/output/session.h"
#include "checker/state/access.h"
#include "runtime/data/section.h"

// The descriptor may be null. Stops the program if a run is not safe.
static inline void check_elements(Access access, const AccordDescriptor *array,
                                  bool (*check)(Access *access)) {
  if (!array || !array->base)
    return;
  AccordSection section;
  accord_section_describe(&section, array);
  for (size_t plane = 0, count = accord_section_plane_count(&section); plane < count; plane++) {
    AccordRows rows = accord_section_plane(&section, plane);
    for (size_t row = 0; row < rows.count && rows.bytes; row++) {
      access.address = rows.start + row * rows.pitch;
      access.bytes = rows.bytes;
      if (!check(&access))
        accord_session_stop();
    }
  }
}

#endif
