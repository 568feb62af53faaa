// Which bytes an operand of a private, firstprivate or reduction clause stands for.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_MEASURE_H
#define ACCORD_MIDDLE_CONSTRUCTS_MEASURE_H

#include "middle/constructs/reference.h"
#include "middle/section.h"

// A section with no element size is not known.
typedef struct Measures {
  Section named, whole;
} Measures;

// Builds them at the builder. Given a size, the sections have elements of just that size.
// Needs: a reference with an address, its marker, and the function's variables.
// Spoils: nothing.
Measures measures_build(const Construct *construct, const Reference *reference,
                        Value element_bytes);
// The same elements with no gaps between them.
Section measures_pack(const Section *section);
// Gives a local descriptor the strides of that layout.
void measures_pack_descriptor(Value descriptor);

#endif
