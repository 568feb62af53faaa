// Builds AccordCheckSite records, from namings and the debug info's lines.
#include "instrument/sites.h"

#include "abi/check.h"
#include "middle/callees.h"
#include "middle/memory.h"
#include "middle/unit.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
  const char *key;
  Value value;
} *texts;
static ValueMap *arrays, *frame_tables;
static const char *folder;

void sites_start(void) {
  texts = NULL;
  arrays = frame_tables = NULL;
  char *current = getcwd(NULL, 0);
  folder = arena_format("%s", current ? current : ".");
  free(current);
}

Value site_text(const char *text) {
  if (!text)
    return ir_null();
  if (!shget(texts, text))
    shput(texts, text, ir_string(text));
  return shget(texts, text);
}

static Value array_record(const ArrayShape *shape, bool has_origin) {
  const void *key = has_origin ? (const void *)shape : &arrays;
  if (map_get(arrays, key))
    return map_get(arrays, key);
  Value *fields = NULL;
  arrput(fields, naming_shape_key(shape));
  arrput(fields, ir_int64(shape->element_bytes));
  arrput(fields, ir_int32(has_origin ? arrlen(shape->dimensions) : 0));
  arrput(fields, ir_int32(has_origin ? shape->flags : 0));
  FOR_EACH (dimension, has_origin ? shape->dimensions : NULL) {
    arrput(fields, ir_int64(dimension.lower));
    arrput(fields, ir_int64(dimension.count));
  }
  map_put(&arrays, key, ir_global("accord.array", ir_struct_of(fields, arrlen(fields)), true));
  return map_get(arrays, key);
}

static Value frame_of(Location where, const char *function) {
  return ir_struct(site_text(where.file), site_text(function), ir_int64(where.line));
}

// A system header's lines are left out. The user's call of it stands for them.
static Value frames_of(Value instruction) {
  Metadata first = LLVMInstructionGetDebugLoc(instruction);
  if (map_get(frame_tables, first))
    return map_get(frame_tables, first);
  Value *frames = NULL;
  for (Metadata place = first; place; place = LLVMDILocationGetInlinedAt(place)) {
    Metadata scope = LLVMDILocationGetScope(place);
    Location where = {file_of_scope(scope), LLVMDILocationGetLine(place), 0};
    size_t length;
    const char *function = shim_subprogram_name(shim_scope_subprogram(scope), &length);
    if (where.line && !file_is_system_header(where.file))
      arrput(frames, frame_of(where, arena_copy(function, length)));
  }
  Value table = ir_table("accord.frames", frames);
  map_put(&frame_tables, first, table);
  return table;
}

static Value notes_of(Note *notes) {
  Value *rows = NULL;
  FOR_EACH (note, notes)
    if (note.where.line && !file_is_system_header(note.where.file))
      arrput(rows, frame_of(note.where, note.text));
  if (rows)
    arrput(rows, frame_of((Location){0}, NULL));
  return ir_table("accord.notes", rows);
}

// A helper that returns a reference, as operator[] does, leaves the access itself to its caller.
static Note *accessor_notes(const Probe *probe) {
  Value element = probe->address ? ir_is(probe->address, LLVMGetElementPtr) : NULL;
  Metadata place = element ? LLVMInstructionGetDebugLoc(element) : NULL;
  Note *notes = NULL;
  if (!place || !LLVMDILocationGetInlinedAt(place))
    return NULL;
  Metadata scope = LLVMDILocationGetScope(place);
  size_t length;
  const char *function = shim_subprogram_name(shim_scope_subprogram(scope), &length);
  Location where = {file_of_scope(scope), LLVMDILocationGetLine(place), 0};
  arrput(notes,
         ((Note){where, arena_format("`%.*s` gives its address here", (int)length, function)}));
  return notes;
}

static Value build_site(const Probe *probe, Value array, Value frames) {
  const Naming *naming = probe->naming ? probe->naming : &(Naming){0};
  int64_t count =
      LLVMIsNull(frames) ? 0 : (int64_t)LLVMGetArrayLength2(LLVMGlobalGetValueType(frames));
  Note *notes = naming->notes;
  if (!notes && naming->is_container)
    notes = accessor_notes(probe);
  Value state = LLVMConstNull(LLVMArrayType2(ir_i64, offsetof(AccordCheckSite, flags) / 8));
  unsigned flags = probe->flags | (unit_is_fortran() ? ACCORD_CHECK_FORTRAN : 0) |
                   (naming->is_container ? ACCORD_CHECK_CONTAINER : 0) |
                   (naming->is_temporary ? ACCORD_CHECK_TEMPORARY : 0);
  return ir_global("accord.check",
                   ir_struct(state, ir_int32(flags), ir_int32(probe->bytes),
                             site_text(naming->name), site_text(naming->member),
                             site_text(naming->pointer), array,
                             probe->source ? probe->source : ir_null(), site_text(folder), frames,
                             ir_int64(count), notes_of(notes)),
                   false);
}

// A load that was moved out of its loop chooses between its address and a harmless one.
static Value without_guard(Value address) {
  bool is_guard = ir_is(address, LLVMSelect) && memory_is_nothing(LLVMGetOperand(address, 2));
  return is_guard ? LLVMGetOperand(address, 1) : address;
}

void probe_build(Probe *probe) {
  ir_before(probe->instruction);
  Value address = without_guard(probe->address), base = ir_base_of(address);
  const ArrayShape *shape = probe->naming ? probe->naming->shape : NULL;
  Value origin = shape ? naming_build_origin(probe->naming, address) : NULL;
  probe->origin = origin ? origin : base;
  probe->holder = ir_is(base, LLVMLoad) ? ir_address_of(base) : ir_null();
  if (address != probe->address)
    probe->origin = ir_select(LLVMGetOperand(probe->address, 0), probe->origin, ir_null());
  probe->site = build_site(probe, shape ? array_record(shape, origin) : ir_null(),
                           frames_of(probe->instruction));
}

Value site_of(Value instruction, const char *name) {
  return site_with_notes(instruction, name, NULL);
}

Value site_with_notes(Value instruction, const char *name, Note *notes) {
  return build_site(&(Probe){.naming = &(Naming){name, .notes = notes}}, ir_null(),
                    frames_of(instruction));
}

Value site_at(Location where, const char *name) {
  Value *frames = NULL;
  if (where.line)
    arrput(frames, frame_of(where, ""));
  return build_site(&(Probe){.naming = &(Naming){name}}, ir_null(),
                    ir_table("accord.frames", frames));
}

Value probe_copying_store(Value load) {
  LLVMUseRef use = ir_is(load, LLVMLoad) ? LLVMGetFirstUse(load) : NULL;
  Value store = use && !LLVMGetNextUse(use) ? ir_is(LLVMGetUser(use), LLVMStore) : NULL;
  return store && LLVMGetOperand(store, 0) == load ? store : NULL;
}

Value helper_start(const char *name, Type result, Type *parameters, unsigned count) {
  Value helper =
      LLVMAddFunction(ir_module, name, LLVMFunctionType(result, parameters, count, false));
  callee_add_effects(helper, CALLEE_OWN);
  ir_make_internal(helper);
  ir_add_attribute(helper, LLVMAttributeFunctionIndex, "alwaysinline");
  ir_add_attribute(helper, LLVMAttributeFunctionIndex, "nounwind");
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, helper, ""));
  ir_before(result == ir_void ? LLVMBuildRetVoid(ir_builder)
                              : LLVMBuildRet(ir_builder, LLVMGetPoison(result)));
  return helper;
}
