// Scalars that a construct copies, and may also reach through a pointer.
//
// Such a scalar is passed by value only where nothing else in the construct can touch it. What the
// compiler cannot prove is tested at each launch, and a twin of the region, which keeps the scalar
// in memory, runs if the test fails.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_ALIASES_H
#define ACCORD_MIDDLE_CONSTRUCTS_ALIASES_H

#include "middle/constructs/region.h"

// ---- Before outlining, while flang's alias tags are its own ----

// False only if the Fortran variable is known to be no target.
bool aliases_may_be_target(Value variable);
// False only if no pointer and no other variable can reach the scalar.
bool aliases_may_reach(Value scalar, Span span);
// Whether it is a global that a function which the span calls uses by name.
bool aliases_callee_names(Value scalar, Span span);
// An address that is either the home's or the variable's own, until aliases_settle.
Value aliases_build_place(const Capture *capture, Value home);

// ---- In SSA form ----

// Gives each exposed scalar its place. Returns the twin, not yet settled, if it may and must have
// one.
Region *aliases_settle(Region *region, bool may_have_twin);
// Once the region is mapped: builds the test, and the twin's call.
void aliases_call_twin(const Region *region, Region *twin);

#endif
