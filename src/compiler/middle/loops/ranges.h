// The least and the greatest offset that an access reaches, built as IR.
//
// All of these build at the builder, which must stand where the invariant values are known. What
// they build is right unless the analysis's `doubt` holds, to which they add.
//
// Needs: a current forest whose loops have been through loop_count, and an Affine of all 64 bits.
// Spoils: nothing, though what is built may be left unused.
#ifndef ACCORD_MIDDLE_LOOPS_RANGES_H
#define ACCORD_MIDDLE_LOOPS_RANGES_H

#include "middle/loops/affine.h"

// If the access never runs, `least` is far above `greatest`. All are null if they are not known.
typedef struct Range {
  Value least, greatest;
  Value is_reached; // both ends are sure to be; always false within a scope
} Range;

Range range_build(Affine *affine, Value access, Polynomial offset);
// The offset with the arithmetic that may wrap spelt out, wherever its range can show that it does
// not.
Polynomial range_unwrap(Affine *affine, Value access, Polynomial offset);
// A bound on a loop's counter, which is never negative; null if none is known, or for no loop.
Value range_build_last(Affine *affine, const Loop *loop);

#endif
