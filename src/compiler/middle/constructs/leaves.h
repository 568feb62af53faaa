// The numbers that a reduction combines in each element of its variable.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_LEAVES_H
#define ACCORD_MIDDLE_CONSTRUCTS_LEAVES_H

#include "middle/constructs/reference.h"

typedef struct Leaf {
  int64_t offset;
  Type type;
  Value code; // of the operator
} Leaf;

// A list. Null, after an error, if the element cannot be reduced.
// Needs: the construct's span.
// Spoils: nothing.
Leaf *leaves_find(const Construct *construct, const Reference *reference, Metadata element,
                  ReductionOperator operation);

#endif
