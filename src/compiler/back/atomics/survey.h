// Decides which atomic updates of a kernel may be put off, and for how long.
#ifndef ACCORD_BACK_ATOMICS_SURVEY_H
#define ACCORD_BACK_ATOMICS_SURVEY_H

#include "back/atomics/tally.h"

typedef struct Candidate {
  Tally tally;      // its followers are those in the nest
  Value anchor;     // the pointer from which its updates reach their elements
  const char *name; // of the target; null if it has none
  bool is_fixed;    // its updates all go to the anchor, which is known before the nest
  // Whether the updates may wait until the nest ends, if a gang is one lane and if it is many.
  bool suits_thread, suits_lanes;
  // Whether a gang of one lane may keep them until the kernel ends, and who follows them then.
  bool may_outlast_nest;
  Access *late_followers;
} Candidate;

// Gives a list of at most ACCORD_MOST_TALLIES.
// Needs: a kernel as region_split leaves it.
// Spoils: nothing.
Candidate *survey_updates(const Kernel *kernel);
// Whether a pointer is made from the kernel's parameters alone, by steps and by loads of pointers.
bool survey_is_from_parameters(Value pointer);

#endif
