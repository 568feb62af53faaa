// What code reads and writes, which objects its addresses point into, and where they go.
#include "middle/memory.h"

#include "middle/callees.h"
#include "middle/intrinsics.h"

static void add_access(Access **list, Value instruction, Value address, Value bytes, bool writes) {
  arrput(*list, ((Access){instruction, address, bytes, writes}));
}

Access memory_access_of(Value instruction) {
  return (Access){instruction, ir_address_of(instruction), ir_int64(ir_accessed_bytes(instruction)),
                  !ir_is(instruction, LLVMLoad)};
}

static void add_call(Access **list, Value call) {
  if (LLVMIsAMemIntrinsic(call)) {
    add_access(list, call, LLVMGetOperand(call, 0), LLVMGetOperand(call, 2), true);
    if (!LLVMIsAMemSetInst(call))
      add_access(list, call, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), false);
    return;
  }
  switch (intrinsic_of(call)) {
  case INTRINSIC_CONTRIBUTE:
    add_access(list, call, LLVMGetOperand(call, CONTRIBUTE_ADDRESS),
               ir_int64(ir_size_of(LLVMTypeOf(LLVMGetOperand(call, CONTRIBUTE_PART)))), true);
    break;
  case INTRINSIC_FOLD_MEMORY:
    add_access(list, call, LLVMGetOperand(call, ARRAY_TO), NULL, true);
    add_access(list, call, LLVMGetOperand(call, ARRAY_MEMORY), NULL, false);
    break;
  case INTRINSIC_FILL:
    add_access(list, call, LLVMGetOperand(call, ARRAY_MEMORY), NULL, true);
    break;
  case INTRINSIC_NONE:
    if (!ir_is_annotation(call) && !call_has(call, CALLEE_ALLOCATES) &&
        !call_has(call, CALLEE_FREES) && (shim_reads_memory(call) || shim_has_effects(call)))
      add_access(list, call, NULL, NULL, shim_has_effects(call));
    break;
  default:
    break;
  }
}

Access *memory_accesses(Block *blocks) {
  Access *list = NULL;
  FOR_EACH (block, blocks) {
    // What happens on the way to a stop is never seen.
    if (ir_block_stops(block))
      continue;
    FOR_EACH_OF (instruction, ir_instructions(block))
      if (ir_address_of(instruction))
        arrput(list, memory_access_of(instruction));
      else if (ir_is(instruction, LLVMCall))
        add_call(&list, instruction);
      else if (shim_has_effects(instruction) && !LLVMIsATerminatorInst(instruction))
        add_access(&list, instruction, NULL, NULL, true);
  }
  return list;
}

bool memory_is_written_in(Block *blocks) {
  FOR_EACH_OF (access, memory_accesses(blocks))
    if (access.writes)
      return true;
  return false;
}

#define NOTHING_ATTRIBUTE "accord-nothing"

bool memory_is_nothing(Value pointer) {
  return LLVMIsAGlobalVariable(pointer) && shim_variable_has_attribute(pointer, NOTHING_ATTRIBUTE);
}

Value memory_find_nothing(void) {
  Value global = LLVMGetFirstGlobal(ir_module);
  while (global && !memory_is_nothing(global))
    global = LLVMGetNextGlobal(global);
  return global;
}

Value memory_nothing(void) {
  Value nothing = memory_find_nothing();
  if (nothing)
    return nothing;
  nothing = ir_global("accord.nothing", LLVMConstNull(LLVMArrayType2(ir_i64, 2)), true);
  LLVMSetAlignment(nothing, 16);
  shim_add_variable_attribute(nothing, NOTHING_ATTRIBUTE);
  return nothing;
}

static bool is_placeholder(Value pointer) {
  return LLVMIsNull(pointer) || LLVMIsUndef(pointer) || memory_is_nothing(pointer);
}

Value memory_unguarded(Value address) {
  while (ir_is(address, LLVMSelect) && is_placeholder(LLVMGetOperand(address, 2)))
    address = LLVMGetOperand(address, 1);
  return address;
}

// A choice has one base if all that it can choose from have, leaving aside the placeholders,
// through which nothing of the user's is reached. Otherwise it is its own base, of which nothing is
// known.
Value memory_base(Value address) {
  Value base = ir_base_of(address), found = NULL;
  if (!ir_is_choice(base))
    return base;
  Value *pending = NULL;
  Set *seen = NULL;
  arrput(pending, base);
  FOR_EACH (next, pending) {
    if (!set_add(&seen, next) || is_placeholder(next))
      continue;
    if (ir_is_choice(next)) {
      FOR_EACH_OF (operand, ir_operands(next))
        if (ir_is_pointer(operand))
          arrput(pending, ir_base_of(operand));
    } else if (found) {
      return base;
    } else {
      found = next;
    }
  }
  return found ? found : base;
}

bool memory_is_local(Value base) {
  return LLVMIsAAllocaInst(base) || call_has(base, CALLEE_ALLOCATES) ||
         intrinsic_of(base) == INTRINSIC_STORAGE || intrinsic_of(base) == INTRINSIC_COPY_OF;
}

bool memory_is_scalar(Value base) {
  if (!LLVMIsAAllocaInst(base) || !variable_storage_type(base))
    return false;
  if (ir_has_tag(base, TAG_PER_LANE))
    return true;
  Type type = variable_storage_type(base);
  return LLVMGetTypeKind(type) != LLVMArrayTypeKind &&
         (LLVMGetTypeKind(type) != LLVMStructTypeKind || LLVMIsLiteralStruct(type));
}

Value *memory_users(Value pointer) {
  Value *addresses = NULL, *users = NULL;
  Set *seen = NULL;
  arrput(addresses, pointer);
  FOR_EACH (address, addresses)
    FOR_EACH_OF (user, ir_users(address)) {
      if (!set_add(&seen, user))
        continue;
      if (ir_derives_address(user))
        arrput(addresses, user);
      else
        arrput(users, user);
    }
  arrfree(addresses);
  hmfree(seen);
  return users;
}

bool memory_may_point_into(Value pointer, Value base) {
  Value own = memory_base(pointer);
  return own == base || ir_is_choice(own);
}

bool memory_user_leaks(Value user, Value base) {
  if (ir_is(user, LLVMStore))
    return ir_is_pointer(LLVMGetOperand(user, 0)) &&
           memory_may_point_into(LLVMGetOperand(user, 0), base);
  return !ir_address_of(user) && !ir_is(user, LLVMICmp) && !ir_is(user, LLVMPtrToInt) &&
         !ir_is_annotation(user) && !LLVMIsAMemIntrinsic(user) && !call_has(user, CALLEE_FREES) &&
         intrinsic_of(user) == INTRINSIC_NONE;
}

// Such a difference is the same wherever the object lies.
static bool is_distance_in_one_object(Value number) {
  Value end = ir_operand_if(ir_operand_if(number, LLVMSub, 0), LLVMPtrToInt, 0),
        start = ir_operand_if(ir_operand_if(number, LLVMSub, 1), LLVMPtrToInt, 0);
  return end && start && memory_base(end) == memory_base(start);
}

// Any other difference gives the address back when its second term is added again.
static bool may_hold_address(Value number) {
  FOR_EACH_OF (next, ir_users(number)) {
    if (ir_is(next, LLVMICmp) || is_distance_in_one_object(next))
      continue;
    if (!ir_is(next, LLVMSub) || may_hold_address(next))
      return true;
  }
  return false;
}

bool memory_user_leaks_number(Value user) {
  return ir_is(user, LLVMPtrToInt) && !ir_has_tag(user, TAG_SAFE) && may_hold_address(user);
}

bool memory_user_writes(Value user, Value base) {
  if (LLVMIsAMemIntrinsic(user))
    return memory_may_point_into(LLVMGetOperand(user, 0), base);
  Intrinsic intrinsic = intrinsic_of(user);
  if (intrinsic != INTRINSIC_NONE)
    return intrinsic != INTRINSIC_RELEASE && intrinsic != INTRINSIC_COPY_OF;
  return memory_user_leaks_number(user) || memory_user_leaks(user, base) ||
         (ir_address_of(user) && !ir_is(user, LLVMLoad));
}

bool memory_leaks(Value base) {
  FOR_EACH_OF (user, memory_users(base))
    if (memory_user_leaks(user, base) || memory_user_leaks_number(user))
      return true;
  return false;
}

static void note_index(void *is_indexed, Value index, int64_t scale) {
  (void)index, (void)scale;
  *(bool *)is_indexed = true;
}

int64_t memory_member_offset(Value address, bool *is_indexed) {
  int64_t offset = 0;
  while (address != memory_base(address) && !ir_is(address, LLVMPHI) &&
         LLVMIsAInstruction(address)) {
    if (ir_is(address, LLVMSelect)) {
      address = LLVMGetOperand(address, 1);
      continue;
    }
    offset += shim_element_offsets(address, note_index, is_indexed);
    address = LLVMGetOperand(address, 0);
  }
  return offset;
}
