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
#include "middle/effects.h"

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

// ---- Restricted pointers ----

static bool user_hands_on(Value user, Value pointer) {
  if (!ir_is(user, LLVMCall) && !ir_is(user, LLVMInvoke))
    return memory_user_leaks(user, pointer) || memory_user_leaks_number(user);
  Effects effects = effects_of_call(user, pointer);
  return effects.escapes || effects.is_kept;
}

static bool returns_twice(Value call) {
  return ir_callee(call) &&
         ir_has_attribute(ir_callee(call), LLVMAttributeFunctionIndex, "returns_twice");
}

// The blocks of the host's function from which no path leads to the region. After a setjmp there
// are paths that the blocks do not show.
static Set *blocks_too_late(const Region *region) {
  Block *earlier = NULL;
  Set *is_earlier = NULL, *late = NULL;
  arrput(earlier, ir_block_of(region->call));
  set_add(&is_earlier, earlier[0]);
  FOR_EACH (block, earlier)
    FOR_EACH_OF (from, ir_predecessors(block))
      if (set_add(&is_earlier, from))
        arrput(earlier, from);
  FOR_EACH_OF (instruction, ir_instructions_of(earlier))
    if (returns_twice(instruction))
      return NULL;
  FOR_EACH_OF (block, ir_blocks(ir_function_of(region->call)))
    if (!set_has(is_earlier, block))
      set_add(&late, block);
  return late;
}

static bool hands_on(Value pointer, Set *late) {
  FOR_EACH_OF (user, memory_users(pointer))
    if (!set_has(late, ir_block_of(user)) && user_hands_on(user, pointer))
      return true;
  return false;
}

// Whoever gets the variable's address can read it unseen. The runtime takes it to attach a pointer.
static bool variable_user_hands_on(Value user, Value variable, Set *late) {
  if (!LLVMIsAInstruction(user))
    return true;
  if (set_has(late, ir_block_of(user)) || ir_is_annotation(user) || call_has(user, CALLEE_OWN))
    return false;
  if (ir_is(user, LLVMLoad))
    return !ir_is_pointer(user) || hands_on(user, late);
  return !ir_is(user, LLVMStore) || LLVMGetOperand(user, 0) == variable;
}

// All reads of a local, and of a global that no other file has, are in sight. A local lasts for one
// call, so what cannot come before the construct in that call does not count.
static bool host_hands_on(const Region *region, const Capture *capture) {
  Value variable = capture->root;
  bool is_local = LLVMIsAAllocaInst(variable);
  bool is_static =
      LLVMIsAGlobalVariable(variable) && LLVMGetLinkage(variable) == LLVMInternalLinkage;
  if (capture->kind != CAPTURE_POINTER || capture->is_value || !(is_local || is_static))
    return true;
  Set *late = is_local ? blocks_too_late(region) : NULL;
  FOR_EACH_OF (user, ir_users(variable))
    if (variable_user_hands_on(user, variable, late))
      return true;
  return false;
}

// It goes by the proxy, since a kernel's view of the captures has the kernel's parameters.
static bool region_hands_on(const Region *region, const Capture *capture) {
  for (unsigned i = 0; i < LLVMCountParams(region->function); i++)
    if (LLVMGetOperand(region->call, i) == capture->value.proxy)
      return hands_on(LLVMGetParam(region->function, i), NULL);
  return true;
}

static bool is_restricted(const Capture *capture) {
  return capture && type_is_restrict(capture->variable.type);
}

// The unit's constructs that may leave behind a pointer which they compute from a restricted one.
static struct Giver {
  const Construct *construct;
  Value variable;
} *givers;

// A pointer that is kept in a variable of the construct's own goes only where the loads of that go.
static bool leaves_span(Span span, Value variable) {
  Value *holders = NULL;
  Set *seen = NULL;
  arrput(holders, variable);
  FOR_EACH (holder, holders)
    FOR_EACH_OF (load, ir_users(holder)) {
      if (!LLVMIsAInstruction(load) || !span_has(span, load))
        continue;
      if (!ir_is(load, LLVMLoad) || !ir_is_pointer(load)) {
        if (variable_user_hands_on(load, holder, NULL))
          return true;
        continue;
      }
      FOR_EACH_OF (user, memory_users(load)) {
        if (!user_hands_on(user, load))
          continue;
        Value target = LLVMIsAAllocaInst(ir_operand_if(user, LLVMStore, 1));
        if (!target || !span_has(span, target))
          return true;
        if (set_add(&seen, target))
          arrput(holders, target);
      }
    }
  return false;
}

void memory_note_restricted(const Region *region) {
  assert(region->stage == REGION_CAPTURED);
  FOR_EACH (capture, region->captures)
    if (is_restricted(&capture) && leaves_span(construct_span(region->construct), capture.root))
      arrput(givers, ((struct Giver){region->construct, capture.root}));
}

static bool other_construct_hands_on(const Region *region, const Capture *capture) {
  FOR_EACH (giver, givers)
    if (giver.variable == capture->root && giver.construct != region->construct)
      return true;
  return false;
}

// The unit's answers, by a capture's proxy. Each pair of accesses asks again, and the host's code
// is long.
static ValueMap *derivations;

// `restrict` says nothing about pointers that were computed from the restricted one. Such a pointer
// has another base only if it went through memory, a number or a call, on the host, in the
// region, or in another compute construct.
static bool has_derived_pointers(const Region *region, const Capture *capture) {
  Value key = capture->value.proxy;
  if (!map_get(derivations, key))
    map_put(&derivations, key,
            ir_bool(region_hands_on(region, capture) || host_hands_on(region, capture) ||
                    other_construct_hands_on(region, capture)));
  return !LLVMIsNull(map_get(derivations, key));
}

// Neither a variable's own address nor that of new memory is computed from a pointer.
static bool restriction_excludes(const Region *region, const Capture *capture, Value other) {
  if (is_restricted(capture_of(region, other)) || is_distinct(region, other) ||
      LLVMIsAGlobalVariable(other) || memory_is_local(other))
    return true;
  return (is_fixed(other) || ir_is(other, LLVMLoad)) && !has_derived_pointers(region, capture);
}

// ---- Objects ----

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
    return restriction_excludes(region, capture, other);
  return is_distinct(region, base) && is_distinct(region, other);
}

bool memory_bases_are_apart(const Region *region, Value first, Value second) {
  return first != second &&
         (stands_apart(region, first, second) || stands_apart(region, second, first));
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
  if (memory_bases_are_apart(region, a, b))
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
