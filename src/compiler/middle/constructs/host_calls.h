// Turns a directive's markers into calls of the runtime.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_HOST_CALLS_H
#define ACCORD_MIDDLE_CONSTRUCTS_HOST_CALLS_H

#include "middle/constructs/construct.h"
#include "middle/constructs/host_records.h"

// For any directive but loop and atomic. A compute construct keeps its begin and end markers, and
// those of its private operands.
// Needs: the function's variables. The constructs around it are lowered, and those in it are not,
// so that `use_device` reaches their operands.
// Spoils: its other markers. `open` becomes the call of accord_open.
void host_calls_lower(Construct *construct);
// Loads from an address that is null for an absent optional argument, which gives zeroes.
Value host_load_optional(Type type, Value address);

#endif
