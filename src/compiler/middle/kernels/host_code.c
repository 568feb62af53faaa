// Makes the host's share of a kernels construct reach the device's memory through the runtime.
#include "middle/kernels/kernel.h"

#include "abi/abi.h"
#include "middle/intrinsics.h"
#include "middle/loops/late_results.h"
#include "middle/memory.h"

#include <assert.h>

static bool is_on_host(Value address) {
  Value base = memory_base(address);
  return (LLVMIsAAllocaInst(base) && ir_has_tag(base, TAG_HOST)) || LLVMIsAConstant(base);
}

static void read_device(Value handle, Value load) {
  Type type = LLVMTypeOf(load);
  Value address = ir_address_of(load);
  ir_before(load);
  Value cell = ir_variable(LLVMConstNull(type));
  // A hoisted load reads nothing if its loop has no iterations.
  Value nothing = memory_find_nothing();
  if (nothing)
    ir_begin_if(ir_compare(LLVMIntNE, address, nothing));
  ir_call("accord_read_device", ir_void, handle, address, cell, ir_int64(ir_size_of(type)));
  LLVMSetOperand(load, 0, cell);
  LLVMSetAlignment(load, 1);
}

static void store_result(Value handle, Value result) {
  Value value = LLVMGetOperand(result, 1);
  ir_before(result);
  Value cell = ir_alloca(LLVMTypeOf(value)), target = LLVMGetOperand(result, 0);
  ir_store(value, cell);
  ir_begin_if(LLVMBuildIsNotNull(ir_builder, target, ""));
  Value bytes = ir_int64(ir_size_of(LLVMTypeOf(value)));
  if (ir_is_pointer(value) || descriptor_rank(LLVMTypeOf(value)) >= 0)
    ir_call("accord_store_pointer", ir_void, handle, target, cell, bytes, ir_int32(0));
  else
    ir_call("accord_store_scalar", ir_void, handle, target, cell, bytes);
  ir_erase(result);
}

static void write_result(Value handle, Value store) {
  Value address = ir_address_of(store);
  ir_after(store);
  Value cell = ir_alloca(ir_accessed_type(store));
  ir_call("accord_write_result", ir_void, handle, address, cell,
          ir_int64(ir_accessed_bytes(store)));
  LLVMSetOperand(store, 1, cell);
  LLVMSetAlignment(store, 1);
}

// Of an alloca, or of private storage.
static Value build_bytes(Value memory) {
  if (!LLVMIsAAllocaInst(memory))
    return LLVMGetOperand(memory, 1);
  Value bytes = variable_build_bytes(memory, NULL);
  return bytes ? bytes : ir_int64(1);
}

// The room to align it further than the runtime does, which is also the mask for that.
static int64_t slack_for(Value memory) {
  if (!LLVMIsAAllocaInst(memory) || LLVMGetAlignment(memory) <= ACCORD_TEMPORARY_ALIGNMENT)
    return 0;
  return LLVMGetAlignment(memory) - 1;
}

static void move_to_device(Value handle, Value memory) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_is_annotation(user))
      ir_erase(user);
  if (ir_is_unused(memory))
    return;
  ir_before(memory);
  Value bytes = build_bytes(memory);
  int64_t slack = slack_for(memory);
  Value address = ir_call("accord_temporary", ir_pointer, handle, ir_add(bytes, ir_int64(slack)));
  if (slack) {
    Value negated =
        LLVMBuildNeg(ir_builder, LLVMBuildPtrToInt(ir_builder, address, ir_i64, ""), "");
    address = ir_offset(address, ir_and(negated, ir_int64(slack)));
  }
  ir_replace(memory, address);
}

void region_finish_host_code(const Region *region) {
  assert(region->stage == REGION_SPLIT);
  Value handle = region->handle.parameter, *instructions = ir_all_instructions(region->function);
  FOR_EACH (instruction, instructions) {
    Intrinsic intrinsic = intrinsic_of(instruction);
    if (ir_block_of(instruction) && ir_has_tag(instruction, TAG_RESULT))
      write_result(handle, instruction);
    if (!ir_block_of(instruction) || ir_has_tag(instruction, TAG_HOST))
      continue;
    if (ir_is(instruction, LLVMLoad) && !is_on_host(ir_address_of(instruction))) {
      read_device(handle, instruction);
    } else if (intrinsic == INTRINSIC_RESULT) {
      store_result(handle, instruction);
    } else if (LLVMIsAAllocaInst(instruction) || intrinsic == INTRINSIC_STORAGE) {
      move_to_device(handle, instruction);
    } else if (intrinsic == INTRINSIC_RELEASE) {
      ir_before(instruction);
      ir_call("accord_drop_temporary", ir_void, handle, LLVMGetOperand(instruction, 0));
      ir_erase(instruction);
    }
  }
}
