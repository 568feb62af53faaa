// Lowers folds and contributions to calls of the device library.
#include "back/lowering/reductions.h"

#include "abi/abi.h"
#include "back/lowering/scopes.h"
#include "middle/callees.h"

#include <llvm-c/Target.h>

// The operator as a function over the library's bits, which the optimiser inlines.
static Value operator_function(Value code, Type type) {
  char *spelling = LLVMPrintTypeToString(type);
  const char *name =
      arena_format("accord.operator.%llu.%s", LLVMConstIntGetZExtValue(code), spelling);
  LLVMDisposeMessage(spelling);
  Value function = LLVMGetNamedFunction(ir_module, name);
  if (function)
    return function;
  Value mark = LLVMBuildFreeze(ir_builder, ir_int32(0), "");
  Type parameters[] = {bits_type(), bits_type()};
  function = LLVMAddFunction(ir_module, name, LLVMFunctionType(bits_type(), parameters, 2, false));
  callee_add_effects(function, CALLEE_OWN | CALLEE_OPERATOR);
  ir_make_internal(function);
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  Value first = bits_unpack(LLVMGetParam(function, 0), type),
        second = bits_unpack(LLVMGetParam(function, 1), type);
  LLVMBuildRet(ir_builder, bits_pack(reduction_apply(code, first, second)));
  ir_after(mark);
  return function;
}

static Value size_of_value(Value value) {
  return ir_int32(
      (int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(ir_module), LLVMTypeOf(value)));
}

static Value exchange_area(const Lowering *lowering) {
  return lowering->has_lanes ? ir_call_with(CALL_SHARED, ir_pointer, NULL, 0) : ir_null();
}

// Combines a value across the lanes of `outside`, each `inside` scope giving one part.
static Value build_combination(Lowering *lowering, Value code, Value part, Scope outside,
                               Scope inside) {
  Type type = LLVMTypeOf(part);
  if (!lowering->has_lanes || outside == inside)
    return part;
  Value rank = reduction_rank(code, part);
  if (rank) {
    Value on_ranks = reduction_code(reduction_operator(code), NUMBER_SIGNED);
    return reduction_unrank(code, build_combination(lowering, on_ranks, rank, outside, inside),
                            type);
  }
  lowering->needs.flags |= ACCORD_KERNEL_BARRIERS;
  if (inside == SCOPE_WORKER)
    part = ir_select(build_is_leader(lowering, inside), part, reduction_identity(code, type));
  Value operation = operator_function(code, type), bits = bits_pack(part);
  if (outside == SCOPE_WORKER)
    bits = ir_call("accord_combine_lanes", bits_type(), bits, size_of_value(part), operation,
                   lowering->lanes);
  else
    bits = ir_call("accord_combine_gang", bits_type(), bits, size_of_value(part), operation,
                   lowering->thread, lowering->threads, exchange_area(lowering));
  return bits_unpack(bits, type);
}

Value build_broadcast(Lowering *lowering, Value value, Scope scope) {
  Type type = LLVMTypeOf(value);
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
    Value result = LLVMGetPoison(type);
    uint64_t count = LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength2(type)
                                                                : LLVMCountStructElementTypes(type);
    for (unsigned i = 0; i < count; i++)
      result = LLVMBuildInsertValue(
          ir_builder, result,
          build_broadcast(lowering, LLVMBuildExtractValue(ir_builder, value, i, ""), scope), i, "");
    return result;
  }
  Type integer = ir_size_of(type) <= 8 ? ir_i64 : bits_type();
  Value bits = bits_unpack(bits_pack(LLVMBuildFreeze(ir_builder, value, "")), integer);
  bits = ir_select(build_is_leader(lowering, scope), bits, LLVMConstNull(integer));
  bits = build_combination(lowering, reduction_code(REDUCTION_BIT_OR, NUMBER_UNSIGNED), bits, scope,
                           SCOPE_LANE);
  return bits_unpack(bits_pack(bits), type);
}

static void expand_fold_memory(Value call, Value offset) {
  Value token = LLVMGetOperand(call, 0), code = LLVMGetOperand(call, ARRAY_CODE);
  Type type = LLVMTypeOf(LLVMGetOperand(call, ARRAY_SAMPLE));
  Value own =
            reduction_access(ir_load(type, ir_offset(LLVMGetOperand(call, ARRAY_MEMORY), offset))),
        to = ir_offset(LLVMGetOperand(call, ARRAY_TO), offset);
  if (token != NO_LOOP)
    own = intrinsic_build(INTRINSIC_FOLD, type, token, code, reduction_identity(code, type), own);
  if (LLVMGetOperand(call, ARRAY_SHARED) == ir_bool(true))
    intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, code, to, own);
  else
    reduction_access(ir_store(reduction_apply(code, reduction_access(ir_load(type, to)), own), to));
}

void lower_array_reductions(Lowering *lowering) {
  FOR_EACH_OF (call, ir_all_instructions(lowering->function)) {
    Intrinsic intrinsic = intrinsic_of(call);
    if (intrinsic != INTRINSIC_FILL && intrinsic != INTRINSIC_FOLD_MEMORY)
      continue;
    ir_before(call);
    Value offset = intrinsic_begin_elements(call);
    Value identity = reduction_identity(LLVMGetOperand(call, ARRAY_CODE),
                                        LLVMTypeOf(LLVMGetOperand(call, ARRAY_SAMPLE)));
    if (intrinsic == INTRINSIC_FILL)
      reduction_access(ir_store(identity, ir_offset(LLVMGetOperand(call, ARRAY_MEMORY), offset)));
    else
      expand_fold_memory(call, offset);
    ir_erase(call);
  }
}

static void lower_fold(Lowering *lowering, Value fold) {
  const Nest *nest = &lowering->nests[ir_constant_operand(fold, 0)];
  Value code = LLVMGetOperand(fold, 1), old = LLVMGetOperand(fold, 2);
  ir_before(fold);
  Value total =
      build_combination(lowering, code, LLVMGetOperand(fold, 3), nest->outside, nest->inside);
  ir_replace(fold, old == reduction_identity(code, LLVMTypeOf(fold))
                       ? total
                       : reduction_apply(code, old, total));
}

static Value counter_address(int64_t number) {
  return ir_offset(ir_call_with(CALL_COUNTERS, ir_pointer, NULL, 0), ir_int64(4 * number));
}

// The last gang to arrive combines all parts in a fixed order, so the result is the same in every
// run.
static void contribute_once(Lowering *lowering, Value code, Value target, Value part) {
  int64_t number = lowering->needs.partials++;
  Value parts = ir_offset(ir_call_with(CALL_SCRATCH, ir_pointer, NULL, 0),
                          ir_multiply(build_gang_count(), ir_int64(16 * number)));
  Value operation = operator_function(code, LLVMTypeOf(part));
  ir_call("accord_contribute_once", ir_void, bits_pack(part), size_of_value(part), operation,
          bits_pack(reduction_identity(code, LLVMTypeOf(part))), target, parts,
          counter_address(number + 1), lowering->thread, lowering->threads,
          exchange_area(lowering));
  lowering->needs.flags |= lowering->has_lanes ? ACCORD_KERNEL_BARRIERS : 0;
}

static void contribute_atomically(const Lowering *lowering, Value code, Value target, Value part) {
  Type type = LLVMTypeOf(part);
  bool is_real = type == ir_float || type == ir_double;
  bool is_plain = code == reduction_code(REDUCTION_ADD, reduction_kind(code));
  if (is_plain && (is_real || type == ir_i32 || type == ir_i64)) {
    LLVMBuildAtomicRMW(ir_builder, is_real ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd, target,
                       part, LLVMAtomicOrderingMonotonic, false);
    return;
  }
  Value operation = operator_function(code, type);
  ir_call("accord_contribute_atomic", ir_void, bits_pack(part), size_of_value(part), operation,
          target, lowering->is_kernel ? counter_address(0) : ir_null());
}

void lower_reductions(Lowering *lowering) {
  FOR_EACH_OF (fold, intrinsics_in(lowering->function, INTRINSIC_FOLD))
    lower_fold(lowering, fold);
  FOR_EACH_OF (call, intrinsics_in(lowering->function, INTRINSIC_CONTRIBUTE)) {
    ir_before(call);
    Value code = LLVMGetOperand(call, 0), target = LLVMGetOperand(call, 1),
          part = LLVMGetOperand(call, 2);
    if (ir_has_tag(call, TAG_ONCE))
      contribute_once(lowering, code, target, part);
    else
      contribute_atomically(lowering, code, target, part);
    lowering->needs.flags |= ACCORD_KERNEL_REDUCES;
    ir_erase(call);
  }
}
