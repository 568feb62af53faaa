// Keeps the stores of reductions' results from making the host wait between launches.
//
// The host finishes a reduction, so a store of its result to an element or a member can be launched
// only after a wait. Such a store moves behind the code that follows, as far as nothing touches its
// place. Both places run exactly once, unless the program stops, so nothing can tell. The nests in
// between are then launched before that wait.
//
// If all that the construct does with an object is a few such stores, no kernel needs to make them.
// The host does, and the object is passed as a reduction's variable is, without a transfer.
#include "middle/loops/late_results.h"

#include "middle/alias_tags.h"
#include "middle/loops/loops.h"

// Each store is a transfer if the object is present, and more would cost more than a launch.
enum { MOST_STORES_BY_HOST = 4 };

// What a value outside the loops is computed from.
typedef struct Sources {
  bool has_result, has_load;
  Set *seen;
} Sources;

// The runtime mostly knows a member's bounds without asking the device.
static bool is_bound(Value load) {
  return ir_is(load, LLVMLoad) && unit_is_fortran() && !alias_tags_say_data(load);
}

static void trace(const Forest *forest, Value value, Sources *sources) {
  if (!LLVMIsAInstruction(value) || !set_add(&sources->seen, value))
    return;
  if (loop_around_value(forest, value) || intrinsic_of(value) == INTRINSIC_FOLD)
    sources->has_result = true;
  else if (ir_is_pure(value) || ir_is(value, LLVMPHI))
    FOR_EACH_OF (operand, ir_operands(value))
      trace(forest, operand, sources);
  else if (!is_bound(value))
    sources->has_load = true;
}

static bool is_store_between_loops(const Forest *forest, Value store) {
  return ir_is(store, LLVMStore) && ir_is_plain_access(store) &&
         !loop_around_value(forest, store) && !memory_is_local(memory_base(ir_address_of(store)));
}

static bool stores_result(const Forest *forest, Value store) {
  Sources sources = {0};
  if (is_store_between_loops(forest, store))
    trace(forest, LLVMGetOperand(store, 0), &sources);
  return sources.has_result;
}

// ---- Moving ----

// The blocks that run exactly once, in their order.
static Block *find_spine(const Forest *forest) {
  Block *blocks = ir_blocks_in_order(forest->function), *ends = NULL, *spine = NULL;
  FOR_EACH (block, blocks)
    if (ir_is(ir_terminator(block), LLVMRet))
      arrput(ends, block);
  FOR_EACH (block, blocks)
    if (arrlen(ends) == 1 && shim_dominates(forest->analyses, block, ends[0]) &&
        !loop_around(forest, block) && !block_is_on_cycle(block))
      arrput(spine, block);
  return spine;
}

// Only its own name leads to a Fortran variable that is no target, and so no other's descriptor
// does. The accesses that stand for flang's runtime lack the tags that would say so.
static bool is_out_of_reach(const Region *region, Value store, const Access *access) {
  Value own = ir_base_of(ir_address_of(store));
  const Capture *capture = LLVMIsAArgument(own) ? region_capture_of(region, own) : NULL;
  if (!access->address || !capture || capture->kind != CAPTURE_OBJECT || !capture->is_distinct ||
      !unit_is_fortran() || !alias_tags_say_no_target(store) || memory_leaks(own))
    return false;
  Value base = memory_base(access->address), descriptor = ir_operand_if(base, LLVMExtractValue, 0);
  const Capture *other =
      descriptor && LLVMIsAArgument(descriptor) ? region_capture_of(region, descriptor) : NULL;
  return ir_is(base, LLVMLoad) || (other && other->is_distinct);
}

static bool may_pass(const Forest *forest, Value store, Block *blocks) {
  Access own = memory_access_of(store);
  FOR_EACH_OF (access, memory_accesses(blocks))
    if (access.instruction != store &&
        !shim_comes_first(forest->analyses, access.instruction, store) &&
        !is_out_of_reach(forest->region, store, &access) &&
        memory_may_overlap(forest->region, &own, &access))
      return false;
  return true;
}

static void move_late(const Forest *forest, Value store, Block *spine, ptrdiff_t first) {
  ptrdiff_t last = first;
  while (last + 1 < arrlen(spine) &&
         may_pass(forest, store, ir_blocks_from(spine[last], spine[last + 1])))
    last++;
  if (last > first)
    shim_move_before(store, ir_first_after_phis(spine[last]));
}

// ---- Storing on the host ----

static void leave_to_host(const Forest *forest, const Capture *capture) {
  Value *stores = memory_users(capture->value.parameter);
  Sources sources = {0};
  FOR_EACH (store, stores) {
    if (!is_store_between_loops(forest, store) ||
        memory_user_leaks(store, capture->value.parameter) ||
        ir_base_of(ir_address_of(store)) != capture->value.parameter)
      return;
    trace(forest, LLVMGetOperand(store, 0), &sources);
    trace(forest, ir_address_of(store), &sources);
  }
  if (!sources.has_result || sources.has_load || arrlen(stores) > MOST_STORES_BY_HOST)
    return;
  FOR_EACH (store, stores) {
    ir_tag(store, TAG_HOST, NULL);
    ir_tag(store, TAG_RESULT, NULL);
  }
}

void results_store_late(const Region *region) {
  if (!region_is(region, DIRECTIVE_KERNELS))
    return;
  Forest *forest = forest_build(region, region->function);
  bool has_results = false;
  FOR_EACH_OF (store, ir_all_instructions(region->function))
    has_results |= stores_result(forest, store);
  Block *spine = has_results ? find_spine(forest) : NULL;
  for (ptrdiff_t i = arrlen(spine) - 1; i >= 0; i--) {
    Value *instructions = ir_instructions(spine[i]);
    for (ptrdiff_t k = arrlen(instructions) - 1; k >= 0; k--)
      if (stores_result(forest, instructions[k]))
        move_late(forest, instructions[k], spine, i);
  }
  FOR_EACH (capture, region->captures)
    if (has_results && capture.kind == CAPTURE_OBJECT && capture.is_distinct &&
        capture.value.parameter)
      leave_to_host(forest, &capture);
  forest_free(forest);
}
