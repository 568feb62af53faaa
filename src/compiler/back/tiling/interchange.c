// Takes a vector loop out of the sequential loop around it.
//
// A product that was written for a processor has its sum in the middle: for each `j`, perhaps a
// loop over `i` that clears `c(i,j)`, and then a loop over `k` around one over `i` that adds to it.
// Here one loop over `i` goes around the whole body, and each of the old ones runs only that
// iteration.
//
// That reorders only what belongs to different values of `i`, and they share nothing. All stores
// are in the inner nests, and go to one place, which depends on `i` and on nothing else that the
// body changes. Each nest is as long, parallel, and always stores, so the places differ. Any read
// is of the same place within a nest, or stays clear of all of them. No scalar leaves a nest, and
// the rest of the body has no effects, so each `i` can run it for itself.
#include "back/tiling/interchange.h"

#include "back/lowering/nests.h"
#include "back/tiling/space.h"
#include "middle/loops/affine.h"
#include "middle/loops/apart.h"
#include "middle/loops/counting.h"
#include "middle/loops/invariants.h"

typedef struct Body {
  const Forest *forest;
  Nest *nests;
  const Loop *root, *loop; // the gang nest's outermost and innermost
  Access *accesses;        // list
  Access store;            // one of them
} Body;

static bool always_stores(const Body *body, const Loop *loop) {
  FOR_EACH_OF (access, memory_accesses(loop->blocks))
    if (access.writes && loop_always_runs(body->forest, loop, ir_block_of(access.instruction)))
      return true;
  return false;
}

static bool are_nests_simple(const Body *body) {
  bool is_any_enclosed = false;
  for (const Nest *nest = body->nests + 1; nest < body->nests + arrlen(body->nests); nest++) {
    const Loop *loop = loop_around(body->forest, nest_header(nest, 0));
    if (!loop_is_within(loop, body->loop) || loop->children || !loop->trips ||
        loop_has_recurrences(loop) || !always_stores(body, loop) ||
        loop_has(body->root, nest_trips(nest, 0)) || loop_has(body->root, nest_condition(nest)))
      return false;
    is_any_enclosed |= loop->parent != body->loop;
  }
  return is_any_enclosed;
}

// Gives its address with the counter of the first inner nest in place of its own nest's. False
// unless it is in such a nest, and nothing else in the body moves it.
static bool find_place(const Body *body, Access access, Address *place) {
  const Loop *loop = loop_around_value(body->forest, access.instruction);
  if (loop == body->loop || !nest_of_loop(body->nests, loop))
    return false;
  Affine affine = {body->forest, body->loop};
  *place = affine_address(&affine, access.address, access.instruction);
  Shape shape = affine_shape(&affine, place->offset);
  FOR_EACH (stride, shape.strides)
    if (stride.loop != loop && stride.loop != body->loop)
      return false;
  Value first = LLVMBasicBlockAsValue(nest_header(&body->nests[1], 0));
  return shape_coefficient(&shape, loop) && !loop_has(body->loop, place->base) &&
         polynomial_substitute(&place->offset, LLVMBasicBlockAsValue(loop->header),
                               polynomial_single(1, first));
}

static bool is_at_the_place(const Body *body, Access access) {
  Address own, its;
  return find_place(body, access, &own) && find_place(body, body->store, &its) &&
         own.base == its.base && access.bytes == body->store.bytes &&
         polynomials_are_equal(own.offset, its.offset);
}

// Null if there is none. The stores stand under different guards, and so each is asked.
static Value build_stays_clear(const Body *body, Access read) {
  Value condition = ir_bool(true);
  FOR_EACH (write, body->accesses) {
    if (!write.writes)
      continue;
    Value apart = apart_build_test(body->forest, body->nests, write, read);
    if (!apart)
      return NULL;
    ir_at_end(body->root->preheader);
    condition = ir_and(condition, apart);
  }
  return condition;
}

static Value build_condition(Body *body) {
  body->accesses = memory_accesses(body->loop->blocks);
  FOR_EACH (access, body->accesses) {
    if (!ir_address_of(access.instruction))
      return NULL;
    if (access.writes)
      body->store = access;
  }
  Value condition = ir_bool(true);
  FOR_EACH (access, body->accesses) {
    if (is_at_the_place(body, access))
      continue;
    Value clear = access.writes ? NULL : build_stays_clear(body, access);
    if (!clear)
      return NULL;
    condition = ir_and(condition, clear);
  }
  ir_at_end(body->root->preheader);
  for (const Nest *nest = body->nests + 1; nest < body->nests + arrlen(body->nests); nest++) {
    Value is_as_long = ir_compare(LLVMIntEQ, nest_trips(nest, 0), nest_trips(&body->nests[1], 0));
    condition = ir_and(condition, ir_and(is_as_long, nest_condition(nest)));
  }
  return condition;
}

// Returns the new loop's counter. The share goes before it.
static Value surround_body(const Loop *loop, Value share, Value trips) {
  Block first = space_first_in_body(loop), last = ir_predecessors(loop->latch)[0];
  Value after, entry = ir_terminator(shim_split_edge(loop->header, first));
  shim_move_before(share, entry);
  ir_before(entry);
  Value counter = ir_begin_loop(trips, &after);
  LLVMSetSuccessor(ir_terminator(last), 0, LLVMGetInsertBlock(ir_builder));
  LLVMSetSuccessor(ir_terminator(ir_block_of(counter)), 0, first);
  LLVMSetSuccessor(after, 0, loop->latch);
  return counter;
}

static void run_one_iteration(const Nest *nest, Value counter) {
  Block header = nest_header(nest, 0);
  Value branch = ir_terminator(header);
  LLVMSetSuccessor(ir_terminator(nest_latch(nest, 0)), 0, nest_exit(nest));
  ir_replace(nest->counters[0], counter);
  ir_before(branch);
  LLVMBuildBr(ir_builder, LLVMGetSuccessor(branch, 0));
  ir_erase(branch);
}

static void rewrite(Kernel *copy, const Loop *loop) {
  Nest *kept = &copy->nests[1];
  Value counter = surround_body(loop, kept->share, nest_trips(kept, 0));
  while (arrlen(copy->nests) > 2) {
    Nest nest = arrpop(copy->nests);
    run_one_iteration(&nest, counter);
    ir_erase(nest.share);
  }
  run_one_iteration(kept, counter);
  kept->counters[0] = counter;
}

Value interchange_inner_nests(Kernel *copy) {
  if (arrlen(copy->nests) < 2)
    return NULL;
  space_isolate_bodies(copy);
  Forest *forest = forest_build_counted(NULL, copy->function);
  Body body = {forest, copy->nests, loop_around_value(forest, copy->nests[0].counters[0]),
               loop_around_value(forest, arrlast(copy->nests[0].counters))};
  bool is_simple =
      !body.root->parent && !loop_has_recurrences(body.loop) && are_nests_simple(&body);
  Value condition = is_simple ? build_condition(&body) : NULL;
  forest_free(forest);
  if (condition)
    rewrite(copy, body.loop);
  return condition;
}
