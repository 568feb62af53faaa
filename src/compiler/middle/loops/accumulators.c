// Keeps an element that an inner loop accumulates into, as `y[i] += a[i][j] * x[j]`, in a register.
//
// The loop reads and writes one address that it does not change. The element is instead read before
// the loop and written after it, and what remains is a scalar, which may turn out to be a
// reduction. Whatever runs the loop cannot tell, if no other access in it touches the element and
// nothing in it stops the program. Nothing else can without a race, as the loop has no atomic
// operation or call that could order the two.
//
// No access is added that the loop would not make. The element is read only if the loop runs, and
// then each iteration touches it. It is written only if the loop has written it.
//
// A loop that is to run in parallel on the user's word is left alone: to accumulate into memory
// there is a race, which is not ours to hide.
#include "middle/loops/accumulators.h"

#include "middle/info.h"
#include "middle/loops/apart.h"
#include "middle/loops/conditions.h"
#include "middle/loops/counting.h"
#include "middle/loops/invariants.h"
#include "middle/simplify.h"

typedef struct Accumulator {
  const Loop *loop;
  Value load, store;     // one of each
  Value *accesses;       // list: all that the loop makes to the element
  Access *others;        // list: the rest
  bool is_always_stored; // by each iteration
  Value before, after;   // the places around the loop
} Accumulator;

// ---- Finding them ----

static bool may_hold_accumulators(const Loop *loop) {
  if (!loop->parent || loop->children || !loop->trips || loop_has_parallel_directive(loop))
    return false;
  FOR_EACH (block, loop->blocks)
    if (ir_block_stops(block))
      return false;
  FOR_EACH_OF (access, memory_accesses(loop->blocks))
    if (!ir_is_plain_access(access.instruction) || ir_block_of(access.instruction) == loop->header)
      return false;
  return true;
}

// False unless the store is the first to an element that the loop also reads, and always touches.
static bool describe(const Forest *forest, Accumulator *found) {
  bool is_always_touched = false, is_first = true, has_passed = false;
  FOR_EACH_OF (access, memory_accesses(found->loop->blocks)) {
    Value own = access.instruction;
    if (access.address != ir_address_of(found->store) ||
        ir_accessed_type(own) != ir_accessed_type(found->store)) {
      arrput(found->others, access);
      continue;
    }
    bool always_runs = loop_always_runs(forest, found->loop, ir_block_of(own));
    is_always_touched |= always_runs;
    found->is_always_stored |= always_runs && access.writes;
    has_passed |= own == found->store;
    is_first &= has_passed || !access.writes;
    if (!access.writes)
      found->load = own;
    arrput(found->accesses, own);
  }
  return is_first && is_always_touched && found->load;
}

static bool stores_to_fixed_element(const Loop *loop, Value instruction) {
  return ir_is(instruction, LLVMStore) &&
         loop_make_invariant(loop, ir_address_of(instruction), false) &&
         !memory_is_local(memory_base(ir_address_of(instruction)));
}

// In the order of the loops. What else may touch the elements is still open.
static Accumulator *find_candidates(const Forest *forest) {
  Accumulator *candidates = NULL;
  forest_count_loops(forest);
  FOR_EACH (loop, forest->loops) {
    if (!may_hold_accumulators(loop))
      continue;
    FOR_EACH_OF (store, ir_instructions_of(loop->blocks)) {
      Accumulator found = {loop, .store = store, .before = ir_terminator(loop->preheader),
                           .after = ir_first_after_phis(loop->exit)};
      if (stores_to_fixed_element(loop, store) && describe(forest, &found))
        arrput(candidates, found);
    }
  }
  return candidates;
}

static bool stands_apart(const Region *region, const Accumulator *accumulator) {
  Access element = memory_access_of(accumulator->store);
  FOR_EACH (other, accumulator->others)
    if (memory_may_overlap(region, &element, &other))
      return false;
  return true;
}

// ---- Rewriting ----

// Builds a variable that says whether the loop has stored the element.
static Value track_stores(const Accumulator *accumulator) {
  Value flag = ir_variable(ir_bool(false));
  FOR_EACH (access, accumulator->accesses)
    if (ir_is(access, LLVMStore)) {
      ir_before(access);
      ir_store(ir_bool(true), flag);
    }
  return flag;
}

// Leaves the scalar in a variable, whose name becomes that of a reduction.
static void promote(const Accumulator *accumulator, const char *name) {
  Type type = LLVMTypeOf(accumulator->load);
  ir_before(accumulator->before);
  Value variable = ir_alloca(type), runs = condition_positive(accumulator->loop->trips);
  ir_rename(variable, name);
  ir_store(LLVMConstNull(type), variable);
  ir_begin_if(runs);
  ir_store(ir_clone(accumulator->load), variable);
  ir_before(accumulator->before);
  Value flag = accumulator->is_always_stored ? NULL : track_stores(accumulator);
  ir_before(accumulator->after);
  ir_begin_if(flag ? ir_load(ir_i1, flag) : runs);
  Value last = ir_load(type, variable);
  LLVMSetOperand(ir_clone(accumulator->store), 0, last);
  FOR_EACH (access, accumulator->accesses)
    LLVMSetOperand(access, ir_address_position(access), variable);
}

void accumulators_promote(const Region *region) {
  Forest *forest = forest_build(region, region->function);
  Accumulator *chosen = NULL;
  FOR_EACH_OF (candidate, find_candidates(forest))
    if (stands_apart(region, &candidate))
      arrput(chosen, candidate);
  forest_free(forest);
  FOR_EACH (accumulator, chosen) {
    const char *name = memory_path(region, memory_base(ir_address_of(accumulator.store))).text;
    if (name)
      info_add(region->function_name, accumulator.loop->location,
               "Accumulating into the element of `%s` in a register", name);
    promote(&accumulator, name ? name : "");
  }
  if (chosen)
    simplify_tidy(region->function);
}

// ---- With a test at launch ----

// What the one outermost loop has loaded is known only before that.
static Block block_for_tests(const Forest *forest) {
  bool is_alone = arrlen(forest->roots) == 1 && forest->roots[0]->preheader;
  return is_alone ? forest->roots[0]->preheader : LLVMGetEntryBasicBlock(forest->function);
}

// Adds to a condition, or returns null if there is no such test.
static Value build_apart(const Forest *forest, Nest *nests, const Accumulator *accumulator,
                         Value condition) {
  FOR_EACH (other, accumulator->others) {
    Value apart = apart_build_test(forest, nests, memory_access_of(accumulator->store), other);
    if (!apart || !value_rests_on_launch(apart))
      return NULL;
    ir_at_end(block_for_tests(forest));
    if (value_rests_on_arguments(apart))
      apart = ir_rebuild(apart, NULL);
    else if (arrlen(forest->roots) > 1)
      return NULL;
    condition = ir_and(condition, apart);
  }
  return condition;
}

Value accumulators_promote_if_apart(Value function, Nest *nests) {
  Forest *forest = forest_build(NULL, function);
  Accumulator *chosen = NULL;
  Value condition = ir_bool(true);
  FOR_EACH_OF (candidate, find_candidates(forest)) {
    Value stricter = nest_of_loop(nests, candidate.loop)
                         ? NULL
                         : build_apart(forest, nests, &candidate, condition);
    if (!stricter || stricter == ir_bool(false))
      continue;
    arrput(chosen, candidate);
    condition = stricter;
  }
  forest_free(forest);
  if (!chosen)
    return NULL;
  FOR_EACH (accumulator, chosen)
    promote(&accumulator, "");
  ir_run_passes(function, "mem2reg");
  return condition;
}
