// Searches that keep the greatest or least value so far, and with it where they found it.
#ifndef ACCORD_MIDDLE_LOOPS_PLACES_H
#define ACCORD_MIDDLE_LOOPS_PLACES_H

#include "middle/loops/loops.h"

// Variables that are replaced together, whenever a candidate beats the one that replaced them last.
typedef struct Search {
  Value *phis;  // list: the variables, as phis of the loop's header
  Set *web;     // all values that hold one of them
  Value *joins; // list: those of the first variable
  Value site;   // the join that replaces it,
  int taken;    // with this operand
  Value candidate;
  Value code;       // a maximum or minimum, which says how candidates compare
  bool keeps_first; // of equal candidates
} Search;

// The search that a phi of the header is a variable of, or null.
// Needs: a counted loop.
// Spoils: nothing.
Search *search_find(const Loop *loop, Value phi);

#endif
