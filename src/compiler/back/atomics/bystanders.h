// Spares a version with tables the followers that only reach other device copies.
#ifndef ACCORD_BACK_ATOMICS_BYSTANDERS_H
#define ACCORD_BACK_ATOMICS_BYSTANDERS_H

#include "back/atomics/survey.h"

typedef struct Bystander {
  Value instruction;
  int64_t tally;     // the number of the one that it follows
  Value own, target; // the region's parameters from which it and the updates start
} Bystander;

// Takes a list of the kernel's candidates. Gives a list, which is empty if the test would not pay.
Bystander *bystanders_find(const Kernel *kernel, const Candidate *candidates);
// Builds the host's test that none of them can touch its target.
Value bystanders_build_are_apart(const Kernel *kernel, const Bystander *bystanders);
// Says in their tags whether they are followers.
void bystanders_set_following(const Bystander *bystanders, bool follows);

#endif
