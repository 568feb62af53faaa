// Follows a running value through all that is computed from it, to tell what kind it is.
#ifndef ACCORD_MIDDLE_LOOPS_WEBS_H
#define ACCORD_MIDDLE_LOOPS_WEBS_H

#include "middle/loops/loops.h"

typedef struct Web {
  const Loop *loop;       // null for the whole function
  const Capture *capture; // set if the loop is null
  Value start;
  Set *members;
  Value *steps;         // list: the same values, with the start first
  Value code, stranger; // stranger: the first user that does not fit
  bool as_truth;        // only whether it is zero counts
  bool is_flag;         // a C bool, which is 0 or 1
  bool drops_nan;       // a step replaces a running value that is a NaN
} Web;

// From a phi of the loop's header.
Web web_follow(const Loop *loop, Value phi);
// From a scalar's parameter up to its `result`.
Web web_follow_capture(const Capture *capture);
// Whether `last` is the start combined with other values by one operator, which `code` then names.
bool web_is_reduction(Web *web, Value last);
// Whether the value is only kept or replaced, and never looked at.
bool web_is_last_value(const Web *web);
// Whether a step hands on one of its operands, by a choice that does not depend on the web.
bool web_step_is_choice(const Web *web, Value step);
// Whether a reduction is the maximum or minimum of reals.
bool code_is_real_extreme(Value code);

#endif
