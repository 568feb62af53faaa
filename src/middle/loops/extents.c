// Infers how much of a bare pointer's target a construct uses, from the loops that index it.
#include "middle/loops/extents.h"

#include "middle/intrinsics.h"
#include "middle/loops/ranges.h"

#include <llvm-c/DebugInfo.h>

// Computes a value of the region before its call, from the same arguments. Null if it needs more
// than the scalars, which are known before anything is mapped.
static Value build_on_host(const Region *region, Value value, ValueMap **built) {
  if (LLVMIsAArgument(value)) {
    const Capture *capture = region_capture_of(region, value);
    for (unsigned i = 0; !capture && !ir_is_pointer(value) && i < LLVMCountParams(region->function);
         i++)
      if (LLVMGetParam(region->function, i) == value && LLVMTypeOf(value) != ir_i1)
        return LLVMGetOperand(region->call, i);
    return capture && capture->kind == CAPTURE_SCALAR ? capture->host_value : NULL;
  }
  if (!LLVMIsAInstruction(value) || map_get(*built, value))
    return LLVMIsAInstruction(value) ? map_get(*built, value) : value;
  Value *operands = NULL;
  FOR_EACH_OF (operand, ir_operands(value)) {
    arrput(operands, build_on_host(region, operand, built));
    if (!arrlast(operands))
      return NULL;
  }
  ir_before(region->construct->enter);
  Value copy = ir_clone(value);
  LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(region->construct->enter));
  FOR_EACH (operand, operands)
    LLVMSetOperand(copy, operand_index, operand);
  map_put(built, value, copy);
  return copy;
}

// A reduction of a section combines into all of it.
static Value bytes_of(const Access *access) {
  Value call = access->instruction;
  if (intrinsic_of(call) != INTRINSIC_FOLD_MEMORY)
    return access->bytes;
  Value steps = ir_subtract(LLVMGetOperand(call, ARRAY_COUNT), ir_int64(1));
  return ir_add(ir_multiply(steps, LLVMGetOperand(call, ARRAY_STRIDE)),
                ir_int64(ir_size_of(LLVMTypeOf(LLVMGetOperand(call, ARRAY_SAMPLE)))));
}

static bool add_extent(Affine *affine, Capture *capture, const Access *access, ValueMap **built) {
  const Region *region = affine->forest->region;
  Value pointer = access->address;
  if (ir_is(pointer, LLVMSelect) && memory_base(pointer) == capture->value.parameter &&
      LLVMIsAGlobalVariable(LLVMGetOperand(pointer, 2)))
    pointer = LLVMGetOperand(pointer, 1);
  Address address = affine_address(affine, pointer, access->instruction);
  ir_before(access->instruction);
  Value bytes = bytes_of(access);
  if (address.base != capture->value.parameter || !bytes || !affine_is_invariant(affine, bytes))
    return false;
  // What lies beyond the accesses may not exist, or belong to another array.
  Range range = range_build(affine, access->instruction, address.offset);
  if (!range.is_tight)
    return false;
  Value past = ir_add(range.greatest, ir_resize(bytes, ir_i64));
  Value first = build_on_host(region, range.least, built), end = build_on_host(region, past, built);
  if (!first || !end)
    return false;
  arrput(capture->extents, first);
  arrput(capture->extents, end);
  return true;
}

// As `s->cells[index[i]]` does. An array of at most one element may stand for a longer one.
static bool stays_in_first_record(const Capture *capture, Value address) {
  for (; address != capture->value.parameter; address = LLVMGetOperand(address, 0)) {
    if (!ir_is(address, LLVMGetElementPtr))
      return false;
    Type indexed = LLVMGetGEPSourceElementType(address);
    bool is_array = LLVMGetTypeKind(indexed) == LLVMArrayTypeKind;
    if (!LLVMIsNull(LLVMGetOperand(address, 1)) || (is_array && LLVMGetArrayLength2(indexed) <= 1))
      return false;
  }
  return true;
}

static bool add_record(Capture *capture, const Access *access) {
  Metadata record = capture->is_value ? NULL : type_element(capture->variable.type);
  if (type_class(record) != TYPE_RECORD || type_bytes(record) <= 0 ||
      !LLVMIsAConstantInt(access->bytes) || !stays_in_first_record(capture, access->address))
    return false;
  arrput(capture->extents, ir_int64(0));
  arrput(capture->extents, ir_int64(type_bytes(record)));
  return true;
}

static bool is_followed(const Capture *capture) {
  FOR_EACH_OF (user, memory_users(capture->value.parameter))
    if (memory_user_leaks(user, capture->value.parameter) ||
        (ir_address_of(user) && memory_base(ir_address_of(user)) != capture->value.parameter))
      return false;
  return true;
}

void extents_infer(const Forest *forest) {
  const Region *region = forest->region;
  Affine affine = {forest, NULL, NULL};
  Access *accesses = memory_accesses(ir_blocks(forest->function));
  ValueMap *built = NULL;
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    if (capture->kind != CAPTURE_POINTER || !capture->value.parameter || capture->has_section ||
        region->default_present || !is_followed(capture))
      continue;
    FOR_EACH (access, accesses)
      if (access.address && memory_base(access.address) == capture->value.parameter &&
          !add_extent(&affine, capture, &access, &built) && !add_record(capture, &access) &&
          !ir_has_tag(access.instruction, TAG_STRAY)) {
        capture->extents = NULL;
        break;
      }
  }
}
