// Moves what does not change in a loop in front of it, loads included.
//
// The analyses take a value to be invariant if it stands outside the loop, so this comes before
// them. It moves only what addresses and bounds are made of; the optimiser sees to the rest. A load
// moves only if no write in the loop can reach it. One by another gang meanwhile would be a race.
#include "middle/loops/hoisting.h"

#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"
#include "middle/loops/counting.h"
#include "middle/loops/invariants.h"

#include <sys/param.h>

static bool operands_are_invariant(const Loop *loop, Value instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    if (loop_has(loop, LLVMGetOperand(instruction, i)))
      return false;
  return true;
}

// Private memory starts afresh in each iteration.
static bool is_renewed_in(const Loop *loop, Value base) {
  if (!memory_is_local(base))
    return false;
  FOR_EACH_OF (user, ir_users(base))
    if (ir_is_annotation(user) && loop_has(loop, user))
      return true;
  return false;
}

// The captured object that a load reads a member of, or null.
static const Capture *object_read_by(const Forest *forest, Value load) {
  int64_t offset, bytes;
  Value base = ir_split_offset(ir_address_of(load), &offset);
  if (!forest->region || !LLVMIsAArgument(base))
    return NULL;
  const Capture *capture = region_capture_of(forest->region, base);
  bool is_member = capture && capture->kind == CAPTURE_OBJECT &&
                   type_class(capture->variable.type) == TYPE_RECORD &&
                   ir_constant_of(capture->bytes, &bytes) && offset >= 0 && offset < bytes;
  return is_member ? capture : NULL;
}

// The size of the records at an address, or 0.
static int64_t record_bytes(const Forest *forest, Value base) {
  if (ir_is(base, LLVMGetElementPtr)) {
    Type element = LLVMGetGEPSourceElementType(base);
    bool is_element =
        LLVMGetNumOperands(base) == 2 && LLVMGetTypeKind(element) == LLVMStructTypeKind;
    return is_element ? ir_size_of(element) : 0;
  }
  Metadata type = memory_path(forest->region, base).type;
  if (type_class(type) == TYPE_ARRAY)
    type = type_element(type);
  return type_class(type) == TYPE_RECORD ? MAX(type_bytes(type), 0) : 0;
}

// Whether any of the bytes from `first` to `end` of a base is read on every way to the loop.
static bool is_read_before(const Forest *forest, const Loop *loop, Value base, int64_t first,
                           int64_t end) {
  Value *addresses = NULL;
  arrput(addresses, base);
  FOR_EACH (address, addresses) {
    int64_t offset;
    if (ir_split_offset(address, &offset) != base)
      continue;
    FOR_EACH_OF (user, ir_users(address))
      if (ir_is(user, LLVMGetElementPtr))
        arrput(addresses, user);
      else if (ir_is(user, LLVMLoad) && offset >= first && offset < end &&
               ir_function_of(user) == forest->function &&
               shim_comes_first(forest->analyses, user, ir_terminator(loop->preheader)))
        return true;
  }
  return false;
}

// A Fortran record is there as a whole if any member has been read. So is a polymorphic scalar of
// the construct's, unless it is absent. Null for a load from anything else.
static Value build_has_record(const Forest *forest, const Loop *loop, Value load) {
  int64_t offset;
  Value base = ir_split_offset(memory_unguarded(ir_address_of(load)), &offset);
  int64_t bytes = unit_is_fortran() && offset >= 0 ? record_bytes(forest, base) : 0;
  if (!bytes)
    return NULL;
  int64_t first = offset - offset % bytes;
  if (is_read_before(forest, loop, base, first, first + bytes))
    return ir_bool(true);
  Value descriptor = ir_operand_if(base, LLVMExtractValue, 0);
  if (!first && descriptor && LLVMIsAArgument(descriptor) &&
      descriptor_rank(LLVMTypeOf(descriptor)) == 0)
    return LLVMBuildIsNotNull(ir_builder, base, "");
  return NULL;
}

// Builds the condition under which a load may run before the loop: it cannot fault, or the loop
// would make it too, unless the program stops first. Null if none is known.
static Value build_may_load(const Forest *forest, const Loop *loop, Value load) {
  if (ir_block_of(load) == loop->header || shim_can_speculate(load) || ir_has_tag(load, TAG_SAFE))
    return ir_bool(true);
  ir_at_end(loop->preheader);
  const Capture *object = object_read_by(forest, load);
  if (object) {
    ir_tag(load, TAG_SAFE, NULL);
    bool may_be_absent = unit_is_fortran() && !variable_storage_type(object->root);
    if (!may_be_absent)
      return ir_bool(true);
    return LLVMBuildIsNotNull(ir_builder, object->value.parameter, "");
  }
  Value has_record = build_has_record(forest, loop, load);
  if (has_record)
    return has_record;
  if (!loop->trips || !loop_always_runs(forest, loop, ir_block_of(load)))
    return NULL;
  return condition_positive(loop->trips);
}

static void hoist_load(const Forest *forest, const Loop *loop, Access *accesses, Value load) {
  if (is_renewed_in(loop, memory_base(ir_address_of(load))) ||
      memory_may_change(forest->region, accesses, load))
    return;
  Value condition = build_may_load(forest, loop, load);
  if (!condition)
    return;
  if (condition != ir_bool(true))
    load_guard(load, condition);
  shim_move_before(load, ir_terminator(loop->preheader));
}

static void hoist_from(const Forest *forest, const Loop *loop, Access *accesses) {
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks)) {
    if (!operands_are_invariant(loop, instruction))
      continue;
    if (instruction_is_plain_load(instruction) &&
        (ir_is_pointer(instruction) || ir_is_integer(instruction)))
      hoist_load(forest, loop, accesses, instruction);
    else if (instruction_can_run_anywhere(instruction))
      shim_move_before(instruction, ir_terminator(loop->preheader));
  }
}

// Inner loops come first, so that a value can leave a whole nest. A bound must be hoisted before
// its loop can be counted, and most loads can be hoisted only from a counted loop.
void loops_hoist(const Region *region, Value function) {
  for (int round = 0; round < 2; round++) {
    Forest *forest = forest_build(region, function);
    for (ptrdiff_t i = arrlen(forest->loops) - 1; i >= 0; i--) {
      Loop *loop = forest->loops[i];
      if (!loop->preheader)
        continue;
      Access *accesses = memory_accesses(loop->blocks);
      hoist_from(forest, loop, accesses);
      loop_count(loop);
      hoist_from(forest, loop, accesses);
    }
    forest_free(forest);
    ir_run_passes(function, "early-cse<memssa>,instsimplify,dce");
  }
}
