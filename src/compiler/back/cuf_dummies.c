// Decides how each argument of a CUDA Fortran kernel travels to the device.
//
// The front gives the kernel's mark a signature, which has an entry `,name:signs` for each dummy
// and ends in `,.`.
#include "back/cuf_dummies.h"

#include "middle/unit.h"
#include "middle/variables.h"

#include <string.h>

enum { SIGN_VALUE = '=', SIGN_CHARACTER = '#', SIGN_OPTIONAL = '?' };

bool dummy_is_copied(const Dummy *dummy) {
  return dummy->passing == PASS_COPY || dummy->passing == PASS_DESCRIPTOR;
}

bool dummy_has_address(const Dummy *dummy) {
  return dummy->passing == PASS_ADDRESS || dummy->passing == PASS_DESCRIPTOR;
}

// Flang passes a copy of the literal, which it makes just before the call.
static const char *take_signature(Value mark) {
  Value copy = mark;
  while (copy && !LLVMIsAMemIntrinsic(copy))
    copy = LLVMGetPreviousInstruction(copy);
  if (!copy || !LLVMIsAGlobalVariable(LLVMGetOperand(copy, 1)))
    diagnose_internal(location_of(mark), "the kernel's signature cannot be read");
  size_t length;
  const char *text = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(copy, 1)), &length);
  ir_erase(copy);
  ir_erase(mark);
  return arena_copy(text, length);
}

// The variable's own entry, or else the first that is not passed by value; null if there is none.
static const char *find_entry(const char *signature, const Variable *variable) {
  const char *own = variable ? strstr(signature, arena_format(",%s:", variable->name)) : NULL;
  if (own)
    return own;
  for (const char *next = signature; next[1] != '.'; next = strchr(next + 1, ','))
    if (strchr(next, ':')[1] != SIGN_VALUE)
      return next;
  return NULL;
}

// Gives an address its entry in the signature, and moves past that. Positions alone do not match,
// for a complex value takes two arguments.
static const char *take_entry(const char **signature, const Variable *variable) {
  const char *entry = find_entry(*signature, variable);
  if (!entry)
    return "";
  *signature = strchr(entry + 1, ',');
  return arena_copy(entry + 1, *signature - entry - 1);
}

// What a user of an address takes to lie there.
static Type type_shown_by(Value user) {
  if (LLVMIsAMemCpyInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 0)))
    return LLVMGetAllocatedType(LLVMGetOperand(user, 0));
  if (ir_is(user, LLVMGetElementPtr))
    return LLVMGetGEPSourceElementType(user);
  return LLVMTypeOf(user);
}

// Where flang gives a dummy a descriptor of its own, only the uses tell that the argument is one.
static Type descriptor_type(Value argument) {
  Type found = variable_descriptor_type(argument);
  if (found)
    return found;
  FOR_EACH_OF (user, ir_users(argument))
    if (descriptor_rank(type_shown_by(user)) >= 0)
      found = type_shown_by(user);
  return found;
}

// Under bind(c), a large structure with `value` is passed as C passes it.
static Type passed_structure(Value function, unsigned number) {
  LLVMAttributeRef by_value =
      LLVMGetEnumAttributeAtIndex(function, number + 1, ir_attribute_kind("byval"));
  return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

// What to copy of a dummy with `value` that comes by address; null for any other.
static Type copied_type(const char *entry, const Variable *variable) {
  if (strchr(entry, SIGN_CHARACTER))
    return ir_i8;
  if (!strchr(entry, SIGN_VALUE) || !variable || !variable->type)
    return NULL;
  int64_t bytes = type_bytes(variable->type), word = ir_size_of(ir_i32);
  if (bytes < 0)
    return NULL;
  return bytes % word ? LLVMArrayType2(ir_i8, bytes) : LLVMArrayType2(ir_i32, bytes / word);
}

static Dummy describe_dummy(Value function, unsigned number, const char **signature) {
  Value argument = LLVMGetParam(function, number);
  if (passed_structure(function, number))
    return (Dummy){"", PASS_COPY, passed_structure(function, number)};
  if (!ir_is_pointer(argument))
    return (Dummy){"", PASS_NUMBER, LLVMTypeOf(argument)};
  const Variable *variable = variable_at(argument);
  const char *entry = take_entry(signature, variable),
             *name = arena_copy(entry, strcspn(entry, ":"));
  bool is_optional = strchr(entry, SIGN_OPTIONAL);
  if (descriptor_type(argument))
    return (Dummy){name, PASS_DESCRIPTOR, descriptor_type(argument), is_optional};
  if (copied_type(entry, variable))
    return (Dummy){name, PASS_COPY, copied_type(entry, variable), is_optional};
  return (Dummy){name, PASS_ADDRESS, ir_pointer};
}

Dummy *cuf_dummies_describe(Value mark, EntryPoint *entry) {
  Value function = ir_function_of(mark);
  const char *signature = take_signature(mark);
  Dummy *dummies = NULL;
  Type *fields = NULL;
  variables_read(function);
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    Dummy dummy = describe_dummy(function, i, &signature);
    dummy.field = HEADER_FIELDS + arrlen(fields);
    arrput(dummies, dummy);
    arrput(fields, dummy.type);
    if (dummy.has_flag)
      arrput(fields, ir_i1);
  }
  variables_drop(function);
  entry->parameters = entry_parameters(fields);
  return dummies;
}
