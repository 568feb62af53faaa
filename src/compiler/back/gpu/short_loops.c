// Finds the arrays of a lane that could live in registers if some sizes were known.
//
// Each subscript is followed back through arithmetic. At the index of a loop, the loop's test is
// followed too. The array qualifies if all that ends in constants and keys. A parallel loop starts
// at its lane's number, and so is never among the loops. What is found here only says what is worth
// trying: small_sizes.c looks at the outcome.
#include "back/gpu/short_loops.h"

#include "back/gpu/lane_arrays.h"
#include "back/gpu/launch_values.h"
#include "back/gpu/stack.h"
#include "back/lowering/storage.h"
#include "middle/loops/conditions.h"
#include "middle/loops/counting.h"
#include "middle/loops/invariants.h"

// An array that was declared larger than this is not meant for a few elements.
enum { LARGEST_DECLARED_BYTES = 512 };

typedef struct Trace {
  const Forest *forest;
  Value array;
  Set *seen;
  Value *loads, *tests; // lists
  Loop **loops;
} Trace;

// ---- One array ----

static Value test_of(const Loop *loop) {
  Block ends[] = {loop->header, loop->latch};
  for (size_t i = 0; i < COUNT_OF(ends) && ends[i]; i++)
    FOR_EACH_OF (next, ir_successors(ends[i]))
      if (!set_has(loop->members, next))
        return condition_of_branch(ir_terminator(ends[i]));
  return NULL;
}

static bool follow_index(Trace *trace, Value phi) {
  Loop *loop = loop_around_value(trace->forest, phi);
  if (!loop || loop->header != ir_block_of(phi) || !loop->latch || !test_of(loop))
    return false;
  if (set_add(&trace->seen, loop)) {
    arrput(trace->loops, loop);
    arrput(trace->tests, test_of(loop));
  }
  return true;
}

// A call with no arguments asks which lane runs it, or the like.
static bool follow_step(Trace *trace, Value value) {
  if (ir_is(value, LLVMPHI))
    return follow_index(trace, value);
  return ir_is_pure(value) && (!ir_is(value, LLVMCall) ||
                               (LLVMIsAIntrinsicInst(value) && LLVMGetNumArgOperands(value) > 0));
}

// The list may grow meanwhile.
static bool follow(Trace *trace, Value **roots) {
  FOR_EACH (root, *roots) {
    Value *pending = NULL;
    arrput(pending, root);
    FOR_EACH (value, pending) {
      if (!LLVMIsAInstruction(value) || value == trace->array || !set_add(&trace->seen, value))
        continue;
      if (ir_is(value, LLVMLoad) && ir_is_integer(value) && is_launch_value(value)) {
        arrput(trace->loads, value);
        continue;
      }
      if (!follow_step(trace, value))
        return false;
      FOR_EACH_OF (operand, ir_operands(value))
        arrput(pending, operand);
    }
  }
  return true;
}

static bool may_be_small(Value array) {
  if (ir_calls(array, CALL_LANE_ARRAY))
    return !LLVMIsAConstant(LLVMGetOperand(array, LANE_ARRAY_ROOM));
  return !variable_storage_type(array) ||
         ir_size_of(variable_storage_type(array)) <= LARGEST_DECLARED_BYTES;
}

// The first `in_subscripts` of the trace's loads were met outside the tests.
static bool trace_array(Trace *trace, ptrdiff_t *in_subscripts) {
  Value *subscripts = lane_array_subscripts(trace->array);
  if (!may_be_small(trace->array) || !follow(trace, &subscripts))
    return false;
  *in_subscripts = arrlen(trace->loads);
  return follow(trace, &trace->tests) && trace->loads;
}

// ---- Keys ----

static bool loads_the_same(Value other, Value load) {
  return instruction_is_plain_load(other) && ir_same_expression(other, load);
}

// The key stands for every load of the same place, and for each of those in the map.
static Key make_key(ShortLoops *found, Value load, ValueMap **keys) {
  ir_before(found->start);
  Guess guess = guess_of(load);
  Value first = launch_value_build(load);
  bool has_started = false;
  FOR_EACH_OF (other, ir_all_instructions(found->forest->function))
    if ((has_started |= other == found->start) && loads_the_same(other, load))
      map_put(keys, other, first);
  return (Key){first, guess};
}

static Key key_for(ShortLoops *found, Value load, ValueMap **keys) {
  FOR_EACH (key, found->all.keys)
    if (key.load == map_get(*keys, load))
      return key;
  arrput(found->all.keys, make_key(found, load, keys));
  return arrlast(found->all.keys);
}

// ---- All arrays ----

static void add_array(Dependents *dependents, const Trace *trace, Set **known) {
  arrput(dependents->arrays, trace->array);
  FOR_EACH (loop, trace->loops)
    if (set_add(known, loop))
      arrput(dependents->loops, loop);
}

typedef struct Search {
  ShortLoops *found;
  ValueMap *keys;
  Set *in_all, *in_by_ends;
} Search;

static void examine(Search *search, Value array) {
  ShortLoops *found = search->found;
  Trace trace = {found->forest, array};
  ptrdiff_t in_subscripts;
  if (!trace_array(&trace, &in_subscripts))
    return;
  add_array(&found->all, &trace, &search->in_all);
  Key *others = NULL;
  bool needs_size = false;
  FOR_EACH (load, trace.loads) {
    Key key = key_for(found, load, &search->keys);
    needs_size |= key.guess.source && load_index < in_subscripts;
    if (!key.guess.source)
      arrput(others, key);
  }
  if (needs_size)
    return;
  add_array(&found->by_ends, &trace, &search->in_by_ends);
  FOR_EACH (key, others)
    if (set_add(&search->in_by_ends, key.load))
      arrput(found->by_ends.keys, key);
}

// The loads that are replaced stay, unused, since one of them may be the start.
ShortLoops short_loops_find(Value kernel) {
  ShortLoops found = {.forest = forest_build(NULL, kernel), .start = stack_gather_frame(kernel)};
  Search search = {&found};
  FOR_EACH_OF (array, lane_arrays_in(kernel))
    examine(&search, array);
  for (ptrdiff_t i = 0; i < hmlen(search.keys); i++)
    LLVMReplaceAllUsesWith((Value)search.keys[i].key, search.keys[i].value);
  FOR_EACH (loop, found.all.loops)
    loop_count(loop);
  forest_free(found.forest);
  return found;
}
