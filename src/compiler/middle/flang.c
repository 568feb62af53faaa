// Decodes flang's names, and recognises the small shapes in its IR.
//
// A symbol is `_Q` and a path of parts. Each part is a capital letter and a name, which is in lower
// case: M module, S submodule, F procedure or main program, E variable. X stands for the dot in a
// name that flang has made up. Its documentation has the rest, under "Internal name mangling".
#include "middle/flang.h"

#include <assert.h>
#include <string.h>

#define MANGLED "_Q"
#define IN_MODULE MANGLED "M"
#define IN_MAIN_PROGRAM MANGLED "FE"

// ---- Symbols ----

const char *flang_external_symbol(const char *name) {
  return arena_format("%s_", name);
}

const char *flang_external_name(const char *symbol) {
  size_t length = strlen(symbol);
  return length && symbol[length - 1] == '_' ? arena_copy(symbol, length - 1) : symbol;
}

const char *flang_module_symbol(ModuleVariable variable) {
  return arena_format(IN_MODULE "%sE%s", variable.module, variable.name);
}

const char *flang_module_procedure_symbol(const char *module, const char *name) {
  return arena_format(IN_MODULE "%sP%s", module, name);
}

bool flang_is_in_module(Value global) {
  return starts_with(ir_name(global), IN_MODULE);
}

bool flang_read_module_variable(Value global, ModuleVariable *variable) {
  assert(flang_is_in_module(global));
  const char *path = ir_name(global) + strlen(IN_MODULE), *name = strrchr(path, 'E');
  if (!name)
    return false;
  char *module = arena_copy(path, name - path), *innermost = strrchr(module, 'S');
  if (innermost) {
    *strchr(module, 'S') = '\0';
    module = arena_format("%s-%s", module, innermost + 1);
  }
  *variable = (ModuleVariable){module, name + 1};
  return true;
}

bool flang_is_in_main_program(Value global) {
  return starts_with(ir_name(global), IN_MAIN_PROGRAM);
}

bool flang_is_generated_constant(Value global) {
  const char *symbol = ir_name(global);
  return LLVMIsGlobalConstant(global) && starts_with(symbol, MANGLED) && strchr(symbol, 'X');
}

// ---- The runtime ----

const char *flang_runtime_name(Value function) {
  return after_prefix(ir_name(function), FLANG_RUNTIME);
}

bool flang_is_input_or_output(Value function) {
  return starts_with(ir_name(function), FLANG_RUNTIME "io");
}

// An underscore keeps a kind apart from a digit of the name, as in `Norm2_8`.
const char *flang_less_specific_entry(const char *symbol) {
  static const char *const types[] = {"Integer", "Unsigned", "Real",
                                      "Complex", "Logical",  "Character"};
  assert(starts_with(symbol, FLANG_RUNTIME));
  size_t length = strlen(symbol), rest = length;
  while (is_digit(symbol[rest - 1]))
    rest--;
  if (rest < length)
    return arena_copy(symbol, symbol[rest - 1] == '_' ? rest - 1 : rest);
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (text_equals(symbol + length - strlen(types[i]), types[i]))
      return arena_copy(symbol, length - strlen(types[i]));
  return NULL;
}

// From ISO_Fortran_binding.h.
enum { FIRST_CODE = 1, FIRST_COMPLEX_CODE = 32, BOOL_CODE = 39, CHARACTER_CODE };

bool flang_code_is_number(int64_t code) {
  return code >= FIRST_CODE && code < CHARACTER_CODE;
}

bool flang_code_is_complex(int64_t code) {
  return code >= FIRST_COMPLEX_CODE && code < BOOL_CODE;
}

// ---- Shapes ----

static const char *const tag_names[] = {[FLANG_TAG_ANY] = "any access",
                                        [FLANG_TAG_DESCRIPTORS] = "descriptor member",
                                        [FLANG_TAG_ANY_DATA] = "any data access",
                                        [FLANG_TAG_TARGETS] = "target data",
                                        [FLANG_TAG_TEMPORARIES] = "allocated data"};

bool flang_tag_is(Value node, FlangTag tag) {
  unsigned length;
  const char *name = LLVMGetMDString(LLVMGetOperand(node, 0), &length);
  return length == strlen(tag_names[tag]) && memcmp(name, tag_names[tag], length) == 0;
}

Metadata flang_tag_under(Value parent, FlangTag tag) {
  Metadata parts[] = {LLVMMDStringInContext2(ir_context, tag_names[tag], strlen(tag_names[tag])),
                      LLVMValueAsMetadata(parent), LLVMValueAsMetadata(ir_int64(0))};
  return LLVMMDNodeInContext2(ir_context, parts, COUNT_OF(parts));
}

static bool compares_with_itself(Value test, LLVMRealPredicate predicate, Value number) {
  return ir_is(test, LLVMFCmp) && LLVMGetFCmpPredicate(test) == predicate &&
         LLVMGetOperand(test, 0) == number && LLVMGetOperand(test, 1) == number;
}

Value flang_exceeds_or_replaces_nan(Value condition) {
  Value exceeds = ir_is(ir_operand_if(condition, LLVMOr, 0), LLVMFCmp);
  Value replaces = ir_is(ir_operand_if(condition, LLVMOr, 1), LLVMAnd);
  if (!exceeds || !replaces)
    return NULL;
  LLVMRealPredicate order = LLVMGetFCmpPredicate(exceeds);
  bool fits =
      (order == LLVMRealOGT || order == LLVMRealOLT) &&
      compares_with_itself(LLVMGetOperand(replaces, 0), LLVMRealUNE, LLVMGetOperand(exceeds, 1)) &&
      compares_with_itself(LLVMGetOperand(replaces, 1), LLVMRealOEQ, LLVMGetOperand(exceeds, 0));
  return fits ? exceeds : NULL;
}

Value flang_host_table(Value call) {
  if (!ir_is(call, LLVMCall) || !ir_callee(call))
    return NULL;
  unsigned count = LLVMCountParams(ir_callee(call));
  if (!count || !ir_has_attribute(ir_callee(call), count, "nest"))
    return NULL;
  return LLVMGetOperand(call, count - 1);
}

bool flang_is_string(Type type) {
  Type parts[] = {ir_pointer, ir_i64};
  return type == LLVMStructTypeInContext(ir_context, parts, COUNT_OF(parts), false);
}

bool flang_is_raw_storage(Type type) {
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetElementType(type) == ir_i8;
}
