// Scalars that a construct copies, and may also reach through a pointer.
//
// Such a scalar is passed by value only where nothing else in the construct can touch it. What the
// compiler cannot prove is tested at each launch, and a twin of the region, which keeps the scalar
// in memory, runs if the test fails.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_ALIASES_H
#define ACCORD_MIDDLE_CONSTRUCTS_ALIASES_H

#include "middle/constructs/region.h"

// ---- exposure.c: whether anything else may lead to a variable ----
//
// Needs: the function's variables, and flang's alias tags as it made them.
// Spoils: nothing.

// False only if the Fortran variable is known to be no target.
bool aliases_may_be_target(Value variable);
// False only if no pointer and no other variable can reach the scalar.
bool aliases_may_reach(Value scalar, Span span);
// Whether it is a global that a function which the span calls uses by name.
bool aliases_callee_names(Value scalar, Span span);

// ---- aliases.c: what becomes of a scalar to which something may lead ----

// An address that is either the home's or the variable's own, until aliases_settle.
// Needs: an exposed capture with a proxy for its target, as its region is outlined.
Value aliases_build_place(const Capture *capture, Value home);
// Gives each exposed scalar its place. Returns the twin, at REGION_IN_VALUES, if it may and must
// have one.
// Needs: REGION_IN_VALUES.
// Spoils: the instructions of the function, if any scalar is exposed. One that is kept in memory
// becomes a CAPTURE_OBJECT.
Region *aliases_settle(Region *region, bool may_have_twin);
// Builds the test, and the twin's call.
// Needs: the region at REGION_MAPPED, since the test names its operands; the twin not yet settled.
// Spoils: the blocks around the region's call.
void aliases_call_twin(const Region *region, Region *twin);

#endif
