// Decides whether two accesses can touch the same place.
//
// They may come from different iterations, so one value in both addresses need not be one number.
// They are apart for one of these reasons, each of which holds across iterations.
//
// 1. Both lie at constant offsets from one fixed base, and their bytes do not meet. Such a base is
//    the same address throughout, or else is new memory each time.
// 2. They point into different objects. Arithmetic never leads out of an object, so it is enough
//    that their bases stand apart.
// 3. One is a member and the other an element that Fortran does not let it be.
// 4. Their type tags differ. alias_tags.c has left only tags that are true here.
// 5. One is a call that may touch anything, and the other is to local memory whose address has not
//    leaked, so that no callee can have it.
//
// All but the first rely on the program keeping the rules of its language, which forbid an overlap
// only where one of the two writes. So two reads may be called apart although they are not.
#include "middle/memory.h"

#include "middle/callees.h"

#include <string.h>

// ---- Bases ----

static const Capture *capture_of(const Region *region, Value base) {
  if (!region || !LLVMIsAArgument(base))
    return NULL;
  return region_capture_of(region, base);
}

// The capture of a pointer variable says that the variable is distinct, and nothing of its target.
static bool is_distinct(const Region *region, Value base) {
  const Capture *capture = capture_of(region, base);
  return capture && capture->is_distinct && (capture->kind == CAPTURE_OBJECT || capture->is_value);
}

// Whether it came from outside the function, or is memory of the function's own.
static bool is_fixed(Value base) {
  return LLVMIsAArgument(base) || LLVMIsAGlobalVariable(base) || memory_is_local(base) ||
         LLVMIsAArgument(ir_operand_if(base, LLVMExtractValue, 0));
}

// A callee is taken to hand a pointer on by its result alone, and not to store it.
static bool user_hands_on(Value user, Value pointer) {
  if (ir_is(user, LLVMCall))
    return ir_is_pointer(user) && !call_has(user, CALLEE_OWN);
  return memory_user_leaks(user, pointer) || memory_user_leaks_number(user);
}

static bool hands_on(Value pointer) {
  FOR_EACH_OF (user, memory_users(pointer))
    if (user_hands_on(user, pointer))
      return true;
  return false;
}

// The unit's answers, by variable. Each pair of accesses asks again, and the host's code is long.
static ValueMap *derivations;

// `restrict` says nothing about pointers that were computed from the restricted one.
static bool has_derived_pointers(Value variable) {
  if (!map_get(derivations, variable)) {
    bool found = false;
    FOR_EACH_OF (user, ir_users(variable))
      found |= ir_is(user, LLVMLoad) && ir_is_pointer(user) && hands_on(user);
    map_put(&derivations, variable, ir_bool(found));
  }
  return !LLVMIsNull(map_get(derivations, variable));
}

static bool is_restricted(const Capture *capture) {
  return capture && type_is_restrict(capture->variable.type);
}

// For two different bases, by what is known of the first.
//
// A constant is never written. Local memory is younger than any address from outside and is not
// other local memory, and a load can give its address only if that has leaked. What is written
// through a restricted pointer is reached only through pointers that were computed from it.
// Distinct captures are different variables. A choice, a call's result or a number may be any of
// these, and so is apart from none but a constant.
static bool stands_apart(const Region *region, Value base, Value other) {
  const Capture *capture = capture_of(region, base);
  if (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base))
    return true;
  if (memory_is_local(base))
    return is_fixed(other) || (ir_is(other, LLVMLoad) && !memory_leaks(base));
  if (is_restricted(capture))
    return is_restricted(capture_of(region, other)) || is_distinct(region, other) ||
           ((is_fixed(other) || ir_is(other, LLVMLoad)) && !has_derived_pointers(capture->root));
  return is_distinct(region, base) && is_distinct(region, other);
}

// ---- Members ----

static bool is_scalar_member(const Region *region, Value address) {
  int64_t offset;
  const Capture *capture = capture_of(region, ir_split_offset(address, &offset));
  Metadata member;
  return capture && capture->kind == CAPTURE_OBJECT && capture->is_distinct &&
         type_class(capture->variable.type) == TYPE_RECORD &&
         !strchr(type_path_at(capture->variable.type, offset, &member), '(');
}

// No Fortran array has a scalar member of a scalar variable for an element. An associate name may
// stand for an element itself, and is not distinct.
static bool is_member_and_element(const Region *region, Value member, Value element) {
  bool is_indexed = false;
  if (!unit_is_fortran() || !is_scalar_member(region, memory_unguarded(member)))
    return false;
  memory_member_offset(element, &is_indexed);
  return is_indexed && ir_is(memory_base(element), LLVMLoad);
}

// ---- Accesses ----

typedef struct Bytes {
  int64_t first, count;
} Bytes;

// False unless it touches a constant number of bytes, at a constant offset from the base.
static bool find_bytes(const Access *access, Value base, Bytes *bytes) {
  return ir_split_offset(access->address, &bytes->first) == base && access->bytes &&
         ir_constant_of(access->bytes, &bytes->count);
}

static bool call_may_touch(const Access *access) {
  if (!access->address)
    return true;
  Value base = memory_base(access->address);
  return !memory_is_local(base) || memory_leaks(base);
}

bool memory_may_overlap(const Region *region, const Access *first, const Access *second) {
  if (!first->address)
    return call_may_touch(second);
  if (!second->address)
    return call_may_touch(first);
  Value a = memory_base(first->address), b = memory_base(second->address);
  Bytes own, other;
  if (is_fixed(a) && find_bytes(first, a, &own) && find_bytes(second, a, &other))
    return own.first < other.first + other.count && other.first < own.first + own.count;
  if (a != b && (stands_apart(region, a, b) || stands_apart(region, b, a)))
    return false;
  if (is_member_and_element(region, first->address, second->address) ||
      is_member_and_element(region, second->address, first->address))
    return false;
  return !shim_types_differ(first->instruction, second->instruction);
}

bool memory_may_change(const Region *region, Access *accesses, Value load) {
  Access read = {load, ir_address_of(load), ir_int64(ir_size_of(LLVMTypeOf(load))), false};
  FOR_EACH (access, accesses)
    if (access.writes && memory_may_overlap(region, &access, &read))
      return true;
  return false;
}
