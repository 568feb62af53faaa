// Recognises counted loops.
#ifndef ACCORD_MIDDLE_LOOPS_COUNTING_H
#define ACCORD_MIDDLE_LOOPS_COUNTING_H

#include "middle/loops/loops.h"

// Finds the induction variables, and builds the trip count in the preheader. A loop that has none
// gets the reason in `uncounted` instead, and may still have induction variables.
// Needs: a loop that has not been through this since its forest was built.
// Spoils: the builder's place. Steps and bounds move in front of the loop; the forest holds.
void loop_count(Loop *loop);
// The same for all its loops.
void forest_count_loops(const Forest *forest);
// A new forest that has been through that.
Forest *forest_build_counted(const Region *region, Value function);

#endif
