// Gives all lanes the last value that a loop leaves in a scalar which stays in memory.
//
// A scalar in registers gets this from middle/loops/folds.c. One whose address goes to a routine is
// not in SSA form, and no phi shows that it outlives the loop. Lanes cannot share it either, as it
// may be a temporary of each iteration too. So each lane works on its own copy, and keeps what the
// latest of its iterations to set the scalar left there. A fold then picks the latest of all.
//
// An iteration has set the scalar if it ran a store to it, or if the bits have changed. That misses
// only a routine, or a pointer, that writes the very value which the lane's copy already holds.
#include "back/lowering/last_stores.h"

#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"
#include "back/lowering/sharing.h"
#include "middle/effects.h"
#include "middle/memory.h"

#include <assert.h>
#include <limits.h>
#include <sys/param.h>

// ---- Which scalars ----

static bool may_be_written_in(Set *blocks, Value scalar) {
  FOR_EACH_OF (user, memory_users(scalar))
    if (set_has(blocks, ir_block_of(user)) && memory_user_writes(user, scalar) &&
        (!ir_is(user, LLVMCall) || effects_may_write(effects_of_call(user, scalar))))
      return true;
  return false;
}

// After such a user, nothing can tell what the scalar held.
static bool ends_value(Value user, Value scalar) {
  int64_t size = ir_size_of(variable_storage_type(scalar));
  if (sharing_plain_target(user) != scalar)
    return ir_calls_intrinsic(user, "llvm.lifetime.start") ||
           ir_calls_intrinsic(user, "llvm.lifetime.end");
  if (ir_is(user, LLVMStore))
    return ir_accessed_bytes(user) == size;
  int64_t bytes;
  return ir_constant_of(LLVMGetOperand(user, 2), &bytes) && bytes == size;
}

static bool may_read(Value user, Value scalar) {
  return !ir_is_annotation(user) && (!ir_is(user, LLVMStore) || memory_user_leaks(user, scalar));
}

// The loop's own next run does not count: a temporary that a routine sets would seem to be read.
static bool is_read_after(const Nest *nest, Set *blocks, Value scalar) {
  Set *users = NULL, *seen = NULL;
  FOR_EACH_OF (user, memory_users(scalar))
    if (!set_has(blocks, ir_block_of(user)))
      set_add(&users, user);
  Block *pending = NULL;
  arrput(pending, nest_exit(nest));
  FOR_EACH (block, pending) {
    Value at = LLVMGetFirstInstruction(block);
    for (; at && !(set_has(users, at) && ends_value(at, scalar)); at = LLVMGetNextInstruction(at))
      if (set_has(users, at) && may_read(at, scalar))
        return true;
    if (at)
      continue;
    FOR_EACH_OF (next, ir_successors(block))
      if (set_add(&seen, next))
        arrput(pending, next);
  }
  return false;
}

// ---- The scalar's bits, in words of 64 ----

enum { WORD_BYTES = 8 };

static Type word_type(Value scalar, ptrdiff_t word) {
  int64_t rest = ir_size_of(variable_storage_type(scalar)) - word * WORD_BYTES;
  return LLVMIntTypeInContext(ir_context, CHAR_BIT * MIN(rest, WORD_BYTES));
}

static Value load_word(Value scalar, ptrdiff_t word) {
  Value load = ir_load(word_type(scalar, word), ir_offset(scalar, ir_int64(word * WORD_BYTES)));
  LLVMSetAlignment(load, MIN(LLVMGetAlignment(scalar), WORD_BYTES));
  return ir_widen(ir_freeze(load), false);
}

static Value store_word(Value scalar, ptrdiff_t word, Value bits) {
  bits = ir_resize(bits, word_type(scalar, word));
  Value store = ir_store(bits, ir_offset(scalar, ir_int64(word * WORD_BYTES)));
  LLVMSetAlignment(store, MIN(LLVMGetAlignment(scalar), WORD_BYTES));
  return store;
}

// ---- Tracking ----

// A lane's variables for one scalar and one nest. The optimiser makes registers of them.
typedef struct Tracker {
  Value scalar;
  Value now, when; // the running iteration, and the latest that has set the scalar, or -1
  Value is_stored; // in the running iteration
  Value *seen;     // list, by word: what the iteration started with
  Value *kept;     // the same: what the latest left
} Tracker;

static Value new_variable(Lowering *lowering, Value start) {
  Value variable = ir_variable(start);
  set_add(&lowering->per_lane, variable);
  return variable;
}

// Unset bits could seem to change, so they are given some value.
static Tracker start_tracking(Lowering *lowering, const Nest *nest, Value scalar,
                              ValueMap **conditions) {
  Tracker tracker = {scalar};
  ir_at_end(nest_preheader(nest));
  tracker.now = new_variable(lowering, ir_int64(0));
  tracker.when = new_variable(lowering, ir_int64(-1));
  tracker.is_stored = new_variable(lowering, ir_bool(false));
  for (int64_t word = 0; word * WORD_BYTES < ir_size_of(variable_storage_type(scalar)); word++) {
    Value bits = load_word(scalar, word);
    map_put(conditions, store_word(scalar, word, bits), ir_bool(false));
    arrput(tracker.seen, new_variable(lowering, bits));
    arrput(tracker.kept, new_variable(lowering, bits));
  }
  return tracker;
}

// A store that was built for an inner nest sets the scalar only under its condition.
static void note_stores(const Tracker *tracker, Set *blocks, ValueMap *conditions) {
  FOR_EACH_OF (user, memory_users(tracker->scalar)) {
    Value target = sharing_plain_target(user);
    if (!target || memory_base(target) != tracker->scalar || !set_has(blocks, ir_block_of(user)))
      continue;
    Value sets = map_get(conditions, user);
    ir_after(user);
    ir_store(sets ? ir_or(ir_load(ir_i1, tracker->is_stored), sets) : ir_bool(true),
             tracker->is_stored);
  }
}

static void store_if(Value condition, Value value, Value variable) {
  ir_store(ir_select(condition, value, ir_load(LLVMTypeOf(value), variable)), variable);
}

// Once the loops are one, each round of the outermost is an iteration, with the code between them.
// A lane may take those in any order.
static void end_iterations(const Tracker *tracker, const Nest *nest) {
  Value now = ir_int64(0), *words = NULL;
  ir_at_end(nest_latch(nest, arrlen(nest->counters) - 1));
  FOR_EACH (counter, nest->counters)
    now = ir_add(ir_multiply(now, nest_trips(nest, counter_index)), counter);
  ir_store(now, tracker->now);

  ir_at_end(nest_latch(nest, 0));
  Value is_set = ir_load(ir_i1, tracker->is_stored);
  ir_store(ir_bool(false), tracker->is_stored);
  FOR_EACH (seen, tracker->seen) {
    arrput(words, load_word(tracker->scalar, seen_index));
    is_set = ir_or(is_set, ir_compare(LLVMIntNE, arrlast(words), ir_load(ir_i64, seen)));
    ir_store(arrlast(words), seen);
  }
  now = ir_load(ir_i64, tracker->now);
  Value is_latest = ir_and(is_set, ir_compare(LLVMIntSGE, now, ir_load(ir_i64, tracker->when)));
  store_if(is_latest, now, tracker->when);
  FOR_EACH (word, words)
    store_if(is_latest, word, tracker->kept[word_index]);
}

// Each word travels with its iteration, and so all come from the same one.
static void fold_words(const Tracker *tracker, Value token, ValueMap **conditions) {
  Value code = reduction_code(REDUCTION_LAST, NUMBER_SIGNED), pair = LLVMConstNull(bits_type());
  pair = ir_with_element(pair, 0, ir_load(ir_i64, tracker->when));
  FOR_EACH (kept, tracker->kept) {
    Value own = ir_with_element(pair, 1, ir_load(ir_i64, kept));
    Value last = intrinsic_build(INTRINSIC_FOLD, bits_type(), token, code,
                                 reduction_identity(code, bits_type()), own);
    Value when = ir_element(last, 0);
    Value bits = ir_element(last, 1);
    Value was_set = ir_compare(LLVMIntSGE, when, ir_int64(0));
    bits = ir_select(was_set, bits, load_word(tracker->scalar, kept_index));
    map_put(conditions, store_word(tracker->scalar, kept_index, bits), was_set);
  }
}

// A reduction's copy has a fold of its own.
static bool is_lanes_scalar(const Lowering *lowering, Value memory) {
  return set_has(lowering->per_lane, memory) && memory_is_scalar(memory) &&
         !ir_has_tag(memory, TAG_PER_LANE);
}

static void fold_nest(Lowering *lowering, ptrdiff_t token, Value *scalars, ValueMap **conditions) {
  const Nest *nest = &lowering->nests[token];
  Set *blocks = NULL;
  FOR_EACH_OF (block, nest_blocks(nest))
    set_add(&blocks, block);
  FOR_EACH (scalar, scalars) {
    if (!may_be_written_in(blocks, scalar) || !is_read_after(nest, blocks, scalar))
      continue;
    Tracker tracker = start_tracking(lowering, nest, scalar, conditions);
    note_stores(&tracker, blocks, *conditions);
    end_iterations(&tracker, nest);
    ir_before(ir_first_after_phis(nest_exit(nest)));
    fold_words(&tracker, ir_int32(token), conditions);
  }
}

// Inner nests come later in the list, and are done first.
void last_stores_fold(Lowering *lowering) {
  assert(lowering->has_lanes && scopes_are_current(lowering));
  Value *scalars = NULL;
  ValueMap *conditions = NULL;
  FOR_EACH_OF (memory, ir_all_instructions(lowering->function))
    if (is_lanes_scalar(lowering, memory))
      arrput(scalars, memory);
  for (ptrdiff_t token = arrlen(lowering->nests) - 1; token >= 0; token--)
    if (lowering->nests[token].inside != lowering->nests[token].outside)
      fold_nest(lowering, token, scalars, &conditions);
}
