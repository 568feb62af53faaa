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
#include "middle/memory.h"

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
    capture->host_value = region_copies(region, capture) && !is_constant
                              ? fetch_scalar(region, capture)
                              : host_load_optional(capture->type, capture->root);
  }
}

// What a kernel does with a capture. It is read off before kernels are cut out of the region.
static void note_pointer_use(Capture *capture, Value pointer) {
  capture->members = capture->is_used ? NULL : used_members(capture, pointer);
  FOR_EACH_OF (user, memory_users(pointer)) {
    // Whether an array is allocated is the same on both sides.
    if (capture->kind == CAPTURE_DESCRIPTOR && ir_is(user, LLVMICmp) &&
        LLVMIsNull(LLVMGetOperand(user, 1)))
      continue;
    capture->is_used = true;
    capture->is_changed |= memory_user_writes(user, pointer);
    capture->is_more_than_result |= !ir_has_tag(user, TAG_ONCE);
    capture->is_folded_into |= intrinsic_of(user) == INTRINSIC_FOLD_MEMORY;
  }
}

// A constant object changes where it has mutable members. The host may go on changing an object
// while a queue works, so there a routine that cannot be read is taken at its word.
static bool changes_constant(const Region *region, const Capture *capture) {
  if (unit_options->language != LANGUAGE_CXX || capture->kind != CAPTURE_OBJECT ||
      type_class(type_class(capture->variable.type) == TYPE_ARRAY
                     ? type_element(capture->variable.type)
                     : capture->variable.type) != TYPE_RECORD)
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
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    Value parameter =
        has_shared_target(capture) ? capture->target.parameter : capture->value.parameter;
    if (parameter && ir_is_pointer(parameter))
      note_pointer_use(capture, parameter);
    FOR_EACH_OF (user,
                 parameter && capture->kind == CAPTURE_DESCRIPTOR ? ir_users(parameter) : NULL)
      if (!ir_is(user, LLVMExtractValue))
        capture->is_used = capture->is_changed = true;
      else if (LLVMGetIndices(user)[0] == 0)
        note_pointer_use(capture, user);
    if (capture->is_changed && capture->kind != CAPTURE_POINTER && is_constant(capture))
      capture->is_changed = changes_constant(region, capture);
  }
}

static Value implicit_operand(const Region *region, const Capture *capture, unsigned flags) {
  bool is_aggregate =
      capture->kind != CAPTURE_SCALAR && type_class(capture->variable.type) != TYPE_NUMBER;
  bool is_const = is_constant(capture);
  // What the compiler made, such as a named constant's copy, cannot have been mapped by the user.
  bool must_be_present =
      region->default_present && is_aggregate && capture->variable.type &&
      !(is_const && !capture->variable.is_this && capture->kind == CAPTURE_OBJECT);
  bool copies_out = capture->is_changed;
  flags |= is_const && capture->kind != CAPTURE_POINTER ? ACCORD_OPERAND_CONSTANT : 0;
  AccordAction action = must_be_present ? ACCORD_PRESENT : copies_out ? ACCORD_COPY : ACCORD_COPYIN;
  const char *name = capture->variable.name, *text = capture->variable.is_this ? "this[0:1]" : name;
  if (!capture->is_mapped && !capture->has_section &&
      (capture->kind != CAPTURE_POINTER || capture->extents))
    info_add(region->function_name, region->construct->directive->location,
             must_be_present ? "Generating default present(%s)"
             : copies_out    ? "Generating implicit copy(%s) [if not already present]"
                             : "Generating implicit copyin(%s) [if not already present]",
             capture->extents ? arena_format("%s, as far as the loops index it", name) : text);
  return host_operand(text, name, action, flags | ACCORD_OPERAND_IMPLICIT);
}

static Value add_object(const Region *region, const Capture *capture, Value bytes) {
  unsigned flags = capture->is_more_than_result ? 0 : ACCORD_OPERAND_RESULT;
  return ir_call("accord_add_section", ir_i32, region->construct->handle,
                 implicit_operand(region, capture, flags), ir_null(), capture->root, bytes,
                 ir_int32(0), ir_null());
}

static Value add_pointer(const Region *region, const Capture *capture) {
  Value handle = region->construct->handle,
        value = capture->is_value ? capture->root : ir_load(ir_pointer, capture->root);
  unsigned flags = ACCORD_OPERAND_POINTER | (capture->is_folded_into ? ACCORD_OPERAND_REDUCED : 0);
  Value slot = ir_call(
      "accord_add_section", ir_i32, handle, implicit_operand(region, capture, flags),
      capture->is_value ? ir_null() : capture->root, value, ir_int64(-1), ir_int32(0), ir_null());
  if (capture->extents)
    ir_call("accord_infer_extent", ir_void, handle, slot, capture->extents[0], capture->extents[1],
            capture->extents[2], capture->extents[3]);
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

static void map_capture(const Region *region, Capture *capture) {
  ir_before(region->construct->enter);
  Value slot = capture->slot = capture->is_used ? add_operand(region, capture) : NULL;
  if (slot && capture->members)
    ir_call("accord_add_members", ir_void, region->construct->handle, slot,
            ir_table("accord.members", capture->members), ir_int32(arrlen(capture->members)));
  ir_before(region->call);
  Value device =
      slot ? ir_call("accord_translate", ir_pointer, region->construct->handle, slot) : NULL;
  Value value = capture->kind == CAPTURE_SCALAR ? capture->host_value : device;
  if (capture->kind == CAPTURE_POINTER && !device && capture->cell.proxy)
    value = ir_load(ir_pointer, capture->root);
  if (capture->kind == CAPTURE_DESCRIPTOR) {
    value = host_load_optional(capture->type, capture->root);
    value = device ? LLVMBuildInsertValue(ir_builder, value, device, 0, "") : value;
  }
  supply(&capture->present,
         capture->present.proxy ? LLVMBuildIsNotNull(ir_builder, capture->root, "") : NULL);
  supply(&capture->target, has_shared_target(capture) ? device : capture->root);
  if (capture->cell.proxy)
    supply(&capture->cell, capture->cell.parameter && !ir_is_unused(capture->cell.parameter)
                               ? last_value_build_cell(region, capture, value)
                               : NULL);
  supply(&capture->value, value);
}

void region_map(Region *region) {
  region_advance(region, REGION_MAPPED);
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++)
    map_capture(region, &region->captures[i]);
}

void region_translate_globals(Region *region) {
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
