// The accesses that the dependence test compares, and how far each of them reaches.
//
// These build at the builder, which must stand at the end of the preheader of the Affine's scope.
#ifndef ACCORD_MIDDLE_LOOPS_SITES_H
#define ACCORD_MIDDLE_LOOPS_SITES_H

#include "middle/loops/affine.h"

typedef struct Site {
  Access access;
  Address address;
  Shape shape;
  bool is_unwrapped; // its shape is
  Value range[2];    // its first address and its end, over the whole scope, once built
  Value mapping[2];  // the same of the device copy that it lies in
} Site;

// Needs: an access with an address.
Site site_describe(Affine *affine, Access access);
// Spells out the arithmetic in its shape that may wrap. This adds to the test at launch, so it
// waits until a shape is needed.
void site_unwrap(Affine *affine, Site *site);
bool site_has_fixed_size(const Affine *affine, const Site *site);
// Whether its offset holds anything that varies other than counters.
bool site_is_irregular(const Site *site);

// As a number.
Value site_build_address(const Site *site, Value offset);
// These two fill in `range` and `mapping`, or return false.
bool site_build_range(Affine *affine, Site *site);
bool site_build_mapping(const Affine *affine, Site *site);

#endif
