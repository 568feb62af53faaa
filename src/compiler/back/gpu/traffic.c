// Spares a lane trips to memory in long stretches of straight code.
//
// A solver that works on its arrays in place has hundreds of statements in a row. LLVM gives up its
// search for an earlier value after a hundred instructions, and ptxas moves no load past a store.
// So each statement would wait for memory in turn, and few lanes cannot hide that.
//
// A stretch holds only plain accesses and pure operations, so all of it runs once it has begun, and
// nothing in it can order it against another lane. Any access by another lane that could tell the
// difference is therefore a race. Within it, two accesses change places only if LLVM or a test of
// distances.c proves them apart, and one stands for another only if LLVM proves the same address
// and they have the same type.
#include "back/gpu/traffic.h"

#include "back/gpu/distances.h"

// A lane holds this many loaded values at once, in at most twice as many registers.
enum { LOADS_AT_ONCE = 24 };
// Bounds the work for each access.
enum { FARTHEST_ACCESS = 600 };

typedef struct Facts {
  ShimAliases *aliases;
  const Separation *separation; // may be null
} Facts;

static ShimOverlap overlap_of(Facts facts, Value first, Value second) {
  if (facts.separation && separation_shows_apart(facts.separation, first, second))
    return SHIM_APART;
  return shim_overlap(facts.aliases, first, second);
}

// The plain accesses of each stretch in the block, in order.
static Value **find_stretches(Block block) {
  Value **stretches = NULL, *accesses = NULL;
  FOR_EACH_OF (instruction, ir_instructions(block))
    if (ir_is_plain_access(instruction)) {
      arrput(accesses, instruction);
    } else if (accesses && !ir_is_pure(instruction)) {
      arrput(stretches, accesses);
      accesses = NULL;
    }
  return stretches;
}

// ---- Repeated accesses ----

// The nearest access in that direction with the same address and type, unless one of the kind
// `rival` may touch the place on the way.
static Value find_repeat(Facts facts, Value *accesses, ptrdiff_t own, ptrdiff_t step,
                         LLVMOpcode rival) {
  for (ptrdiff_t i = own + step;
       i >= 0 && i < arrlen(accesses) && (i - own) * step < FARTHEST_ACCESS; i += step) {
    if (!ir_block_of(accesses[i]))
      continue;
    ShimOverlap overlap = overlap_of(facts, accesses[own], accesses[i]);
    if (overlap == SHIM_SAME_ADDRESS &&
        ir_accessed_type(accesses[i]) == ir_accessed_type(accesses[own]))
      return accesses[i];
    if (overlap != SHIM_APART && ir_is(accesses[i], rival))
      return NULL;
  }
  return NULL;
}

static void drop_repeated_loads(Facts facts, Value *accesses) {
  FOR_EACH (load, accesses) {
    if (!ir_is(load, LLVMLoad) || ir_is_read_only_load(load))
      continue;
    Value earlier = find_repeat(facts, accesses, load_index, -1, LLVMStore);
    if (earlier)
      ir_replace(load, ir_is(earlier, LLVMStore) ? LLVMGetOperand(earlier, 0) : earlier);
  }
}

static void drop_overwritten_stores(Facts facts, Value *accesses) {
  FOR_EACH (store, accesses)
    if (ir_is(store, LLVMStore) &&
        ir_is(find_repeat(facts, accesses, store_index, 1, LLVMLoad), LLVMStore))
      ir_erase(store);
}

// ---- Loads together ----

// Moves a value before the position, with all that it needs. False if that cannot be done.
static bool hoist(Value value, Value position) {
  if (!LLVMIsAInstruction(value) || ir_block_of(value) != ir_block_of(position) ||
      shim_precedes(value, position))
    return true;
  if (value == position || !(ir_is_read_only_load(value) || ir_is_pure(value)))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!hoist(operand, position))
      return false;
  shim_move_before(value, position);
  return true;
}

typedef struct Batch {
  Value last_load;
  int count;
  Value *stores; // list: those that follow it
} Batch;

static bool join_batch(Facts facts, const Batch *batch, Value load) {
  if (!batch->last_load || batch->count == LOADS_AT_ONCE)
    return false;
  if (!batch->stores)
    return true;
  FOR_EACH (store, batch->stores)
    if (overlap_of(facts, load, store) != SHIM_APART)
      return false;
  Value position = LLVMGetNextInstruction(batch->last_load);
  if (!hoist(ir_address_of(load), position))
    return false;
  shim_move_before(load, position);
  return true;
}

// ptxas moves read-only loads itself. One that cannot join a batch starts the next.
static void batch_loads(Facts facts, Value *accesses) {
  Batch batch = {0};
  FOR_EACH (access, accesses) {
    if (!ir_block_of(access) || ir_is_read_only_load(access))
      continue;
    if (ir_is(access, LLVMStore))
      arrput(batch.stores, access);
    else if (join_batch(facts, &batch, access))
      batch = (Batch){access, batch.count + 1, batch.stores};
    else
      batch = (Batch){access, 1, NULL};
  }
}

static bool has_store(Value *accesses) {
  FOR_EACH (access, accesses)
    if (ir_is(access, LLVMStore))
      return true;
  return false;
}

static void reduce_stretch(Facts facts, Value *accesses) {
  drop_repeated_loads(facts, accesses);
  drop_overwritten_stores(facts, accesses);
  batch_loads(facts, accesses);
}

static Separation **build_separations(Value function, ShimAliases *aliases) {
  Separation **separations = NULL;
  ShimAnalyses *analyses = shim_analyse(function);
  ShimEvolution *evolution = shim_start_evolution(analyses, aliases);
  FOR_EACH_OF (block, ir_blocks(function)) {
    if (!shim_loop_header(analyses, block))
      continue;
    FOR_EACH_OF (accesses, find_stretches(block)) {
      Separation *separation = separation_build(aliases, evolution, accesses);
      if (separation)
        arrput(separations, separation);
    }
  }
  shim_stop_evolution(evolution);
  shim_forget(analyses);
  return separations;
}

void traffic_reduce(Value function) {
  ShimAliases *aliases = shim_start_aliases(function);
  FOR_EACH_OF (block, ir_blocks(function))
    FOR_EACH_OF (accesses, find_stretches(block))
      if (has_store(accesses))
        reduce_stretch((Facts){aliases, NULL}, accesses);
  FOR_EACH_OF (separation, build_separations(function, aliases))
    reduce_stretch((Facts){aliases, separation}, separation_add_copy(separation));
  shim_stop_aliases(aliases);
}

// Loads gather before the first store or real arithmetic that follows one of them. They pass no
// call, which might not return.
static void issue_loads_first(Block block) {
  Value position = NULL;
  bool follows_load = false;
  FOR_EACH_OF (instruction, ir_instructions(block)) {
    if (ir_is(instruction, LLVMCall) && !ir_is_pure(instruction))
      return;
    if (!position && follows_load &&
        (ir_is(instruction, LLVMStore) || LLVMCanValueUseFastMathFlags(instruction)))
      position = instruction;
    follows_load |= ir_is_read_only_load(instruction);
    if (position && ir_is_read_only_load(instruction))
      hoist(instruction, position);
  }
}

void traffic_issue_loads_first(Value function) {
  FOR_EACH_OF (block, ir_blocks(function))
    issue_loads_first(block);
}
