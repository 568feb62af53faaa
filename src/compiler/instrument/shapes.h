// The bounds of the user's arrays, as far as their types tell.
#ifndef ACCORD_INSTRUMENT_SHAPES_H
#define ACCORD_INSTRUMENT_SHAPES_H

#include "middle/constructs/construct.h"

// Either may be ACCORD_CHECK_UNKNOWN.
typedef struct ShapeDimension {
  int64_t lower, count;
} ShapeDimension;

// The makings of an AccordCheckArray.
typedef struct ArrayShape {
  int64_t number, element_bytes;
  unsigned flags;
  ShapeDimension *dimensions; // list, the fastest first
  Metadata type;
  Value function; // whose accesses have it
  Value root;     // the variable, if its bounds are captured
} ArrayShape;

// The shapes of one function, while its accesses are named.
typedef struct ShapeFinder {
  Value function;
  bool has_device_code;
  Set *changed_on_device; // descriptors, whose bounds on the host do not hold there
  ArrayShape **found;     // list
} ShapeFinder;

void shapes_start(void);
ShapeFinder shapes_finder(Value function, Construct **constructs);
// The shape of an array, a descriptor or a pointer, and the type of its elements. The root is null
// unless that is a whole variable.
const ArrayShape *shapes_find(ShapeFinder *finder, Metadata type, Value root, Metadata *element);
// What identifies a shape among those of the whole program.
Value shape_key(const ArrayShape *shape);

#endif
