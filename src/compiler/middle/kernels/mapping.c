// Builds the host code that gives a region its arguments: implicit data, and translated addresses.
#include "middle/constructs/region.h"

#include "abi/abi.h"
#include "middle/constructs/globals.h"
#include "middle/constructs/host_calls.h"
#include "middle/constructs/last_values.h"
#include "middle/effects.h"
#include "middle/info.h"
#include "middle/intrinsics.h"
#include "middle/kernels/used_members.h"
#include "middle/loops/late_results.h"
#include "middle/memory.h"

#include <assert.h>

static Value fetch_scalar(const Region *region, const Capture *capture) {
  Value cell = ir_alloca(capture->type);
  ir_store(host_load_optional(capture->type, capture->root), cell);
  ir_begin_if(LLVMBuildIsNotNull(ir_builder, capture->root, ""));
  ir_call("accord_fetch_scalar", ir_void, region->construct->handle, capture->root, cell,
          ir_int64(ir_size_of(capture->type)));
  ir_before(region->construct->enter);
  return ir_load(capture->type, cell);
}

void region_read_scalars(Region *region) {
  region_advance(region, REGION_READ);
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    if (capture->kind != CAPTURE_SCALAR || !capture->value.parameter ||
        ir_is_unused(capture->value.parameter))
      continue;
    ir_before(region->construct->enter);
    // What a reference calls constant may have a device copy that has changed.
    bool is_constant =
        type_is_const(capture->variable.type) && variable_storage_type(capture->root);
    if (region_copies(region, capture) && !is_constant)
      capture->host_value = fetch_scalar(region, capture);
    else
      capture->host_value = host_load_optional(capture->type, capture->root);
  }
}

// What a kernel does with a capture. It is read off before kernels are cut out of the region.
static void note_pointer_use(Capture *capture, Value pointer) {
  // Members are listed only if all uses come from one pointer.
  capture->members = capture->is_used ? NULL : used_members(capture, pointer);
  FOR_EACH_OF (user, memory_users(pointer)) {
    // Whether an array is allocated is the same on both sides.
    if (capture->kind == CAPTURE_DESCRIPTOR && ir_is(user, LLVMICmp) &&
        LLVMIsNull(LLVMGetOperand(user, 1)))
      continue;
    capture->is_used = true;
    capture->is_changed |= memory_user_writes(user, pointer);
    capture->is_more_than_result |= !ir_has_tag(user, TAG_ONCE) && !ir_has_tag(user, TAG_RESULT);
    capture->is_folded_into |= intrinsic_of(user) == INTRINSIC_FOLD_MEMORY;
  }
}

static void note_descriptor_use(Capture *capture, Value descriptor) {
  FOR_EACH_OF (user, ir_users(descriptor))
    if (!ir_is(user, LLVMExtractValue))
      capture->is_used = capture->is_changed = true;
    else if (LLVMGetIndices(user)[0] == 0)
      note_pointer_use(capture, user);
}

static bool holds_records(Metadata type) {
  if (type_class(type) == TYPE_ARRAY)
    type = type_element(type);
  return type_class(type) == TYPE_RECORD;
}

// A constant object changes where it has mutable members. The host may go on changing an object
// while a queue works, so there a routine that cannot be read is taken at its word.
static bool changes_constant(const Region *region, const Capture *capture) {
  if (unit_options->language != LANGUAGE_CXX || capture->kind != CAPTURE_OBJECT ||
      !holds_records(capture->variable.type))
    return false;
  Effects effects = effects_of(capture->value.parameter, ir_users(capture->value.parameter));
  return effects.writes ||
         (effects_may_write(effects) && !construct_has(region->construct, CLAUSE_ASYNC));
}

static bool is_constant(const Capture *capture) {
  return type_is_const(capture->variable.type) ||
         (LLVMIsAGlobalVariable(capture->root) && LLVMIsGlobalConstant(capture->root));
}

static bool has_shared_target(const Capture *capture) {
  return capture->is_reduced || capture->is_stored;
}

void region_note_uses(Region *region) {
  assert(region->stage == REGION_SPLIT);
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    Value parameter =
        has_shared_target(capture) ? capture->target.parameter : capture->value.parameter;
    if (parameter && ir_is_pointer(parameter))
      note_pointer_use(capture, parameter);
    if (parameter && capture->kind == CAPTURE_DESCRIPTOR)
      note_descriptor_use(capture, parameter);
    if (capture->is_changed && capture->kind != CAPTURE_POINTER && is_constant(capture))
      capture->is_changed = changes_constant(region, capture);
  }
}

// What the compiler made, such as a named constant's copy, cannot have been mapped by the user.
static bool must_be_present(const Region *region, const Capture *capture) {
  bool is_aggregate =
      capture->kind != CAPTURE_SCALAR && type_class(capture->variable.type) != TYPE_NUMBER;
  bool is_constant_object =
      capture->kind == CAPTURE_OBJECT && is_constant(capture) && !capture->variable.is_this;
  return region->default_present && is_aggregate && capture->variable.type && !is_constant_object;
}

static AccordAction implicit_action(const Region *region, const Capture *capture) {
  if (must_be_present(region, capture))
    return ACCORD_PRESENT;
  return capture->is_changed ? ACCORD_COPY : ACCORD_COPYIN;
}

static void report_implicit(const Region *region, const Capture *capture, AccordAction action,
                            const char *text) {
  const char *name = region->function_name;
  Location where = region->construct->directive->location;
  if (capture->extents)
    text = arena_format("%s, as far as the loops index it", capture->variable.name);
  if (action == ACCORD_PRESENT)
    info_add(name, where, "Generating default present(%s)", text);
  else if (action == ACCORD_COPY)
    info_add(name, where, "Generating implicit copy(%s) [if not already present]", text);
  else
    info_add(name, where, "Generating implicit copyin(%s) [if not already present]", text);
}

static Value implicit_operand(const Region *region, const Capture *capture, unsigned flags) {
  if (is_constant(capture) && capture->kind != CAPTURE_POINTER)
    flags |= ACCORD_OPERAND_CONSTANT;
  AccordAction action = implicit_action(region, capture);
  const char *name = capture->variable.name, *text = capture->variable.is_this ? "this[0:1]" : name;
  if (!capture->is_mapped && !capture->has_section &&
      (capture->kind != CAPTURE_POINTER || capture->extents))
    report_implicit(region, capture, action, text);
  return host_operand(text, name, action, flags | ACCORD_OPERAND_IMPLICIT);
}

static Value add_object(const Region *region, const Capture *capture, Value bytes) {
  unsigned flags = capture->is_more_than_result ? 0 : ACCORD_OPERAND_RESULT;
  return ir_call("accord_add_section", ir_i32, region->construct->handle,
                 implicit_operand(region, capture, flags), ir_null(), capture->root, bytes,
                 ir_int32(0), ir_null());
}

static Value add_pointer(const Region *region, const Capture *capture) {
  Value handle = region->construct->handle, home = ir_null(), value = capture->root;
  if (!capture->is_value) {
    home = capture->root;
    value = ir_load(ir_pointer, home);
  }
  unsigned flags = ACCORD_OPERAND_POINTER;
  if (capture->is_folded_into)
    flags |= ACCORD_OPERAND_REDUCED;
  Value slot =
      ir_call("accord_add_section", ir_i32, handle, implicit_operand(region, capture, flags), home,
              value, ir_int64(-1), ir_int32(0), ir_null());
  if (capture->extents) {
    assert(arrlen(capture->extents) == 4);
    ir_call("accord_infer_extent", ir_void, handle, slot, capture->extents[0], capture->extents[1],
            capture->extents[2], capture->extents[3]);
  }
  return slot;
}

static Value add_operand(const Region *region, const Capture *capture) {
  switch (capture->kind) {
  case CAPTURE_SCALAR:
    return add_object(region, capture, ir_int64(ir_size_of(capture->type)));
  case CAPTURE_OBJECT:
    return add_object(region, capture, capture->bytes);
  case CAPTURE_POINTER:
    return add_pointer(region, capture);
  default:
    return ir_call("accord_add_descriptor", ir_i32, region->construct->handle,
                   implicit_operand(region, capture, 0), capture->root, capture->root, ir_null());
  }
}

static void supply(const Argument *argument, Value value) {
  if (argument->proxy)
    ir_replace(argument->proxy, value ? value : LLVMGetPoison(LLVMTypeOf(argument->proxy)));
}

// Gives the capture's address on the device, or null if the region does not use its data.
static Value build_translation(const Region *region, Capture *capture) {
  Value handle = region->construct->handle;
  capture->slot = NULL;
  if (!capture->is_used)
    return NULL;
  ir_before(region->construct->enter);
  capture->slot = add_operand(region, capture);
  if (capture->members)
    ir_call("accord_add_members", ir_void, handle, capture->slot,
            ir_table("accord.members", capture->members), ir_int32(arrlen(capture->members)));
  ir_before(region->call);
  return ir_call("accord_translate", ir_pointer, handle, capture->slot);
}

// What the region gets for the capture; null if it does not look at that.
static Value build_value(const Capture *capture, Value device) {
  if (capture->kind == CAPTURE_SCALAR)
    return capture->host_value;
  if (capture->kind == CAPTURE_DESCRIPTOR) {
    Value descriptor = host_load_optional(capture->type, capture->root);
    return device ? LLVMBuildInsertValue(ir_builder, descriptor, device, 0, "") : descriptor;
  }
  if (capture->kind == CAPTURE_POINTER && !device && capture->cell.proxy)
    return ir_load(ir_pointer, capture->root);
  return device;
}

static Value build_cell(const Region *region, const Capture *capture, Value value) {
  if (!capture->cell.parameter || ir_is_unused(capture->cell.parameter))
    return NULL;
  return last_value_build_cell(region, capture, value);
}

static void map_capture(const Region *region, Capture *capture) {
  Value device = build_translation(region, capture);
  ir_before(region->call);
  Value value = build_value(capture, device);
  if (capture->present.proxy)
    supply(&capture->present, LLVMBuildIsNotNull(ir_builder, capture->root, ""));
  supply(&capture->target, has_shared_target(capture) ? device : capture->root);
  if (capture->cell.proxy)
    supply(&capture->cell, build_cell(region, capture, value));
  supply(&capture->value, value);
}

void region_map(Region *region) {
  region_advance(region, REGION_MAPPED);
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++)
    map_capture(region, &region->captures[i]);
}

void region_translate_globals(Region *region) {
  assert(region->stage == REGION_SPLIT);
  ValueMap *translated = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(region->function))
    FOR_EACH_OF (operand, ir_operands(instruction)) {
      if (!global_needs_mapping(operand))
        continue;
      if (!map_get(translated, operand)) {
        ptrdiff_t number = global_use(operand, instruction);
        ir_at_entry(region->function);
        map_put(&translated, operand,
                ir_call("accord_translate_global", ir_pointer, region->handle.parameter,
                        globals_used()[number].record));
      }
      ir_replace_operand(instruction, operand, map_get(translated, operand));
    }
}
