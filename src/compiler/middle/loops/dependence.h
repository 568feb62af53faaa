// Whether the iterations of a loop touch separate memory.
#ifndef ACCORD_MIDDLE_LOOPS_DEPENDENCE_H
#define ACCORD_MIDDLE_LOOPS_DEPENDENCE_H

#include "middle/loops/affine.h"

typedef struct Proof {
  Value condition;             // under which the loop is parallel; null if it never is
  const char *obstacle, *cure; // if it is not
  bool rests_on_aliasing;
  bool rests_on_mappings; // and so never holds for memory that the host shares
} Proof;

// Builds the condition before `scope`, which is the counted loop itself or one around it.
Proof dependence_test(const Forest *forest, const Loop *loop, const Loop *scope,
                      bool may_use_mappings);
// For a nest that fills an array with one store, and only reads otherwise: builds the condition
// under which it may fill the array at `base` instead. Null if there is none.
Value dependence_build_may_redirect(const Forest *forest, const Loop *loop, Value store,
                                    Value base);

#endif
