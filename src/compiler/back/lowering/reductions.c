// Lowers folds and contributions to calls of the device library.
//
// A lane combines its own iterations in their order. A fold then joins the lanes in a fixed tree.
// Both sides of each step apply the operator to the same two values, and it is commutative to the
// bit, so all lanes get the same result: redundancy.c relies on that. A fold stands outside its
// nest, where all lanes of that scope arrive.
//
// A contribution that every gang makes exactly once has a counter and a row of scratch to itself.
// The last gang to arrive combines the row in a fixed order, so a launch of one shape always gives
// the same bits; kernel/reduce.c says why it sees all parts. Any other contribution is atomic, and
// its order varies. Either is complete only when the kernel has ended.
#include "back/lowering/reductions.h"

#include "abi/kernel.h"
#include "abi/reduce.h"
#include "back/lowering/scopes.h"
#include "back/teams/teams.h"
#include "middle/callees.h"

#include <assert.h>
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
  Value mark = ir_freeze(ir_int32(0));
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

Value build_combination(Lowering *lowering, Value code, Value part, Scope outside, Scope inside) {
  Type type = LLVMTypeOf(part);
  if (!lowering->has_lanes || outside == inside)
    return part;
  assert(outside < inside && (outside == SCOPE_GANG || lowering->has_workers));
  Value rank = reduction_rank(code, part);
  if (rank) {
    Value on_ranks = reduction_code(reduction_operator(code), NUMBER_SIGNED);
    return reduction_unrank(code, build_combination(lowering, on_ranks, rank, outside, inside),
                            type);
  }
  lowering->needs.flags |= ACCORD_KERNEL_BARRIERS;
  // All lanes of a worker hold its part, which must count once.
  if (inside == SCOPE_WORKER)
    part = ir_select(build_is_leader(lowering, inside), part, reduction_identity(code, type));
  Value operation = operator_function(code, type), bits = bits_pack(part);
  bool has_whole_warps = outside == SCOPE_GANG && lowering->is_kernel;
  bits = ir_call(has_whole_warps ? "accord_combine_gang" : "accord_combine_team", bits_type(), bits,
                 size_of_value(part), operation, lane_within(lowering, outside),
                 lanes_within(lowering, outside), exchange_area(lowering));
  return bits_unpack(bits, type);
}

// The number of members of a structure or an array; -1 for other types.
static int64_t count_members(Type type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMStructTypeKind:
    return LLVMCountStructElementTypes(type);
  case LLVMArrayTypeKind:
    return (int64_t)LLVMGetArrayLength2(type);
  default:
    return -1;
  }
}

// It is the `or` of the leader's bits with the zeroes of all other lanes.
Value build_broadcast(Lowering *lowering, Value value, Scope scope) {
  Type type = LLVMTypeOf(value);
  if (count_members(type) >= 0) {
    Value result = LLVMGetPoison(type);
    for (unsigned i = 0; i < count_members(type); i++) {
      Value member = LLVMBuildExtractValue(ir_builder, value, i, "");
      result =
          LLVMBuildInsertValue(ir_builder, result, build_broadcast(lowering, member, scope), i, "");
    }
    return result;
  }
  Type integer = ir_size_of(type) <= ir_size_of(ir_i64) ? ir_i64 : bits_type();
  Value bits = bits_unpack(bits_pack(ir_freeze(value)), integer);
  bits = ir_select(build_is_leader(lowering, scope), bits, LLVMConstNull(integer));
  if (lowering->is_kernel)
    bits = build_combination(lowering, reduction_code(REDUCTION_BIT_OR, NUMBER_UNSIGNED), bits,
                             scope, SCOPE_LANE);
  else
    bits = team_build_broadcast(lowering, bits_pack(bits), ir_size_of(integer), scope);
  return bits_unpack(bits_pack(bits), type);
}

static void expand_fold_memory(Value call, Value offset) {
  Value token = intrinsic_token(call), code = LLVMGetOperand(call, ARRAY_CODE);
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

void reductions_expand_arrays(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function)) {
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

// ---- Places, which are a key and further parts that go with it ----

static bool is_place(Value code) {
  return reduction_operator(code) == REDUCTION_PLACE;
}

static int count_parts(Value code, Value value) {
  return is_place(code) ? (int)LLVMGetVectorSize(LLVMTypeOf(value)) / PLACE_KEY_WORDS : 1;
}

static Value part_of_place(Value place, int number) {
  Value part = LLVMConstNull(bits_type());
  for (int i = 0; i < PLACE_KEY_WORDS; i++)
    part = ir_with_element(part, i, ir_element(place, number * PLACE_KEY_WORDS + i));
  return part;
}

// Lanes that have the best key hold the same parts, and the others give zeroes.
static Value combine_places(Lowering *lowering, Value code, Value place, const Nest *nest) {
  Value own = part_of_place(place, 0);
  Value best = build_combination(lowering, code, own, nest->outside, nest->inside);
  Value is_best = ir_compare(LLVMIntEQ, ir_element(own, 1), ir_element(best, 1)), total = place;
  for (int number = 0; number < count_parts(code, place); number++) {
    Value part = best;
    if (number)
      part = build_combination(
          lowering, reduction_code(REDUCTION_BIT_OR, NUMBER_UNSIGNED),
          ir_select(is_best, part_of_place(place, number), LLVMConstNull(bits_type())),
          nest->outside, nest->inside);
    for (int i = 0; i < PLACE_KEY_WORDS; i++)
      total = ir_with_element(total, number * PLACE_KEY_WORDS + i, ir_element(part, i));
  }
  return total;
}

// ---- Folds and contributions ----

static void lower_fold(Lowering *lowering, Value fold) {
  const Nest *nest = lowering_nest_named_by(lowering, fold);
  assert(nest); // the scheduler has resolved the folds of sequential loops
  Value code = LLVMGetOperand(fold, FOLD_CODE), old = LLVMGetOperand(fold, FOLD_OLD);
  ir_before(fold);
  Value part = LLVMGetOperand(fold, FOLD_PART);
  Value total = is_place(code)
                    ? combine_places(lowering, code, part, nest)
                    : build_combination(lowering, code, part, nest->outside, nest->inside);
  if (old != reduction_identity(code, LLVMTypeOf(fold)))
    total = reduction_apply(code, old, total);
  ir_replace(fold, total);
}

int64_t reductions_count_parts(Value function) {
  int64_t parts = 0;
  FOR_EACH_OF (call, intrinsics_in(function, INTRINSIC_CONTRIBUTE))
    if (ir_has_tag(call, TAG_ONCE))
      parts +=
          count_parts(LLVMGetOperand(call, CONTRIBUTE_CODE), LLVMGetOperand(call, CONTRIBUTE_PART));
  return parts;
}

Value build_bytes_of_parts(int64_t parts) {
  assert(ir_size_of(bits_type()) == ACCORD_PART_BYTES);
  return ir_multiply(build_gang_count(), ir_int64(ACCORD_PART_BYTES * parts));
}

static Value counter_address(int64_t number) {
  return ir_offset(ir_call_with(CALL_COUNTERS, ir_pointer, NULL, 0),
                   ir_int64(number * (int64_t)sizeof(uint32_t)));
}

static void contribute_once(Lowering *lowering, Value code, Value target, Value part, int number) {
  assert(lowering->is_kernel && ACCORD_FIRST_PART_COUNTER + number < ACCORD_COUNTERS);
  Value scratch = ir_call_with(CALL_SCRATCH, ir_pointer, NULL, 0);
  Value parts = ir_offset(scratch, build_bytes_of_parts(lowering->needs.parts));
  Value counter = counter_address(ACCORD_FIRST_PART_COUNTER + number);
  lowering->needs.parts += count_parts(code, part);
  if (is_place(code))
    ir_call("accord_contribute_place_once", ir_void, ir_variable(part),
            ir_int32(count_parts(code, part)), operator_function(code, bits_type()), target, parts,
            counter, lowering->thread, lowering->threads, exchange_area(lowering));
  else
    ir_call("accord_contribute_once", ir_void, bits_pack(part), size_of_value(part),
            operator_function(code, LLVMTypeOf(part)),
            bits_pack(reduction_identity(code, LLVMTypeOf(part))), target, parts, counter,
            lowering->thread, lowering->threads, exchange_area(lowering));
  if (lowering->has_lanes)
    lowering->needs.flags |= ACCORD_KERNEL_BARRIERS;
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
  Value lock = lowering->is_kernel ? counter_address(ACCORD_LOCK_COUNTER) : ir_null();
  if (is_place(code))
    ir_call("accord_contribute_place_atomic", ir_void, ir_variable(part),
            ir_int32(count_parts(code, part)), operator_function(code, bits_type()), target, lock);
  else
    ir_call("accord_contribute_atomic", ir_void, bits_pack(part), size_of_value(part),
            operator_function(code, type), target, lock);
}

void reductions_lower(Lowering *lowering) {
  assert(!intrinsics_in(lowering->function, INTRINSIC_FOLD_MEMORY));
  assert(!lowering->has_lanes || lowering_has_placed_storage(lowering));
  FOR_EACH_OF (fold, intrinsics_in(lowering->function, INTRINSIC_FOLD))
    lower_fold(lowering, fold);
  int counters = 0;
  FOR_EACH_OF (call, intrinsics_in(lowering->function, INTRINSIC_CONTRIBUTE)) {
    ir_before(call);
    Value code = LLVMGetOperand(call, CONTRIBUTE_CODE),
          target = LLVMGetOperand(call, CONTRIBUTE_ADDRESS),
          part = LLVMGetOperand(call, CONTRIBUTE_PART);
    if (ir_has_tag(call, TAG_ONCE))
      contribute_once(lowering, code, target, part, counters++);
    else
      contribute_atomically(lowering, code, target, part);
    lowering->needs.flags |= ACCORD_KERNEL_REDUCES;
    ir_erase(call);
  }
}
