// Whether a pointer, or a variable of another name, can reach a variable.
//
// Fortran says so itself: only a target can be pointed to, and only equivalence, association and
// `loc` give another way to a variable. Flang's alias tags tell which variables are targets.
//
// In C and C++ any address may be taken, so the answer comes from the uses. All the uses of a
// local, or of a global that no other file sees, are in sight. If none stores the address or hands
// it to code that cannot be read, no pointer to it exists. A constant that is such an object never
// changes, so a pointer to it does no harm. Whatever is not proved counts as exposed.
#include "middle/constructs/aliases.h"

#include "middle/effects.h"
#include "middle/flang.h"
#include "middle/memory.h"

#include <string.h>

typedef enum Answer { UNKNOWN, NO, YES } Answer;

// Flang's tags form a tree, in which each variable has a node and all targets lie under one. What
// a procedure takes from its host has only the node of all data.
static Answer ask_tag(Value access) {
  if (!ir_address_of(access) || !ir_get_tag(access, "tbaa"))
    return UNKNOWN;
  Value own = LLVMGetOperand(ir_get_tag(access, "tbaa"), 0);
  for (Value node = own; node && LLVMGetNumOperands(node) > 1; node = LLVMGetOperand(node, 1)) {
    if (flang_tag_is(node, FLANG_TAG_TARGETS))
      return YES;
    if (flang_tag_is(node, FLANG_TAG_ANY_DATA))
      return node == own ? UNKNOWN : NO;
  }
  return UNKNOWN;
}

static Answer ask_uses(Value address) {
  Answer answer = UNKNOWN;
  FOR_EACH_OF (user, memory_users(address))
    if (answer == UNKNOWN && LLVMIsAInstruction(user))
      answer = ask_tag(user);
  return answer;
}

typedef struct Namesake {
  const Variable *variable;
  Value address;
} Namesake;

static void match_namesake(void *context, const ShimVariable *found) {
  Namesake *namesake = context;
  if (found->declared && !found->operation_count && found->line == namesake->variable->line &&
      strcmp(variable_from(found).name, namesake->variable->name) == 0)
    namesake->address = found->value;
}

// The procedure that declares the variable knows; it is among the callers of those that it
// contains.
static Answer ask_hosts(const Variable *variable, Value function) {
  Value *callers = NULL;
  Set *seen = NULL;
  arrput(callers, function);
  FOR_EACH (caller, callers) {
    Namesake namesake = {variable, NULL};
    if (caller != function)
      shim_visit_variables(caller, match_namesake, &namesake);
    Answer answer = namesake.address ? ask_uses(namesake.address) : UNKNOWN;
    if (answer != UNKNOWN)
      return answer;
    if (LLVMGetLinkage(caller) != LLVMInternalLinkage)
      continue;
    FOR_EACH_OF (user, ir_users(caller))
      if (LLVMIsAInstruction(user) && set_add(&seen, ir_function_of(user)))
        arrput(callers, ir_function_of(user));
  }
  return UNKNOWN;
}

bool aliases_may_be_target(Value variable) {
  assert(unit_is_fortran());
  Answer answer = ask_uses(variable);
  if (answer == UNKNOWN && ir_is(variable, LLVMLoad) && variable_at(variable))
    answer = ask_hosts(variable_at(variable), ir_function_of(variable));
  return answer != NO;
}

// Flang keeps a set of equivalenced locals in one array of bytes. An associate name is an address
// within something else, or one that a descriptor holds.
static bool has_other_name(Value scalar) {
  if (ir_is(scalar, LLVMLoad))
    return variable_descriptor_type(ir_base_of(ir_address_of(scalar)));
  return ir_is(scalar, LLVMGetElementPtr) || ir_is(scalar, LLVMFreeze) ||
         (LLVMIsAAllocaInst(scalar) &&
          LLVMGetTypeKind(LLVMGetAllocatedType(scalar)) == LLVMArrayTypeKind);
}

// As `loc` does, for a Cray pointer.
static bool is_made_a_number(Value scalar) {
  FOR_EACH_OF (user, ir_users(scalar)) {
    if (!ir_is(user, LLVMPtrToInt))
      continue;
    FOR_EACH_OF (next, ir_users(user))
      if (!ir_is(next, LLVMICmp))
        return true;
  }
  return false;
}

// The runtime keeps no pointer that the program could get, and a function that the construct calls
// has returned before the construct uses the scalar again.
static bool address_gets_out(Value address, Span span) {
  Value *outside = NULL, *inside = NULL;
  FOR_EACH_OF (user, ir_users(address))
    if (span_has(span, user))
      arrput(inside, user);
    else if (!ir_calls(user, "accord_add_section"))
      arrput(outside, user);
  Effects effects = effects_of(address, outside);
  return effects.escapes || effects.is_passed || effects_of(address, inside).escapes ||
         effects_of(address, inside).is_passed;
}

static bool is_copied_to_pointer(Value address) {
  FOR_EACH_OF (user, memory_users(address))
    if (ir_is(user, LLVMStore) && memory_user_leaks(user, address))
      return true;
  return false;
}

bool aliases_may_reach(Value scalar, Span span) {
  if (unit_is_fortran())
    return has_other_name(scalar) || is_made_a_number(scalar) || aliases_may_be_target(scalar);
  const Variable *variable = variable_at(scalar);
  Value base = variable && variable->is_enclosed ? scalar : ir_base_of(scalar);
  bool is_global = LLVMIsAGlobalVariable(base);
  if (base == scalar && (is_global || LLVMIsAAllocaInst(base)) && variable &&
      type_is_const(variable->type))
    return false;
  bool is_local = LLVMIsAAllocaInst(base) || (variable && variable->is_enclosed) ||
                  (is_global && LLVMGetLinkage(base) == LLVMInternalLinkage);
  return !is_local || (base != scalar && span_users(span, base)) || is_copied_to_pointer(base) ||
         address_gets_out(base, span);
}

static Set *functions_naming(Value global) {
  Set *functions = NULL;
  FOR_EACH_OF (user, ir_users(global))
    if (LLVMIsAInstruction(user))
      set_add(&functions, ir_function_of(user));
  return functions;
}

bool aliases_callee_names(Value scalar, Span span) {
  if (!LLVMIsAGlobalVariable(scalar))
    return false;
  Set *naming = NULL, *seen = NULL;
  Value *instructions = ir_instructions_of(span.blocks);
  FOR_EACH (instruction, instructions) {
    Value callee = ir_callee(instruction);
    if (!callee || LLVMIsDeclaration(callee) || !set_add(&seen, callee))
      continue;
    if (!naming)
      naming = functions_naming(scalar);
    if (set_has(naming, callee))
      return true;
    FOR_EACH_OF (inner, ir_all_instructions(callee))
      arrput(instructions, inner);
  }
  return false;
}
