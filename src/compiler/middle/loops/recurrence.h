// Values that one iteration hands to the next: reductions, last values, and true dependences.
#ifndef ACCORD_MIDDLE_LOOPS_RECURRENCE_H
#define ACCORD_MIDDLE_LOOPS_RECURRENCE_H

#include "middle/loops/places.h"

typedef enum RecurrenceKind {
  RECURRENCE_DECLARED,  // by a reduction clause
  RECURRENCE_REDUCTION, // recognised
  RECURRENCE_LAST,      // only written in the loop, and read after it
  RECURRENCE_PLACE,     // a variable of a search for an extreme
  RECURRENCE_CARRIED,
} RecurrenceKind;

typedef struct Recurrence {
  RecurrenceKind kind;
  Value phi;
  const Loop *loop;
  Value code;   // of the reduction
  Set *web;     // the values that hold the running result; null if it could not be followed
  Value *steps; // list: the same values
  Value reader; // carried: an instruction that reads what an earlier iteration left
  const Search *search;
} Recurrence;

// One for each phi of the header but the induction variables and the counter.
// Needs: a counted loop.
// Spoils: nothing.
Recurrence *recurrences_of(const Loop *loop);
// What an intrinsic function accumulates has none.
bool recurrence_has_name(const Recurrence *recurrence);
// The variable's name, as the optimiser kept it.
const char *recurrence_name(const Recurrence *recurrence);

// In a parallel construct: turns scalars that are only accumulated into reductions, and drops the
// last values of the others, which are firstprivate.
// Needs: a settled region, whose captures' targets are used only by their `result` intrinsics.
// Spoils: those intrinsics, which are erased.
void recurrences_find_in_region(Region *region);

#endif
