// Undoes what the front ends do that hides which variable an access belongs to.
#include "middle/constructs/prepare.h"

#include "middle/constructs/association.h"
#include "middle/constructs/derived.h"
#include "middle/constructs/descriptors.h"
#include "middle/constructs/function_result.h"
#include "middle/constructs/openmp.h"
#include "middle/constructs/optionals.h"
#include "middle/constructs/referents.h"
#include "middle/constructs/shared_addresses.h"
#include "middle/flang.h"
#include "middle/markers.h"
#include "middle/memory.h"

#define EXTENT_PIN "accord.extent"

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
    if (!LLVMIsAMemCpyInst(copy) || (!descriptor_is_local(LLVMGetOperand(copy, 0)) &&
                                     !descriptor_is_local(LLVMGetOperand(copy, 1))))
      continue;
    LLVMSetInstrParamAlignment(copy, 1, DESCRIPTOR_ALIGNMENT);
    LLVMSetInstrParamAlignment(copy, 2, DESCRIPTOR_ALIGNMENT);
  }
}

// Flang keeps equivalenced locals in an array of bytes, which it does not align.
static void align_equivalences(Value function) {
  enum { WIDEST_NUMBER = 16 };
  FOR_EACH_OF (memory, ir_all_instructions(function)) {
    if (!LLVMIsAAllocaInst(memory) || !flang_is_raw_storage(LLVMGetAllocatedType(memory)))
      continue;
    uint64_t bytes = LLVMGetArrayLength2(LLVMGetAllocatedType(memory));
    for (unsigned alignment = 2; alignment <= WIDEST_NUMBER && alignment <= bytes; alignment *= 2)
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
  Block entry = LLVMGetEntryBasicBlock(function);
  FOR_EACH_OF (block, ir_blocks(function)) {
    Value *fixed = NULL;
    FOR_EACH_OF (memory, ir_instructions(block))
      if (LLVMIsAAllocaInst(memory) && variable_storage_type(memory))
        arrput(fixed, memory);
    if (!fixed || block == entry || is_in_cycle(block))
      continue;
    FOR_EACH (memory, fixed)
      shim_move_before(memory, LLVMGetFirstInstruction(entry));
  }
}

static bool is_passed_to_user(Value descriptor) {
  FOR_EACH_OF (call, ir_users(descriptor))
    if (ir_is(call, LLVMCall) && !LLVMIsAIntrinsicInst(call) && !marker_name(call) &&
        !(ir_callee(call) && flang_runtime_name(ir_callee(call))))
      return true;
  return false;
}

// Whether it starts at a variable, or at the base of one that has a descriptor of its own.
static bool describes_variable(Value descriptor, ShimVariable *records) {
  Value base = descriptor_sole_store(descriptor) ? descriptor_field(descriptor, 0) : NULL;
  if (!base || LLVMIsAGlobalVariable(base))
    return base;
  Value source = ir_is(base, LLVMLoad) ? ir_base_of(ir_address_of(base)) : NULL;
  FOR_EACH (record, records)
    if (record.value == base ||
        (record.value == source && type_class(record.type) == TYPE_DESCRIPTOR))
      return true;
  return false;
}

// Where a result's size depends on an argument, flang declares the callee's dummy at the descriptor
// that it passes, which other statements may share. As a variable that would hide the array from
// its clauses, so the name is left on a descriptor that nothing uses.
static void disown_passed_descriptors(Value function) {
  Set *dummies = NULL;
  ShimVariable *records = variables_declared_in(function);
  FOR_EACH (record, records)
    if (record.is_argument)
      set_add(&dummies, record.value);
  FOR_EACH (record, records) {
    Value named = record.value;
    if (!descriptor_is_local(named) || set_has(dummies, named) || !is_passed_to_user(named) ||
        !describes_variable(named, records))
      continue;
    ir_before(named);
    Value nameless = ir_clone(named);
    FOR_EACH_OF (user, ir_users(named))
      ir_replace_operand(user, named, nameless);
  }
}

void prepare_early(Value function) {
  if (unit_is_fortran() && function_has_markers(function)) {
    disown_passed_descriptors(function);
    gather_temporaries(function);
  }
  if (unit_is_fortran())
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

// Each call gets a descriptor of its own, so that the shared one can be seen through.
static void unshare_descriptor(Value memory) {
  Value store = descriptor_sole_store(memory);
  if (!store || descriptor_rank(ir_accessed_type(store)) < 0 ||
      !descriptor_has_base(LLVMGetOperand(store, 0)))
    return;
  FOR_EACH_OF (user, ir_users(memory)) {
    if (!ir_is(user, LLVMCall) || LLVMIsAIntrinsicInst(user))
      continue;
    ir_before(user);
    Value own = ir_alloca(LLVMGetAllocatedType(memory));
    ir_store(LLVMGetOperand(store, 0), own);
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

static void release_extents_in_device_code(Value function, const Nesting *nesting) {
  FOR_EACH_OF (pin, ir_all_instructions(function))
    if (ir_calls(pin, EXTENT_PIN) && construct_compute(construct_around(nesting, ir_block_of(pin))))
      ir_erase(pin);
}

void prepare_finish(Value function) {
  FOR_EACH_OF (pin, ir_all_instructions(function))
    if (ir_calls(pin, EXTENT_PIN))
      ir_erase(pin);
  variables_drop(function);
}

// `*address = *address & mask | bits`
static bool sets_bit_field(Value store) {
  if (!ir_is(store, LLVMStore) || !ir_is(LLVMGetOperand(store, 0), LLVMOr))
    return false;
  Value kept = LLVMGetOperand(LLVMGetOperand(store, 0), 0);
  return ir_is(kept, LLVMAnd) && ir_address_of(LLVMGetOperand(kept, 0)) == ir_address_of(store);
}

static bool has_bit_field_set(Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (sets_bit_field(user))
      return true;
  return false;
}

// Setting a bit field reads the bits beside it, which would seem to come from the last iteration.
static void clear_bit_fields(Value function) {
  enum { LARGEST_IN_REGISTERS = 256 };
  FOR_EACH_OF (start, ir_all_instructions(function)) {
    if (!ir_calls_intrinsic(start, "llvm.lifetime.start"))
      continue;
    Value memory = LLVMGetOperand(start, 0);
    Type type = variable_storage_type(memory);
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
    if (descriptor_is_local(memory) && !variable_at(memory))
      unshare_descriptor(memory);
  clear_bit_fields(function);
  Value *pins = NULL;
  shim_visit_variables(function, pin_variable, &pins);
  shim_visit_variables(function, pin_extent, NULL);
  variables_drop(function);
  // One round leaves a table of descriptors that is copied whole, as for an internal procedure.
  ir_run_passes(function, "sroa<preserve-cfg>,sroa<preserve-cfg>,instsimplify");
  ir_fold_extractions(function);
  erase_idle_phis(function);
  FOR_EACH (pin, pins)
    ir_erase(pin);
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
  variables_read(function);
  referents_expose(function);
  prepare_constants(ir_blocks(function));
  Nesting nesting = nesting_find(function);
  release_extents_in_device_code(function, &nesting);
  shared_addresses_undo(function, &nesting);
  FOR_EACH (construct, nesting.constructs)
    if (construct->open && construct->directive->kind != DIRECTIVE_LOOP)
      let_arguments_escape(function);
  return nesting.constructs;
}
