// The nests that are plain enough to be fused, and what each does to memory.
#ifndef ACCORD_MIDDLE_FUSION_PARTNER_H
#define ACCORD_MIDDLE_FUSION_PARTNER_H

#include "middle/loops/nest.h"
#include "middle/loops/sites.h"

typedef struct Footprint {
  Site site;
  // As in AccordFootprint, built before the nest. Null if its subscripts cannot be followed.
  Value address, *strides;
} Footprint;

typedef struct Partner {
  Nest nest;
  Loop **loops; // list, outermost first
  Value *trips; // list, of each
  Footprint *footprints;
  Value condition; // under which it is parallel, and those are right
  bool is_taken;   // by a group
  ptrdiff_t turns; // how many of that group's route lead to it
} Partner;

// Null unless the nest gives each lane whole iterations, which do nothing but a little arithmetic
// and some plain loads and stores, and leave no value behind.
// Needs: a current forest of a scheduled region, in which the nest's loops have not been counted.
// Spoils: the builder's place. It leaves dead code, and invariant values move before the nest.
Partner *partner_describe(const Forest *forest, Nest nest);
// The instructions before it that its loops use, with repeats.
Value *partner_inputs(const Partner *partner);
// Whether the language allows the two to meet, with one of them a write.
bool footprints_may_conflict(const Region *region, const Footprint *first, const Footprint *second);

// These are guesses, on which only speed rests.

// Whether an iteration of one, on its face, meets no iteration of the other but the same.
bool partners_seem_in_step(const Partner *first, const Partner *second);
// Whether both use the same elements of some array.
bool partners_seem_to_share(const Partner *first, const Partner *second);
// Whether one writes the elements that the other uses, or their neighbours.
bool partners_seem_dependent(const Partner *first, const Partner *second);

#endif
