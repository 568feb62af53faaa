// Undoes what the front ends do that hides which variable an access belongs to.
#include "middle/constructs/prepare.h"

#include "middle/constructs/association.h"
#include "middle/constructs/derived.h"
#include "middle/constructs/function_result.h"
#include "middle/constructs/openmp.h"
#include "middle/constructs/optionals.h"
#include "middle/constructs/reference.h"
#include "middle/constructs/referents.h"
#include "middle/flang.h"
#include "middle/markers.h"
#include "middle/memory.h"

#define EXTENT_PIN "accord.extent"

static bool is_descriptor_temporary(Value memory) {
  return LLVMIsAAllocaInst(memory) && descriptor_rank(LLVMGetAllocatedType(memory)) >= 0;
}

// A function stays on its thread, so a thread's own variable can be named like any other global.
static void expose_thread_locals(Value function) {
  if (ir_has_attribute(function, LLVMAttributeFunctionIndex, "presplitcoroutine"))
    return;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_calls_intrinsic(call, "llvm.threadlocal.address"))
      ir_replace(call, LLVMGetOperand(call, 0));
}

// Gives flang's copies of descriptors their true alignment, so that they do not become byte loads.
static void align_copies(Value function) {
  FOR_EACH_OF (copy, ir_all_instructions(function)) {
    if (!LLVMIsAMemCpyInst(copy) || (!is_descriptor_temporary(LLVMGetOperand(copy, 0)) &&
                                     !is_descriptor_temporary(LLVMGetOperand(copy, 1))))
      continue;
    LLVMSetInstrParamAlignment(copy, 1, 8);
    LLVMSetInstrParamAlignment(copy, 2, 8);
  }
}

// Flang keeps equivalenced locals in an array of bytes, which it does not align.
static void align_equivalences(Value function) {
  FOR_EACH_OF (memory, unit_is_fortran() ? ir_all_instructions(function) : NULL) {
    Type type = LLVMIsAAllocaInst(memory) ? LLVMGetAllocatedType(memory) : NULL;
    uint64_t bytes = type && flang_is_raw_storage(type) ? LLVMGetArrayLength2(type) : 0;
    for (unsigned alignment = 2; alignment <= 16 && alignment <= bytes; alignment *= 2)
      if (LLVMGetAlignment(memory) < alignment)
        LLVMSetAlignment(memory, alignment);
  }
}

static bool is_in_cycle(Block block) {
  FOR_EACH_OF (successor, ir_successors(block))
    FOR_EACH_OF (later, ir_blocks_from(successor, NULL))
      if (later == block)
        return true;
  return false;
}

// Flang leaves an OpenMP region's temporaries outside the entry block, where LLVM promotes none.
static void gather_temporaries(Value function) {
  FOR_EACH_OF (block, ir_blocks(function)) {
    Value *fixed = NULL;
    FOR_EACH_OF (memory, block == LLVMGetEntryBasicBlock(function) ? NULL : ir_instructions(block))
      if (LLVMIsAAllocaInst(memory) && variable_storage_type(memory))
        arrput(fixed, memory);
    FOR_EACH_OF (memory, fixed && !is_in_cycle(block) ? fixed : NULL)
      shim_move_before(memory, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
  }
}

void prepare_early(Value function) {
  if (unit_is_fortran() && function_has_markers(function))
    gather_temporaries(function);
  align_equivalences(function);
  expose_thread_locals(function);
  if (unit_is_fortran())
    openmp_expose(function);
  if (unit_is_fortran() && function_has_markers(function))
    optionals_expose(function);
  derived_prepare(function);
  align_copies(function);
  function_result_separate(function);
}

// The store that makes a temporary describe existing data. Such a descriptor never changes.
static Value sole_description(Value memory) {
  Value found = NULL;
  FOR_EACH_OF (user, ir_users(memory)) {
    bool is_copy_in = LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == memory;
    bool is_store = ir_is(user, LLVMStore) && ir_address_of(user) == memory;
    if (is_copy_in || (is_store && found))
      return NULL;
    found = is_store ? user : found;
  }
  if (!found || descriptor_rank(ir_accessed_type(found)) < 0)
    return NULL;
  Value base = shim_inserted_value(LLVMGetOperand(found, 0), 0);
  return base && !LLVMIsNull(base) ? found : NULL;
}

// Each call gets a descriptor of its own, so that the shared one can be seen through.
static void unshare_descriptor(Value memory) {
  Value description = sole_description(memory);
  FOR_EACH_OF (user, ir_users(memory)) {
    if (!description || !ir_is(user, LLVMCall) || LLVMIsAIntrinsicInst(user))
      continue;
    ir_before(user);
    Value own = ir_alloca(LLVMGetAllocatedType(memory));
    ir_store(LLVMGetOperand(description, 0), own);
    ir_replace_operand(user, memory, own);
  }
}

static void pin_variable(void *pins, const ShimVariable *found) {
  Value memory = ir_base_of(found->value);
  // An optional dummy of the host procedure is a choice between a copy of its descriptor and null.
  bool is_optional = ir_is(memory, LLVMSelect) && descriptor_temporary(memory);
  if (!found->declared || !(LLVMIsAAllocaInst(memory) || is_optional) ||
      marker_owns_variable(variable_from(found).name))
    return;
  ir_after(memory);
  arrput(*(Value **)pins, ir_call("accord.pin", ir_void, memory));
}

// Only the debug info may refer to an array's extent, which would then be dropped as dead code.
static void pin_extent(void *context, const ShimVariable *found) {
  (void)context;
  if (found->declared || !LLVMIsAInstruction(found->value) || LLVMTypeOf(found->value) != ir_i64)
    return;
  ir_after(found->value);
  ir_call(EXTENT_PIN, ir_void, found->value);
}

static void release_extents(Value function, bool only_in_device_code) {
  FOR_EACH_OF (pin, ir_all_instructions(function))
    if (ir_calls(pin, EXTENT_PIN) &&
        (!only_in_device_code || construct_compute(construct_around(ir_block_of(pin)))))
      ir_erase(pin);
}

void prepare_release_extents(Value function) {
  release_extents(function, false);
}

static bool has_bit_field_set(Value memory) {
  FOR_EACH_OF (user, memory_users(memory)) {
    Value merged = ir_is(user, LLVMStore) ? LLVMGetOperand(user, 0) : NULL;
    Value kept = merged && ir_is(merged, LLVMOr) ? LLVMGetOperand(merged, 0) : NULL;
    if (kept && ir_is(kept, LLVMAnd) &&
        ir_address_of(LLVMGetOperand(kept, 0)) == ir_address_of(user))
      return true;
  }
  return false;
}

// Setting a bit field reads the bits beside it, which would seem to come from the last iteration.
static void clear_bit_fields(Value function) {
  enum { LARGEST_IN_REGISTERS = 256 };
  FOR_EACH_OF (start, ir_all_instructions(function)) {
    Value memory =
        ir_calls_intrinsic(start, "llvm.lifetime.start") ? LLVMGetOperand(start, 0) : NULL;
    Type type = memory ? variable_storage_type(memory) : NULL;
    if (!type || ir_size_of(type) > LARGEST_IN_REGISTERS || !has_bit_field_set(memory))
      continue;
    ir_after(start);
    LLVMBuildMemSet(ir_builder, memory, LLVMConstNull(ir_i8), ir_int64(ir_size_of(type)), 1);
  }
}

// Phis that only feed each other would carry a value out of a construct.
static void erase_idle_phis(Value function) {
  Value *phis = NULL, *needed = NULL;
  Set *is_needed = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (ir_is(instruction, LLVMPHI))
      arrput(phis, instruction);
    else
      arrput(needed, instruction);
  FOR_EACH (user, needed)
    for (int i = 0; i < LLVMGetNumOperands(user); i++)
      if (ir_is(LLVMGetOperand(user, i), LLVMPHI) && set_add(&is_needed, LLVMGetOperand(user, i)))
        arrput(needed, LLVMGetOperand(user, i));
  FOR_EACH (phi, phis)
    if (!set_has(is_needed, phi))
      ir_replace(phi, LLVMGetPoison(LLVMTypeOf(phi)));
}

// The user's variables stay in memory, and the compiler's temporaries become values.
static void promote_temporaries(Value function) {
  variables_read(function);
  FOR_EACH_OF (memory, ir_instructions(LLVMGetEntryBasicBlock(function)))
    if (is_descriptor_temporary(memory) && !variable_at(memory))
      unshare_descriptor(memory);
  clear_bit_fields(function);
  Value *pins = NULL;
  shim_visit_variables(function, pin_variable, &pins);
  shim_visit_variables(function, pin_extent, NULL);
  // One round leaves a table of descriptors that is copied whole, as for an internal procedure.
  ir_run_passes(function, "sroa<preserve-cfg>,sroa<preserve-cfg>,instsimplify");
  ir_fold_extractions(function);
  erase_idle_phis(function);
  FOR_EACH (pin, pins)
    ir_erase(pin);
  variables_read(function);
}

void prepare_constants(Block *blocks) {
  Value *constants = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAConstantExpr(operand) || LLVMIsAConstantStruct(operand))
        arrput(constants, operand);
  Value *globals = NULL;
  FOR_EACH (constant, constants) {
    if (LLVMIsAGlobalVariable(constant))
      arrput(globals, constant);
    else if (!LLVMIsAGlobalValue(constant))
      FOR_EACH_OF (operand, ir_operands(constant))
        arrput(constants, operand);
  }
  Set *done = NULL;
  FOR_EACH (global, globals)
    if (set_add(&done, global))
      shim_expand_constants(global, LLVMGetBasicBlockParent(blocks[0]));
}

static bool holds_pointer(Value value) {
  return ir_is_pointer(value) || descriptor_rank(LLVMTypeOf(value)) >= 0 ||
         ir_is(value, LLVMPtrToInt);
}

static bool encloses(const Construct *outer, const Construct *inner) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

// A private copy of a strided array has strides of its own.
static bool depends_on_stride(Value value, Set **seen) {
  int64_t offset;
  if (ir_is(value, LLVMLoad))
    return variable_descriptor_type(ir_split_offset(ir_address_of(value), &offset)) &&
           offset >= DESCRIPTOR_FIRST_STRIDE &&
           (offset - DESCRIPTOR_FIRST_STRIDE) % DESCRIPTOR_DIMENSION_BYTES == 0;
  if (LLVMIsAInstruction(value) && ir_is_integer(value) && ir_is_pure(value) &&
      set_add(seen, value))
    FOR_EACH_OF (operand, ir_operands(value))
      if (depends_on_stride(operand, seen))
        return true;
  return false;
}

static bool must_recompute(Value value, Block use) {
  if (!LLVMIsAInstruction(value))
    return false;
  Construct *defined = construct_around(ir_block_of(value)), *used = construct_around(use);
  if (defined == used || variable_at(value))
    return false;
  Set *seen = NULL;
  if (unit_is_fortran() && depends_on_stride(value, &seen))
    return true;
  if (ir_is_pure(value))
    return holds_pointer(value) || !encloses(defined, used);
  // Flang shares a read of a descriptor only where the descriptor cannot change.
  bool leaves_device = construct_compute(defined) && !encloses(construct_compute(defined), used);
  int64_t offset;
  return ir_is(value, LLVMLoad) && (ir_is_pointer(value) || leaves_device) && unit_is_fortran() &&
         variable_descriptor_type(ir_split_offset(ir_address_of(value), &offset));
}

// Flang computes an address once and uses it on both sides of a marker.
static void recompute_operands(Value user, ValueMap **copies) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    Value operand = LLVMGetOperand(user, i);
    Value position = ir_is(user, LLVMPHI) ? ir_terminator(LLVMGetIncomingBlock(user, i)) : user;
    if (!must_recompute(operand, ir_block_of(position)))
      continue;
    Value copy = position == user ? map_get(*copies, operand) : NULL;
    if (!copy) {
      ir_before(position);
      copy = ir_clone(operand);
      ValueMap *elsewhere = NULL;
      recompute_operands(copy, position == user ? copies : &elsewhere);
      if (position == user)
        map_put(copies, operand, copy);
    }
    LLVMSetOperand(user, i, copy);
  }
}

// An associate name in device code may share its address with code beyond a marker that names the
// same element. Once it is no variable, each side computes the address from the element's own.
static void forget_shared_association(void *context, const ShimVariable *found) {
  (void)context;
  Value address = found->value;
  const Variable *variable = variable_at(address);
  if (!variable || variable->line != found->line ||
      !(ir_is(address, LLVMGetElementPtr) || ir_is(address, LLVMLoad)))
    return;
  Construct *home = construct_around(ir_block_of(address));
  Construct *around = construct_around(ir_block_of(found->position));
  if (!around || !(construct_compute(around) || around->directive->kind == DIRECTIVE_LOOP))
    return;
  bool is_shared = around != home;
  FOR_EACH_OF (user, home ? ir_users(address) : NULL)
    is_shared |= !encloses(home, construct_around(ir_block_of(user)));
  if (is_shared)
    variable_forget(address);
}

// A dummy argument may be read and written at a `wait`, long after the call that mapped it.
static void let_arguments_escape(Value function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    ir_remove_attribute(function, i + 1, "captures");
    ir_remove_attribute(function, i + 1, "noalias");
    ir_remove_attribute(function, i + 1, "readonly");
  }
}

Construct **prepare_function(Value function) {
  shim_remove_unreachable(function);
  if (unit_is_fortran())
    associations_expose(function);
  promote_temporaries(function);
  referents_expose(function);
  prepare_constants(ir_blocks(function));
  Construct **constructs = constructs_find(function);
  shim_remove_unreachable(function);
  release_extents(function, true);
  if (unit_is_fortran())
    shim_visit_variables(function, forget_shared_association, NULL);
  FOR_EACH_OF (block, ir_blocks(function)) {
    ValueMap *copies = NULL;
    FOR_EACH_OF (instruction, ir_instructions(block))
      recompute_operands(instruction, &copies);
  }
  FOR_EACH (construct, constructs)
    if (construct->open && construct->directive->kind != DIRECTIVE_LOOP)
      let_arguments_escape(function);
  return constructs;
}
