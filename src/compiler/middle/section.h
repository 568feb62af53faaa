// The elements of an array that a clause names, as values in the IR.
#ifndef ACCORD_MIDDLE_SECTION_H
#define ACCORD_MIDDLE_SECTION_H

#include "llvm/ir.h"

// Neither is negative.
typedef struct Dimension {
  Value count, stride;
} Dimension;

typedef struct Section {
  Value first; // its lowest address, in bytes from the array's origin
  Value element_bytes;
  Dimension *dimensions; // list, innermost first; empty for one element
} Section;

// Adds an outer dimension. The stride may be negative.
void section_repeat(Section *section, Value count, Value stride);
// Whether the innermost dimension leaves no room between its elements.
bool section_has_rows(const Section *section);
// From the lowest address to just past the highest.
Value section_build_span(const Section *section);
// Whether so many bytes, at a distance from the lowest address, lie within the section.
Value section_build_contains(const Section *section, Value distance, Value bytes);
// Dimensions as the last arguments of an intrinsic, and back.
void section_pass_dimensions(const Section *section, Value **arguments);
Dimension *section_read_dimensions(Value call, unsigned first);
// How far a pointer lies past one that it was computed from, in bytes.
Value section_build_distance(Value pointer, Value base);

#endif
