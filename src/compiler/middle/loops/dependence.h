// Whether the iterations of a loop touch separate memory.
#ifndef ACCORD_MIDDLE_LOOPS_DEPENDENCE_H
#define ACCORD_MIDDLE_LOOPS_DEPENDENCE_H

#include "middle/loops/loops.h"

typedef struct Proof {
  Value condition;             // under which the loop is parallel; null if it never is
  const char *obstacle, *cure; // if it is not
  bool rests_on_aliasing;
  bool rests_on_mappings; // and so never holds for memory that the host shares
} Proof;

// Builds the condition before `scope`, which is the loop itself or one around it. Mappings may be
// used only in a kernels construct.
// Needs: a current forest whose loops have all been through loop_count, this one with success, and
// a scope with a preheader. It finds little unless loops_hoist has run.
// Spoils: the builder's place. Invariant values move in front of the scope, and a test that fails
// leaves dead code there.
Proof dependence_test(const Forest *forest, const Loop *loop, const Loop *scope,
                      bool may_use_mappings);
// Builds, before the loop, the condition that none of the writes in it meets any of the other
// accesses in it, whatever their iterations.
// Needs: the same, with the loop as the scope, and accesses that have addresses.
// Spoils: the same.
Value dependence_build_apart(const Forest *forest, const Loop *loop, Access *writes,
                             Access *others);

#endif
