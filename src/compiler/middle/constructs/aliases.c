// Keeps an exposed scalar in a register where that is safe, and in memory where it is not.
//
// With the callees inlined, every access of the construct is in sight. One conflicts with the
// scalar if either side writes, and neither its base nor its type tag proves it elsewhere. The
// capture that it goes through is then a rival; if it goes through a loaded pointer, any pointer
// is. A scalar with no rival stays in its register. With rivals it does so only in a launch that
// finds, from the addresses, that none leads to it.
#include "middle/constructs/aliases.h"

#include "middle/info.h"
#include "middle/intrinsics.h"
#include "middle/memory.h"
#include "middle/simplify.h"

#define CALL_PLACE "accord.place"

enum { ANY_POINTER = -1 };

Value aliases_build_place(const Capture *capture, Value home) {
  assert(capture->is_exposed && capture->target.proxy);
  return ir_call(CALL_PLACE, ir_pointer, home, capture->target.proxy);
}

static Value place_of(const Capture *capture) {
  if (!capture->is_exposed)
    return NULL;
  FOR_EACH_OF (user, ir_users(capture->target.parameter))
    if (ir_calls(user, CALL_PLACE))
      return user;
  return NULL;
}

// ---- What may touch a scalar ----

// The pointer in a value that is stored, or null. A descriptor that came whole stands for its own.
static Value pointer_in(Value stored) {
  if (ir_is_pointer(stored))
    return stored;
  if (descriptor_rank(LLVMTypeOf(stored)) < 0)
    return NULL;
  Value base = shim_inserted_value(stored, 0);
  return base ? base : stored;
}

// A call's pointers, and those in the locals that they lead to.
static Value *handed_to(Value call) {
  Value *pointers = NULL;
  Set *seen = NULL;
  FOR_EACH_OF (operand, ir_operands(call))
    if (ir_is_pointer(operand))
      arrput(pointers, operand);
  FOR_EACH (pointer, pointers) {
    Value base = memory_base(pointer);
    if (!memory_is_local(base) || !set_add(&seen, base))
      continue;
    FOR_EACH_OF (user, memory_users(base))
      if (ir_is(user, LLVMStore) && pointer_in(LLVMGetOperand(user, 0)))
        arrput(pointers, pointer_in(LLVMGetOperand(user, 0)));
      else if (LLVMIsAMemCpyInst(user))
        arrput(pointers, LLVMGetOperand(user, 1));
  }
  return pointers;
}

// A routine names no variable that is not declared for the device, so a call that cannot be read
// reaches the scalar only through its arguments.
static Access *find_accesses(const Region *region) {
  Access *accesses = NULL;
  FOR_EACH_OF (access, memory_accesses(ir_blocks(region->function))) {
    if (access.address)
      arrput(accesses, access);
    if (access.address || ir_calls(access.instruction, CALL_PLACE))
      continue;
    FOR_EACH_OF (pointer, handed_to(access.instruction))
      if (!LLVMIsAConstant(pointer))
        arrput(accesses, ((Access){access.instruction, pointer, NULL, access.writes}));
  }
  return accesses;
}

// The base is another scalar's place, a parameter, or the base address in a descriptor parameter.
static bool comes_from(const Capture *capture, Value base) {
  if (ir_calls(base, CALL_PLACE))
    return capture->target.parameter == LLVMGetOperand(base, 1);
  if (ir_is(base, LLVMExtractValue))
    return capture->value.parameter == LLVMGetOperand(base, 0);
  return capture->value.parameter == base;
}

static ptrdiff_t capture_behind(const Region *region, Value base) {
  FOR_EACH (capture, region->captures)
    if (comes_from(&capture, base))
      return capture_index;
  return ANY_POINTER;
}

// Null for ANY_POINTER.
static const Capture *capture_numbered(const Region *region, ptrdiff_t rival) {
  return rival == ANY_POINTER ? NULL : &region->captures[rival];
}

// It is a whole object, and so is no element or member of another.
static bool is_named(const Capture *capture) {
  return capture->is_distinct && !LLVMIsAArgument(capture->root);
}

static bool are_apart(const Capture *scalar, const Capture *other) {
  bool is_itself = other->kind == CAPTURE_OBJECT || other->kind == CAPTURE_SCALAR;
  return type_is_restrict(other->variable.type) ||
         (is_itself && scalar->is_distinct && other->is_distinct);
}

static bool types_allow(Value *own, const Access *access) {
  FOR_EACH (user, own)
    if (!ir_address_of(user) || !ir_address_of(access->instruction) ||
        !shim_types_differ(user, access->instruction))
      return true;
  return false;
}

static void add_rival(Capture *capture, ptrdiff_t rival) {
  FOR_EACH (known, capture->rivals)
    if (known == rival)
      return;
  arrput(capture->rivals, rival);
}

// The iterations of a parallel construct do not write what others read, on the user's word.
static bool is_trusted(const Region *region, const Capture *scalar, const Capture *other) {
  return region_is(region, DIRECTIVE_PARALLEL) && !scalar->is_written &&
         !(other && type_class(other->variable.type) == TYPE_NUMBER);
}

static void find_rivals(const Region *region, Capture *capture, Value place, Access *accesses) {
  Value *own = memory_users(place);
  capture->rivals = NULL;
  FOR_EACH (access, accesses) {
    Value base = memory_base(access.address);
    if (base == place || memory_is_local(base) || LLVMIsAConstant(base) ||
        !(access.writes || capture->is_written) || !types_allow(own, &access))
      continue;
    ptrdiff_t rival = capture_behind(region, base);
    const Capture *other = capture_numbered(region, rival);
    if (!is_trusted(region, capture, other) && !(other && are_apart(capture, other)))
      add_rival(capture, rival);
  }
}

// A pointer that outlasts the kernel must not lead to a register's home.
static bool address_is_kept(Value place) {
  FOR_EACH_OF (user, memory_users(place))
    if (intrinsic_of(user) == INTRINSIC_RESULT || ir_is(user, LLVMInsertValue) ||
        (ir_is(user, LLVMICmp) && !LLVMIsNull(LLVMGetOperand(user, 1))) ||
        (ir_is(user, LLVMStore) && memory_user_leaks(user, place)) ||
        (ir_address_of(user) && memory_base(ir_address_of(user)) != place))
      return true;
  return false;
}

// ---- Settling ----

static void keep_in_memory(Capture *capture, Value place) {
  assert(capture->kind == CAPTURE_SCALAR);
  FOR_EACH_OF (user, ir_users(capture->target.parameter))
    if (user != place)
      ir_erase(user);
  ir_replace(place, capture->target.parameter);
  ir_replace(capture->value.proxy, LLVMGetPoison(capture->type));
  ir_rename(capture->value.parameter, "");
  ir_rename(capture->target.parameter, capture->variable.name);
  capture->kind = CAPTURE_OBJECT;
  capture->bytes = ir_int64(ir_size_of(capture->type));
  capture->type = ir_pointer;
  capture->value = capture->target;
  capture->target = (Argument){0};
  capture->is_live = capture->is_written = false;
  capture->rivals = NULL;
}

static void clone_argument(ShimClone *clone, Argument *argument) {
  if (argument->parameter)
    argument->parameter = shim_cloned(clone, argument->parameter);
}

static Region *clone_region(const Region *region) {
  ShimClone *clone = shim_clone_function(region->function);
  Region *twin = ARENA_NEW(Region);
  *twin = *region;
  twin->stage = REGION_IN_VALUES;
  twin->construct = ARENA_NEW(Construct);
  *twin->construct = *region->construct;
  twin->function = shim_cloned(clone, region->function);
  twin->captures = NULL;
  clone_argument(clone, &twin->handle);
  FOR_EACH (capture, region->captures) {
    Argument *arguments[] = {&capture.value, &capture.target, &capture.cell, &capture.present};
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
      clone_argument(clone, arguments[i]);
    arrput(twin->captures, capture);
  }
  shim_drop_clone_map(clone);
  return twin;
}

static bool find_all_rivals(Region *region) {
  Access *accesses = find_accesses(region);
  bool any = false;
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++) {
    Value place = place_of(&region->captures[i]);
    if (place && !address_is_kept(place))
      find_rivals(region, &region->captures[i], place, accesses);
    any |= region->captures[i].rivals != NULL;
  }
  return any;
}

Region *aliases_settle(Region *region, bool may_have_twin) {
  region_advance(region, REGION_SETTLED);
  bool has_exposed = false;
  FOR_EACH (capture, region->captures)
    has_exposed |= capture.is_exposed;
  if (!has_exposed)
    return NULL;
  // The twin is entered in place of the region, so nothing may have been translated for both.
  may_have_twin &= !region->construct->device_values;
  Region *twin = NULL;
  if (find_all_rivals(region) && may_have_twin)
    twin = clone_region(region);
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++) {
    Capture *capture = &region->captures[i];
    Value place = place_of(capture);
    if (place && (address_is_kept(place) || (capture->rivals && !twin)))
      keep_in_memory(capture, place);
    else if (place)
      ir_replace(place, LLVMGetOperand(place, 0));
    if (capture->rivals)
      info_add(region->function_name, region->construct->directive->location,
               "Passing %s by value if no other data reaches it, which is tested at launch",
               capture->variable.name);
  }
  simplify_to_values(region->function);
  return twin;
}

// ---- The test ----

static Value build_overlap(const Capture *first, const Capture *second) {
  Value first_end = ir_offset(first->root, ir_int64(ir_size_of(first->type)));
  Value second_end = ir_offset(second->root, ir_int64(ir_size_of(second->type)));
  return ir_and(ir_compare(LLVMIntULT, first->root, second_end),
                ir_compare(LLVMIntULT, second->root, first_end));
}

static Value build_is_reached(const Region *region, const Capture *capture, ptrdiff_t rival) {
  const Capture *other = capture_numbered(region, rival);
  if (other && other->kind == CAPTURE_SCALAR)
    return build_overlap(capture, other);
  if (other && !other->slot)
    return ir_bool(false);
  Value slot = other ? other->slot : ir_int32(ANY_POINTER);
  Value answer =
      ir_call("accord_is_reached", ir_i32, region->construct->handle, slot, capture->root,
              ir_int64(ir_size_of(capture->type)), ir_int32(is_named(capture)));
  return LLVMBuildIsNotNull(ir_builder, answer, "");
}

static void renew_proxy(const Region *twin, Argument *argument, Value *operands) {
  if (!argument->proxy)
    return;
  Value parameter = argument->parameter;
  Type type = parameter ? LLVMTypeOf(parameter) : ir_pointer;
  argument->proxy = ir_freeze(LLVMGetPoison(type));
  for (unsigned i = 0; i < LLVMCountParams(twin->function); i++)
    if (LLVMGetParam(twin->function, i) == parameter)
      operands[i] = argument->proxy;
}

static void build_twin_call(const Region *region, Region *twin) {
  Value handle = region->construct->handle, *operands = ir_operands(region->call);
  ir_call("accord_drop_implicit", ir_void, handle);
  for (ptrdiff_t i = 0; i < arrlen(twin->captures); i++) {
    Capture *capture = &twin->captures[i];
    Argument *arguments[] = {&capture->value, &capture->target, &capture->cell, &capture->present};
    for (size_t k = 0; k < COUNT_OF(arguments); k++)
      renew_proxy(twin, arguments[k], operands);
  }
  twin->construct->enter = ir_call("accord_enter", ir_void, handle);
  twin->call = ir_call_function(twin->function, operands, LLVMCountParams(twin->function));
}

void aliases_call_twin(const Region *region, Region *twin) {
  assert(region->stage == REGION_MAPPED && twin->stage == REGION_IN_VALUES);
  ir_before(region->construct->enter);
  Value is_reached = ir_bool(false);
  FOR_EACH (capture, region->captures)
    FOR_EACH (rival, capture.rivals)
      is_reached = ir_or(is_reached, build_is_reached(region, &capture, rival));
  Block after = shim_split_block(region->close);
  ir_before(region->construct->enter);
  ir_begin_if(is_reached);
  LLVMSetSuccessor(ir_current_end(), 0, after);
  build_twin_call(region, twin);
}
