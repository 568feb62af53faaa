// Repeats the arithmetic of device code on the host, as far as that rests on what the host has.
//
// The results only size memory that can overflow to the heap, so they may be wrong: a variable is
// taken to hold any value that is stored to it, and a global to hold what the host's does. But they
// never fault, since nothing is repeated that could, and no address of the device is followed.
//
// An argument has a shadow, which is a count and that many words. The first word stands for the
// argument if that is an integer. For an address, the words stand for the integers that start at
// each eighth byte from there, which covers Fortran's scalars and the extents in its descriptors.
#include "back/teams/forecasts.h"

#include "middle/memory.h"

#include <llvm-c/DebugInfo.h>

enum { WORD_BYTES = 8, MOST_WORDS = 24 }; // a descriptor of seven dimensions
static const int64_t unknown_word = INT64_MIN;

// The value is null if it is never known.
typedef struct Forecast {
  Value value, is_known;
} Forecast;

static Forecast forecast(Forecaster *forecaster, Value value);

static Value word_address(Value words, Value index) {
  return ir_offset(words, ir_multiply(index, ir_int64(WORD_BYTES)));
}

static Value shadow_of_parameter(const Forecaster *forecaster, Value parameter) {
  return ir_load(ir_pointer,
                 word_address(forecaster->shadows, ir_int64(ir_position_of(parameter))));
}

static Forecast read_shadow(const Forecaster *forecaster, Value parameter, int64_t word,
                            Type type) {
  Value shadow = shadow_of_parameter(forecaster, parameter);
  Value has_word = ir_compare(LLVMIntSGT, ir_load(ir_i64, shadow), ir_int64(word));
  Value index = ir_select(has_word, ir_int64(1 + word), ir_int64(0));
  Value number = ir_load(ir_i64, word_address(shadow, index));
  return (Forecast){ir_resize(number, type),
                    ir_and(has_word, ir_compare(LLVMIntNE, number, ir_int64(unknown_word)))};
}

// Flang passes `present ? &copy : null` for a scalar that may be optional.
static Value split_address(Value address, int64_t *offset) {
  return ir_split_offset(memory_unguarded(address), offset);
}

static Value integer_stored_at(Value memory, int64_t offset) {
  FOR_EACH_OF (store, memory_users(memory)) {
    int64_t own;
    if (ir_is(store, LLVMStore) && ir_is_integer(LLVMGetOperand(store, 0)) &&
        split_address(ir_address_of(store), &own) == memory && own == offset)
      return LLVMGetOperand(store, 0);
  }
  return NULL;
}

static bool is_readable_global(Value base, int64_t offset, Type type) {
  if (!LLVMIsAGlobalVariable(base) || LLVMGetLinkage(base) == LLVMExternalWeakLinkage)
    return false;
  Type whole = LLVMGlobalGetValueType(base);
  return LLVMTypeIsSized(whole) && offset >= 0 && offset + ir_size_of(type) <= ir_size_of(whole);
}

static Forecast forecast_memory(Forecaster *forecaster, Value base, int64_t offset, Type type) {
  if (is_readable_global(base, offset, type)) {
    Value load = ir_load(type, ir_offset(base, ir_int64(offset)));
    LLVMSetAlignment(load, 1);
    return (Forecast){load, ir_bool(true)};
  }
  if (LLVMIsAArgument(base) && forecaster->shadows && offset >= 0 && offset % WORD_BYTES == 0)
    return read_shadow(forecaster, base, offset / WORD_BYTES, type);
  Value stored = memory_is_local(base) ? integer_stored_at(base, offset) : NULL;
  Forecast found = stored ? forecast(forecaster, stored) : (Forecast){0};
  if (found.value)
    found.value = ir_resize(found.value, type);
  return found;
}

// An overflow must not reach the launch as poison.
static Forecast forecast_operation(Forecaster *forecaster, Value operation) {
  if (!ir_is_pure(operation) || !shim_can_speculate(operation))
    return (Forecast){0};
  Value *operands = ir_operands(operation), is_known = ir_bool(true);
  FOR_EACH (operand, operands) {
    Forecast part = forecast(forecaster, operand);
    if (!part.value)
      return part;
    operands[operand_index] = part.value;
    is_known = ir_and(is_known, part.is_known);
  }
  Value copy = ir_clone_with(operation, operands);
  LLVMInstructionSetDebugLoc(copy, LLVMGetCurrentDebugLocation2(ir_builder));
  return (Forecast){ir_freeze(copy), is_known};
}

static Forecast forecast_anew(Forecaster *forecaster, Value value) {
  if (LLVMIsAConstant(value))
    return (Forecast){value, ir_bool(true)};
  if (LLVMIsAArgument(value) && forecaster->kernel_call)
    return (Forecast){ir_rebuild(value, forecaster->kernel_call), ir_bool(true)};
  if (!ir_is_integer(value))
    return (Forecast){0};
  if (LLVMIsAArgument(value))
    return read_shadow(forecaster, value, 0, LLVMTypeOf(value));
  if (!ir_is(value, LLVMLoad))
    return forecast_operation(forecaster, value);
  int64_t offset;
  Value base = split_address(ir_address_of(value), &offset);
  return forecast_memory(forecaster, base, offset, LLVMTypeOf(value));
}

// A variable that is computed from itself meets its own entry, which is still unknown.
static Forecast forecast(Forecaster *forecaster, Value value) {
  if (!map_get(forecaster->conditions, value)) {
    map_put(&forecaster->conditions, value, ir_bool(false));
    Forecast found = forecast_anew(forecaster, value);
    if (found.value) {
      map_put(&forecaster->values, value, found.value);
      map_put(&forecaster->conditions, value, found.is_known);
    }
  }
  return (Forecast){map_get(forecaster->values, value), map_get(forecaster->conditions, value)};
}

static Value build_word(Forecast found, int64_t otherwise) {
  if (!found.value)
    return ir_int64(otherwise);
  return ir_select(found.is_known, ir_resize(found.value, ir_i64), ir_int64(otherwise));
}

Value forecast_integer(Forecaster *forecaster, Value integer, int64_t otherwise) {
  return build_word(forecast(forecaster, integer), otherwise);
}

// ---- Shadows ----

static Value build_array(Value *words) {
  Value array = ir_alloca(LLVMArrayType2(ir_i64, arrlen(words)));
  FOR_EACH (word, words)
    ir_store(word, word_address(array, ir_int64(word_index)));
  return array;
}

// Of a global only a scalar is shown.
static Value *words_at(Forecaster *forecaster, Value base, int64_t offset) {
  Value *words = NULL;
  if (LLVMIsAGlobalVariable(base))
    arrput(words, build_word(forecast_memory(forecaster, base, offset, ir_i32), unknown_word));
  for (int64_t word = 0; memory_is_local(base) && word < MOST_WORDS; word++) {
    Forecast found = forecast_memory(forecaster, base, offset + word * WORD_BYTES, ir_i64);
    arrput(words, build_word(found, unknown_word));
  }
  while (arrlen(words) && arrlast(words) == ir_int64(unknown_word))
    arrsetlen(words, arrlen(words) - 1);
  return words;
}

static Value build_shadow(Forecaster *forecaster, Value argument) {
  Value *words = NULL;
  if (ir_is_integer(argument)) {
    arrput(words, forecast_integer(forecaster, argument, unknown_word));
  } else if (ir_is_pointer(argument)) {
    int64_t offset;
    Value base = split_address(argument, &offset);
    if (LLVMIsAArgument(base) && forecaster->shadows && offset == 0)
      return shadow_of_parameter(forecaster, base);
    words = words_at(forecaster, base, offset);
  }
  Value count = ir_int64(arrlen(words));
  arrins(words, 0, count);
  return build_array(words);
}

Value forecast_arguments(Forecaster *forecaster, Value call) {
  Value *shadows = NULL;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    arrput(shadows, build_shadow(forecaster, LLVMGetOperand(call, i)));
  return build_array(shadows);
}
