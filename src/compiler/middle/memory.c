// What device code reads and writes, and which accesses can touch the same place.
#include "middle/memory.h"

#include "middle/callees.h"
#include "middle/intrinsics.h"

#include <string.h>

static void add_access(Access **list, Value instruction, Value address, Value bytes, bool writes) {
  arrput(*list, ((Access){instruction, address, bytes, writes}));
}

static void add_call(Access **list, Value call) {
  if (LLVMIsAMemIntrinsic(call)) {
    add_access(list, call, LLVMGetOperand(call, 0), LLVMGetOperand(call, 2), true);
    if (!LLVMIsAMemSetInst(call))
      add_access(list, call, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), false);
    return;
  }
  switch (intrinsic_of(call)) {
  case INTRINSIC_CONTRIBUTE:
    add_access(list, call, LLVMGetOperand(call, 1),
               ir_int64(ir_size_of(LLVMTypeOf(LLVMGetOperand(call, 2)))), true);
    break;
  case INTRINSIC_FOLD_MEMORY:
    add_access(list, call, LLVMGetOperand(call, ARRAY_TO), NULL, true);
    add_access(list, call, LLVMGetOperand(call, ARRAY_MEMORY), NULL, false);
    break;
  case INTRINSIC_FILL:
    add_access(list, call, LLVMGetOperand(call, ARRAY_MEMORY), NULL, true);
    break;
  case INTRINSIC_NONE:
    if (!ir_is_annotation(call) && !call_has(call, CALLEE_ALLOCATES) &&
        !call_has(call, CALLEE_FREES) && (shim_reads_memory(call) || shim_has_effects(call)))
      add_access(list, call, NULL, NULL, shim_has_effects(call));
    break;
  default:
    break;
  }
}

Access *memory_accesses(Block *blocks) {
  Access *list = NULL;
  FOR_EACH (block, blocks) {
    // What happens on the way to a stop is never seen.
    if (ir_is(ir_terminator(block), LLVMUnreachable))
      continue;
    FOR_EACH_OF (instruction, ir_instructions(block))
      if (ir_address_of(instruction))
        add_access(&list, instruction, ir_address_of(instruction),
                   ir_int64(ir_size_of(ir_accessed_type(instruction))),
                   !ir_is(instruction, LLVMLoad));
      else if (ir_is(instruction, LLVMCall))
        add_call(&list, instruction);
      else if (shim_has_effects(instruction) && !LLVMIsATerminatorInst(instruction))
        add_access(&list, instruction, NULL, NULL, true);
  }
  return list;
}

#define NOTHING_ATTRIBUTE "accord-nothing"

bool memory_is_nothing(Value pointer) {
  return LLVMIsAGlobalVariable(pointer) && shim_variable_has_attribute(pointer, NOTHING_ATTRIBUTE);
}

Value memory_find_nothing(void) {
  Value global = LLVMGetFirstGlobal(ir_module);
  while (global && !memory_is_nothing(global))
    global = LLVMGetNextGlobal(global);
  return global;
}

Value memory_nothing(void) {
  Value nothing = memory_find_nothing();
  if (nothing)
    return nothing;
  nothing = ir_global("accord.nothing", LLVMConstNull(LLVMArrayType2(ir_i64, 2)), true);
  LLVMSetAlignment(nothing, 16);
  shim_add_variable_attribute(nothing, NOTHING_ATTRIBUTE);
  return nothing;
}

static bool is_placeholder(Value pointer) {
  return LLVMIsNull(pointer) || LLVMIsUndef(pointer) || memory_is_nothing(pointer);
}

Value memory_base(Value address) {
  Value base = ir_base_of(address), found = NULL;
  if (!ir_is(base, LLVMPHI) && !ir_is(base, LLVMSelect))
    return base;
  Value *pending = NULL;
  Set *seen = NULL;
  arrput(pending, base);
  FOR_EACH (next, pending) {
    if (!set_add(&seen, next) || is_placeholder(next))
      continue;
    if (ir_is(next, LLVMPHI) || ir_is(next, LLVMSelect)) {
      FOR_EACH_OF (operand, ir_operands(next))
        if (ir_is_pointer(operand))
          arrput(pending, ir_base_of(operand));
    } else if (found) {
      return base;
    } else {
      found = next;
    }
  }
  return found ? found : base;
}

bool memory_is_local(Value base) {
  return LLVMIsAAllocaInst(base) || call_has(base, CALLEE_ALLOCATES) ||
         intrinsic_of(base) == INTRINSIC_STORAGE || intrinsic_of(base) == INTRINSIC_COPY_OF;
}

bool memory_is_scalar(Value base) {
  Type type = LLVMIsAAllocaInst(base) ? variable_storage_type(base) : NULL;
  if (!type || ir_has_tag(base, TAG_PER_LANE))
    return type;
  return LLVMGetTypeKind(type) != LLVMArrayTypeKind &&
         (LLVMGetTypeKind(type) != LLVMStructTypeKind || LLVMIsLiteralStruct(type));
}

static bool passes_address_on(Value user) {
  return ir_is(user, LLVMGetElementPtr) || ir_is(user, LLVMPHI) || ir_is(user, LLVMSelect) ||
         ir_is(user, LLVMFreeze);
}

Value *memory_users(Value pointer) {
  Value *addresses = NULL, *users = NULL;
  Set *seen = NULL;
  arrput(addresses, pointer);
  FOR_EACH (address, addresses)
    FOR_EACH_OF (user, ir_users(address)) {
      if (!set_add(&seen, user))
        continue;
      if (passes_address_on(user))
        arrput(addresses, user);
      else
        arrput(users, user);
    }
  arrfree(addresses);
  hmfree(seen);
  return users;
}

static bool may_point_into(Value pointer, Value base) {
  Value own = memory_base(pointer);
  return own == base || ir_is(own, LLVMPHI) || ir_is(own, LLVMSelect);
}

bool memory_user_leaks(Value user, Value base) {
  if (ir_is(user, LLVMStore))
    return ir_is_pointer(LLVMGetOperand(user, 0)) && may_point_into(LLVMGetOperand(user, 0), base);
  return !ir_address_of(user) && !ir_is(user, LLVMICmp) && !ir_is(user, LLVMPtrToInt) &&
         !ir_is_annotation(user) && !LLVMIsAMemIntrinsic(user) && !call_has(user, CALLEE_FREES) &&
         intrinsic_of(user) == INTRINSIC_NONE;
}

bool memory_user_writes(Value user, Value base) {
  if (LLVMIsAMemIntrinsic(user))
    return may_point_into(LLVMGetOperand(user, 0), base);
  Intrinsic intrinsic = intrinsic_of(user);
  if (intrinsic != INTRINSIC_NONE)
    return intrinsic != INTRINSIC_RELEASE && intrinsic != INTRINSIC_COPY_OF;
  FOR_EACH_OF (next, ir_is(user, LLVMPtrToInt) ? ir_users(user) : NULL)
    if (!ir_is(next, LLVMICmp) && !ir_is(next, LLVMSub) && !ir_has_tag(user, TAG_SAFE))
      return true;
  return memory_user_leaks(user, base) || (ir_address_of(user) && !ir_is(user, LLVMLoad));
}

// An address may also leave as a number.
static bool leaks(Value base) {
  FOR_EACH_OF (user, memory_users(base))
    if (memory_user_leaks(user, base) ||
        (ir_is(user, LLVMPtrToInt) && memory_user_writes(user, base)))
      return true;
  return false;
}

static const Capture *capture_of(const Region *region, Value base) {
  return region && LLVMIsAArgument(base) ? region_capture_of(region, base) : NULL;
}

static bool is_distinct(const Region *region, Value base) {
  const Capture *capture = capture_of(region, base);
  return capture && capture->is_distinct && (capture->kind == CAPTURE_OBJECT || capture->is_value);
}

static bool is_fixed(Value base) {
  return LLVMIsAArgument(base) || LLVMIsAGlobalVariable(base) || memory_is_local(base) ||
         (ir_is(base, LLVMExtractValue) && LLVMIsAArgument(LLVMGetOperand(base, 0)));
}

static bool hands_on(Value pointer) {
  FOR_EACH_OF (user, memory_users(pointer))
    if (ir_is(user, LLVMCall) ? ir_is_pointer(user) && !call_has(user, CALLEE_OWN)
                              : memory_user_leaks(user, pointer))
      return true;
  return false;
}

// `restrict` says nothing about pointers that were computed from the restricted one.
static bool has_derived_pointers(Value variable) {
  static ValueMap *known;
  if (!map_get(known, variable)) {
    bool found = false;
    FOR_EACH_OF (user, ir_users(variable))
      found |= ir_is(user, LLVMLoad) && ir_is_pointer(user) && hands_on(user);
    map_put(&known, variable, ir_bool(found));
  }
  return !LLVMIsNull(map_get(known, variable));
}

static bool is_restricted(const Capture *capture) {
  return capture && type_is_restrict(capture->variable.type);
}

static bool stands_apart(const Region *region, Value base, Value other) {
  const Capture *capture = capture_of(region, base);
  if (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base))
    return true;
  if (memory_is_local(base))
    return is_fixed(other) || (ir_is(other, LLVMLoad) && !leaks(base));
  if (is_restricted(capture))
    return is_restricted(capture_of(region, other)) || is_distinct(region, other) ||
           ((is_fixed(other) || ir_is(other, LLVMLoad)) && !has_derived_pointers(capture->root));
  return is_distinct(region, base) && is_distinct(region, other);
}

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
  if (!unit_is_fortran() || !is_scalar_member(region, member))
    return false;
  memory_member_offset(element, &is_indexed);
  return is_indexed && ir_is(memory_base(element), LLVMLoad);
}

Value memory_unguarded(Value address) {
  return ir_is(address, LLVMSelect) && is_placeholder(LLVMGetOperand(address, 2))
             ? memory_unguarded(LLVMGetOperand(address, 1))
             : address;
}

bool memory_may_overlap(const Region *region, const Access *first, const Access *second) {
  if (!first->address || !second->address) {
    Value known = first->address ? first->address : second->address;
    return !known || !memory_is_local(memory_base(known)) || leaks(memory_base(known));
  }
  Value a = memory_base(first->address), b = memory_base(second->address);
  int64_t a_offset, b_offset, a_bytes, b_bytes;
  if (ir_split_offset(first->address, &a_offset) == a &&
      ir_split_offset(second->address, &b_offset) == a && is_fixed(a) && first->bytes &&
      second->bytes && ir_constant_of(first->bytes, &a_bytes) &&
      ir_constant_of(second->bytes, &b_bytes))
    return a_offset < b_offset + b_bytes && b_offset < a_offset + a_bytes;
  if (a != b && (stands_apart(region, a, b) || stands_apart(region, b, a)))
    return false;
  if (is_member_and_element(region, memory_unguarded(first->address), second->address) ||
      is_member_and_element(region, memory_unguarded(second->address), first->address))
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

static void note_index(void *is_indexed, Value index, int64_t scale) {
  (void)index, (void)scale;
  *(bool *)is_indexed = true;
}

int64_t memory_member_offset(Value address, bool *is_indexed) {
  int64_t offset = 0;
  while (address != memory_base(address) && !ir_is(address, LLVMPHI) &&
         LLVMIsAInstruction(address)) {
    if (ir_is(address, LLVMSelect)) {
      address = LLVMGetOperand(address, 1);
      continue;
    }
    offset += shim_element_offsets(address, note_index, is_indexed);
    address = LLVMGetOperand(address, 0);
  }
  return offset;
}

typedef struct Naming {
  const char *numbered;
  size_t length; // of the longest variable's name that it could have come from
} Naming;

static void try_name(Naming *naming, const char *name, size_t length) {
  if (length > naming->length && strncmp(naming->numbered, name, length) == 0 &&
      !naming->numbered[length + strspn(naming->numbered + length, "0123456789")])
    naming->length = length;
}

static void try_variable(void *naming, const ShimVariable *variable) {
  try_name(naming, variable->name, variable->name_length);
}

// LLVM makes names unique with a number, and its passes add endings after a dot.
const char *memory_variable_name(const Region *region, Value value) {
  Naming naming = {arena_copy(ir_name(value), strcspn(ir_name(value), ".")), 0};
  if (!*naming.numbered)
    return NULL;
  FOR_EACH (capture, region ? region->captures : NULL)
    try_name(&naming, capture.variable.name, strlen(capture.variable.name));
  shim_visit_variables(ir_function_of(value), try_variable, &naming);
  return naming.length ? arena_copy(naming.numbered, naming.length) : naming.numbered;
}

Path memory_follow(Path parent, Value address) {
  bool is_indexed = false;
  int64_t offset = memory_member_offset(address, &is_indexed), stride = type_bytes(parent.type);
  if (!parent.text)
    return parent;
  if (parent.is_indirect && stride > 0 && (offset < 0 || offset >= stride)) {
    offset = (offset % stride + stride) % stride;
    is_indexed = true;
  }
  Metadata type;
  const char *members = type_path_at(parent.type, offset, &type), *text;
  if (parent.is_indirect && (unit_is_fortran() ? is_indexed : is_indexed || *members != '.'))
    text = arena_format(unit_is_fortran() ? "%s(...)%s" : "%s[...]%s", parent.text, members);
  else if (parent.is_indirect && !unit_is_fortran())
    text = arena_format("%s->%s", parent.text, members + 1);
  else
    text = arena_format("%s%s", parent.text, members);
  return (Path){text, type_element(type), true};
}

Path memory_path(const Region *region, Value pointer) {
  if (ir_is(pointer, LLVMLoad))
    return memory_follow(memory_path(region, memory_base(ir_address_of(pointer))),
                         ir_address_of(pointer));
  if (ir_calls(pointer, "accord_translate_global"))
    pointer = LLVMGetOperand(LLVMGetInitializer(LLVMGetOperand(pointer, 1)), 1);
  if (LLVMIsAGlobalVariable(pointer))
    return (Path){variable_at(pointer)->name, variable_at(pointer)->type, false};
  const Capture *capture =
      capture_of(region, ir_is(pointer, LLVMExtractValue) ? LLVMGetOperand(pointer, 0) : pointer);
  if (!capture)
    return (Path){LLVMIsAAllocaInst(pointer) ? memory_variable_name(region, pointer) : NULL, NULL,
                  false};
  if (capture->kind == CAPTURE_OBJECT)
    return (Path){capture->variable.name, capture->variable.type, capture->variable.is_this};
  return (Path){capture->variable.name, type_element(capture->variable.type), true};
}
