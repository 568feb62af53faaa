// Turns Fortran's array statements into nests that can be shared out, with few temporaries.
#include "middle/loops/array_statements.h"

#include "middle/loops/array_calls.h"
#include "middle/loops/array_reductions.h"
#include "middle/loops/assignment.h"
#include "middle/loops/counting.h"
#include "middle/loops/hoisting.h"
#include "middle/loops/merging.h"
#include "middle/loops/statements.h"
#include "middle/loops/unread.h"
#include "middle/simplify.h"

static void settle(const Region *region, Value function) {
  simplify_to_values(function);
  unread_variables_remove(function);
  loops_hoist(region, function);
}

// The result of one call may be an argument of the next, and is known only once it is simplified.
static void expand_calls(const Region *region, Value function) {
  while (array_calls_expand(region, function))
    simplify_to_values(function);
  bool has_changed = array_reductions_expand(function);
  if (assignments_expand(region, function) || has_changed)
    simplify_to_values(function);
}

static void reshape_loops(const Region *region, Value function) {
  static bool (*const steps[])(const Forest *) = {short_lists_move_to_stack, short_lists_unroll,
                                                  stacks_index, products_turn, pieces_join};
  Forest *forest = forest_build_counted(region, function);
  for (size_t i = 0; i < COUNT_OF(steps); i++)
    if (steps[i](forest)) {
      forest_free(forest);
      settle(region, function);
      forest = forest_build_counted(region, function);
    }
  forest_free(forest);
}

void array_statements_prepare(const Region *region, Value function) {
  assert(unit_is_fortran());
  expand_calls(region, function);
  unread_variables_remove(function);
  loops_hoist(region, function);
  reshape_loops(region, function);
  temporaries_merge(region, function);
}
