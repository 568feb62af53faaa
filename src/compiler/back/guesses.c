// Notes what a kernel's integer parameters would be if the program's sizes were small.
//
// The host works out extents, strides and bounds from its variables. Here the same is done with one
// size in the place of every variable and extent, and 1 for every lower bound. Nothing rests on a
// guess being right: a version that assumes one is run only after a test.
#include "back/guesses.h"

#include "back/pointees.h"

#include <string.h>

#define TAG_GUESS "accord.guess"

// Bounds the work, which may double with each step.
enum { DEEPEST_EXPRESSION = 12 };

typedef struct Guesser {
  const Region *region;
  int64_t size;
  const char *source;
} Guesser;

// ---- Guessing ----

static Value size_from(Guesser *guesser, const char *source, Type type) {
  bool is_only = source && (!guesser->source || text_equals(guesser->source, source));
  guesser->source = is_only ? source : "";
  return LLVMConstInt(type, guesser->size, true);
}

static int64_t element_bytes(const Capture *descriptor) {
  Metadata element = type_element(descriptor->variable.type);
  return type_bytes(type_class(element) == TYPE_ARRAY ? type_element(element) : element);
}

// The field is the last index of an extraction from a captured descriptor.
static Value guess_field(Guesser *guesser, Value extraction) {
  Value whole = extraction;
  while (ir_is(whole, LLVMExtractValue))
    whole = LLVMGetOperand(whole, 0);
  const Capture *capture = region_capture_of(guesser->region, whole);
  if (!capture || capture->kind != CAPTURE_DESCRIPTOR || LLVMTypeOf(extraction) != ir_i64)
    return NULL;
  unsigned count = LLVMGetNumIndices(extraction), field = LLVMGetIndices(extraction)[count - 1];
  bool is_in_dimension = count > 1 || LLVMGetOperand(extraction, 0) != whole;
  if (!is_in_dimension || field == FIELD_STRIDE)
    return ir_int64(element_bytes(capture));
  return field == FIELD_EXTENT ? size_from(guesser, NULL, ir_i64) : ir_int64(1);
}

static Value guess_value(Guesser *guesser, Value value, int depth);

static Value guess_argument(Guesser *guesser, Value argument, int depth) {
  const Region *region = guesser->region;
  const Capture *capture = region_capture_of(region, argument);
  if (capture)
    return size_from(guesser, pointee_name(region, capture->root), LLVMTypeOf(argument));
  if (LLVMGetParamParent(argument) == region->function)
    return guess_value(guesser, ir_passed_for(region->call, argument), depth + 1);
  return size_from(guesser, NULL, LLVMTypeOf(argument));
}

// The builder folds these operations on constants, or gives poison.
static Value fold(Value operation, Value *operands) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(operation);
  if (ir_is_integer_cast(operation))
    return LLVMBuildCast(ir_builder, opcode, operands[0], LLVMTypeOf(operation), "");
  if (opcode == LLVMICmp)
    return ir_compare(LLVMGetICmpPredicate(operation), operands[0], operands[1]);
  if (opcode == LLVMSelect)
    return ir_select(operands[0], operands[1], operands[2]);
  return LLVMBuildBinOp(ir_builder, opcode, operands[0], operands[1], "");
}

static bool can_fold(Value value) {
  return LLVMIsABinaryOperator(value) || ir_is_integer_cast(value) || ir_is(value, LLVMICmp) ||
         ir_is(value, LLVMSelect);
}

// Each dummy and allocatable is taken to be there.
static Value guess_presence(Value test) {
  if (!LLVMIsNull(LLVMGetOperand(test, 1)))
    return NULL;
  return ir_bool(LLVMGetICmpPredicate(test) == LLVMIntNE);
}

// Null if there is no guess.
static Value guess_value(Guesser *guesser, Value value, int depth) {
  if (LLVMIsAConstantInt(value))
    return value;
  if (!ir_is_integer(value) || depth > DEEPEST_EXPRESSION)
    return NULL;
  if (LLVMIsAArgument(value))
    return guess_argument(guesser, value, depth);
  if (ir_is(value, LLVMLoad))
    return size_from(guesser, pointee_name(guesser->region, ir_address_of(value)),
                     LLVMTypeOf(value));
  if (ir_is(value, LLVMExtractValue))
    return guess_field(guesser, value);
  if (ir_is(value, LLVMICmp) && ir_is_pointer(LLVMGetOperand(value, 0)))
    return guess_presence(value);
  if (!can_fold(value))
    return NULL;
  Value *operands = ir_operands(value);
  FOR_EACH (operand, operands)
    if (!(operands[operand_index] = guess_value(guesser, operand, depth + 1)))
      return NULL;
  return LLVMIsAConstantInt(fold(value, operands));
}

// ---- The note: the source if there is one, and then the value for each size ----

void guess_note_parameter(const Region *region, Value load, Value argument) {
  Guesser guesser = {.region = region};
  Metadata parts[1 + LARGEST_SMALL_SIZE] = {0};
  ir_before(load);
  for (guesser.size = 1; guesser.size <= LARGEST_SMALL_SIZE; guesser.size++) {
    Value value = guess_value(&guesser, argument, 0);
    if (!value)
      return;
    parts[guesser.size] = LLVMValueAsMetadata(value);
  }
  if (guesser.source)
    parts[0] = LLVMMDStringInContext2(ir_context, guesser.source, strlen(guesser.source));
  ir_set_tag(load, TAG_GUESS, LLVMMDNodeInContext2(ir_context, parts, COUNT_OF(parts)));
}

static const char *source_of(Value load, Value note) {
  if (!note) {
    Pointee pointee = pointee_of(ir_address_of(load));
    return pointee.name && pointee.type == LLVMTypeOf(load) ? pointee.name : "";
  }
  if (!LLVMGetOperand(note, 0))
    return NULL;
  unsigned length;
  const char *text = LLVMGetMDString(LLVMGetOperand(note, 0), &length);
  return arena_copy(text, length);
}

Guess guess_of(Value load) {
  Value note = ir_get_tag(load, TAG_GUESS);
  Guess guess = {.source = source_of(load, note)};
  for (int size = 1; size <= LARGEST_SMALL_SIZE; size++)
    guess.values[size] = note ? ir_constant_operand(note, size) : size;
  return guess;
}
