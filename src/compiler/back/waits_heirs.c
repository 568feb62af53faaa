// Builds what a function does with the state of abi/deferral.h, as it starts, calls and returns.
//
// A function that starts with waits allowed and no heir named has not been called by vigilant code.
// It runs in a signal's handler, perhaps in the middle of the runtime. So it hides the flag until
// it returns, and calls the runtime no more than any other handler does.
#include "back/waits.h"

#include "abi/deferral.h"
#include "back/gpu/stack.h"

#include <stddef.h>

static Value build_field(size_t offset) {
  static const char name[] = "accord_deferral";
  Value state = LLVMGetNamedGlobal(ir_module, name);
  if (!state) {
    state = LLVMAddGlobal(ir_module, LLVMArrayType2(ir_i8, sizeof(AccordDeferral)), name);
    LLVMSetThreadLocalMode(state, LLVMInitialExecTLSModel);
  }
  Value address = ir_intrinsic("llvm.threadlocal.address", ir_pointer, IR_LIST(state));
  return ir_offset(address, ir_int64((int64_t)offset));
}

static Value build_flag_address(void) {
  return build_field(offsetof(AccordDeferral, is_allowed));
}

// The host's own work goes straight on, and keeps its values in registers. Beside a launch, the
// jumps of the other way cost nothing.
static void mark_as_rare(Value branch) {
  enum { USUAL_WEIGHT = 2000 }; // as __builtin_expect has it
  static const char kind[] = "branch_weights";
  Metadata weights[] = {LLVMMDStringInContext2(ir_context, kind, sizeof kind - 1),
                        LLVMValueAsMetadata(ir_int32(1)),
                        LLVMValueAsMetadata(ir_int32(USUAL_WEIGHT))};
  ir_set_tag(branch, "prof", LLVMMDNodeInContext2(ir_context, weights, COUNT_OF(weights)));
}

void waits_skip_unless_allowed(Value call) {
  Block before = ir_block_of(call);
  ir_before(call);
  ir_run_only_if(call, LLVMBuildIsNotNull(ir_builder, ir_load(ir_i8, build_flag_address()), ""));
  mark_as_rare(ir_terminator(before));
}

void waits_name_heir(Value function) {
  ir_store(function, build_field(offsetof(AccordDeferral, heir)));
}

// A function with an alignment or a prefix of its own gets no mark, and is then no more than a
// caller.
static void mark_vigilant(Value function) {
  if (LLVMHasPrefixData(function) || LLVMGetAlignment(function) > ACCORD_MARK_BYTES)
    return;
  LLVMSetPrefixData(function, LLVMConstStringInContext2(ir_context, ACCORD_VIGILANT_MARK,
                                                        ACCORD_MARK_BYTES, true));
  LLVMSetAlignment(function, ACCORD_MARK_ALIGNMENT);
}

Inheritance waits_build_entry(Value function) {
  mark_vigilant(function);
  ir_before(stack_gather_frame(function));
  Value heir = ir_load(ir_pointer, build_field(offsetof(AccordDeferral, heir)));
  waits_name_heir(ir_null());
  Value address = build_flag_address(), flag = ir_load(ir_i8, address);
  Value hidden = ir_select(LLVMBuildIsNull(ir_builder, heir, ""), flag, LLVMConstNull(ir_i8));
  ir_store(ir_subtract(flag, hidden), address);
  return (Inheritance){ir_select(ir_compare(LLVMIntEQ, heir, function), function, ir_null()),
                       hidden};
}

void waits_build_exits(Value function, Inheritance inheritance) {
  FOR_EACH_OF (block, ir_blocks(function)) {
    Value end = ir_terminator(block), last = LLVMGetPreviousInstruction(end);
    if (!ir_is(end, LLVMRet))
      continue;
    ir_before(waits_must_be_a_jump(last) ? last : end);
    Value address = build_flag_address();
    ir_store(ir_or(ir_load(ir_i8, address), inheritance.hidden_flag), address);
  }
}
