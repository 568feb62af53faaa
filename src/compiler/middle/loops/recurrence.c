// Values that one iteration hands to the next: reductions, last values, and true dependences.
//
// In SSA form a scalar can pass from one iteration to the next only through a phi of the header. So
// if each of those is an induction variable, a reduction or a last value (webs.c), or belongs to a
// search (places.c), no iteration needs a register of another. A reduction that a clause names is
// taken on the user's word.
#include "middle/loops/recurrence.h"

#include "middle/info.h"
#include "middle/intrinsics.h"
#include "middle/loops/webs.h"

#include <assert.h>

enum { LONGEST_PATH = 8 }; // of operations from a loop to its fold

static bool feeds_fold(const Loop *loop, Value value, int depth) {
  FOR_EACH_OF (user, ir_users(value)) {
    if (loop_has(loop, user))
      continue;
    if (intrinsic_of(user) == INTRINSIC_FOLD && LLVMGetOperand(user, 0) == loop->token &&
        LLVMGetOperand(user, 3) == value)
      return true;
    if (depth < LONGEST_PATH && (ir_is_pure(user) || ir_is(user, LLVMPHI)) &&
        feeds_fold(loop, user, depth + 1))
      return true;
  }
  return false;
}

static const Loop *outermost_associated(const Loop *loop) {
  while (loop->directive && loop->position)
    loop = loop->parent;
  return loop;
}

// An inner loop of a collapsed nest hands its result on to the outermost.
static bool is_declared(const Loop *loop, Value phi) {
  for (; loop != outermost_associated(loop); loop = loop->parent) {
    phi = ir_incoming(phi, loop->preheader);
    if (!ir_is(phi, LLVMPHI) || ir_block_of(phi) != loop->parent->header)
      return false;
  }
  return loop->directive && feeds_fold(loop, phi, 0);
}

static Recurrence classify(const Loop *loop, Value phi) {
  Web web = web_follow(loop, phi);
  Recurrence recurrence = {RECURRENCE_CARRIED, phi, loop};
  if (web_is_reduction(&web, ir_incoming(phi, loop->latch)))
    recurrence.kind = RECURRENCE_REDUCTION;
  else if (web_is_last_value(&web))
    recurrence.kind = RECURRENCE_LAST;
  recurrence.code = web.code;
  recurrence.steps = web.steps;
  if (recurrence.kind != RECURRENCE_CARRIED)
    recurrence.web = web.members;
  FOR_EACH_OF (user, ir_users(phi))
    if (loop_has(loop, user) && !web_step_is_choice(&web, user))
      recurrence.reader = user;
  if (is_declared(loop, phi))
    recurrence.kind = RECURRENCE_DECLARED;
  return recurrence;
}

// A clause gives its variable a fold of its own.
static bool has_declared_variable(Recurrence *recurrences, const Search *search) {
  FOR_EACH (recurrence, recurrences)
    if (recurrence.kind == RECURRENCE_DECLARED && set_has(search->web, recurrence.phi))
      return true;
  return false;
}

static void note_search(Recurrence *recurrences, const Search *search) {
  if (!search || has_declared_variable(recurrences, search))
    return;
  for (Recurrence *next = recurrences; next < recurrences + arrlen(recurrences); next++)
    if (set_has(search->web, next->phi)) {
      next->kind = RECURRENCE_PLACE;
      next->code = search->code;
      next->web = search->web;
      next->search = search;
    }
}

Recurrence *recurrences_of(const Loop *loop) {
  assert(loop->trips);
  Recurrence *list = NULL;
  FOR_EACH_OF (phi, ir_phis(loop->header))
    if (phi != loop->counter && !loop_induction(loop, phi))
      arrput(list, classify(loop, phi));
  FOR_EACH (recurrence, list)
    if (recurrence.kind == RECURRENCE_CARRIED)
      note_search(list, search_find(loop, recurrence.phi));
  return list;
}

bool recurrence_has_name(const Recurrence *recurrence) {
  return memory_variable_name(recurrence->loop->region, recurrence->phi);
}

const char *recurrence_name(const Recurrence *recurrence) {
  const char *name = memory_variable_name(recurrence->loop->region, recurrence->phi);
  return name ? name : "a temporary";
}

static const Loop *parallel_loop_around(const Forest *forest, Value *steps) {
  const Loop *found = NULL;
  FOR_EACH (step, steps)
    for (Loop *loop = loop_around_value(forest, step); loop; loop = loop->parent)
      if (loop_has_parallel_directive(loop))
        found = loop;
  return found;
}

static void reduce_capture(const Forest *forest, Capture *capture, Value result) {
  Value parameter = capture->value.parameter, last = LLVMGetOperand(result, 1);
  Web web = web_follow_capture(capture);
  const Loop *loop = parallel_loop_around(forest, web.steps);
  if (!loop || !web_is_reduction(&web, last))
    return;
  ir_before(result);
  LLVMReplaceAllUsesWith(parameter, reduction_identity(web.code, capture->type));
  intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, web.code, capture->target.parameter, last);
  capture->is_reduced = true;
  info_add(forest->region->function_name, loop->location, "Generating implicit reduction(%s:%s)",
           reduction_spelling(reduction_operator(web.code)), capture->variable.name);
}

void recurrences_find_in_region(Region *region) {
  assert(region->stage == REGION_SETTLED && region_is(region, DIRECTIVE_PARALLEL));
  Forest *forest = forest_build(region, region->function);
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++) {
    Capture *capture = &region->captures[i];
    if (!capture->target.parameter)
      continue;
    FOR_EACH_OF (result, ir_users(capture->target.parameter)) {
      reduce_capture(forest, capture, result);
      ir_erase(result);
    }
  }
  forest_free(forest);
}
