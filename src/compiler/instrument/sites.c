// Builds AccordCheckSite records, from namings and the debug info's lines.
#include "instrument/sites.h"

#include "abi/check.h"
#include "middle/callees.h"
#include "middle/memory.h"
#include "middle/unit.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <unistd.h>

// The constants of the pass that is running.
static struct {
  LLVMModuleRef module;
  const char *folder;
  struct {
    const char *key;
    Value value;
  } *texts;
  ValueMap *arrays; // by shape
  Value shapeless;
  ValueMap *frame_tables; // by debug location
} built;

void sites_start(void) {
  char *current = getcwd(NULL, 0);
  built = (__typeof__(built)){.module = ir_module,
                              .folder = arena_format("%s", current ? current : ".")};
  free(current);
}

Value site_text(const char *text) {
  assert(built.module == ir_module);
  if (!text)
    return ir_null();
  if (!shget(built.texts, text))
    shput(built.texts, text, ir_string(text));
  return shget(built.texts, text);
}

static Value build_array(const ArrayShape *shape) {
  Value *fields = NULL;
  arrput(fields, shape_key(shape));
  arrput(fields, ir_int64(shape->element_bytes));
  arrput(fields, ir_int32(arrlen(shape->dimensions)));
  arrput(fields, ir_int32(shape->flags));
  FOR_EACH (dimension, shape->dimensions) {
    arrput(fields, ir_int64(dimension.lower));
    arrput(fields, ir_int64(dimension.count));
  }
  return ir_global("accord.array", ir_struct_of(fields, arrlen(fields)), true);
}

// Without an origin the bounds are of no use. A record of rank 0 then says only that there is an
// array: the checker reads nothing else of it, and so one serves for all.
static Value array_record(const ArrayShape *shape, bool has_origin) {
  if (!shape)
    return ir_null();
  if (!has_origin) {
    if (!built.shapeless)
      built.shapeless = build_array(&(ArrayShape){0});
    return built.shapeless;
  }
  if (!map_get(built.arrays, shape))
    map_put(&built.arrays, shape, build_array(shape));
  return map_get(built.arrays, shape);
}

static Value frame_of(Location where, const char *function) {
  return ir_struct(site_text(where.file), site_text(function), ir_int64(where.line));
}

// A system header's lines are left out. The user's call of it stands for them.
static Value frames_of(Value instruction) {
  Metadata first = LLVMInstructionGetDebugLoc(instruction);
  if (map_get(built.frame_tables, first))
    return map_get(built.frame_tables, first);
  Value *frames = NULL;
  for (Metadata place = first; place; place = LLVMDILocationGetInlinedAt(place)) {
    Metadata scope = LLVMDILocationGetScope(place);
    Location where = {file_of_scope(scope), LLVMDILocationGetLine(place), 0};
    size_t length;
    const char *function = shim_subprogram_name(shim_scope_subprogram(scope), &length);
    if (where.line && !accord_is_system_header(where.file))
      arrput(frames, frame_of(where, arena_copy(function, length)));
  }
  Value table = ir_table("accord.frames", frames);
  map_put(&built.frame_tables, first, table);
  return table;
}

static Value notes_of(Note *notes) {
  Value *rows = NULL;
  FOR_EACH (note, notes)
    if (note.where.line && !accord_is_system_header(note.where.file))
      arrput(rows, frame_of(note.where, note.text));
  if (rows)
    arrput(rows, frame_of((Location){0}, NULL));
  return ir_table("accord.notes", rows);
}

// A helper that returns a reference, as operator[] does, leaves the access itself to its caller.
static Note *accessor_notes(const Probe *probe) {
  if (!ir_is(probe->address, LLVMGetElementPtr))
    return NULL;
  Metadata place = LLVMInstructionGetDebugLoc(probe->address);
  if (!place || !LLVMDILocationGetInlinedAt(place))
    return NULL;
  Note *notes = NULL;
  Metadata scope = LLVMDILocationGetScope(place);
  size_t length;
  const char *function = shim_subprogram_name(shim_scope_subprogram(scope), &length);
  Location where = {file_of_scope(scope), LLVMDILocationGetLine(place), 0};
  arrput(notes,
         ((Note){where, arena_format("`%.*s` gives its address here", (int)length, function)}));
  return notes;
}

static unsigned site_flags(const Probe *probe, const Naming *naming) {
  unsigned flags = probe->flags;
  if (unit_is_fortran())
    flags |= ACCORD_CHECK_FORTRAN;
  if (naming->is_container)
    flags |= ACCORD_CHECK_CONTAINER;
  if (naming->is_temporary)
    flags |= ACCORD_CHECK_TEMPORARY;
  return flags;
}

static int64_t count_rows(Value table) {
  if (LLVMIsNull(table))
    return 0;
  return (int64_t)LLVMGetArrayLength2(LLVMGlobalGetValueType(table));
}

static Value build_site(const Probe *probe, Value array, Value frames) {
  const Naming *naming = probe->naming ? probe->naming : &(Naming){0};
  Note *notes = naming->notes;
  if (!notes && naming->is_container)
    notes = accessor_notes(probe);
  Value state =
      LLVMConstNull(LLVMArrayType2(ir_i64, offsetof(AccordCheckSite, flags) / sizeof(uint64_t)));
  Value site =
      ir_struct(state, ir_int32(site_flags(probe, naming)), ir_int32(probe->bytes),
                site_text(naming->name), site_text(naming->member), site_text(naming->pointer),
                array, probe->source ? probe->source : ir_null(), site_text(built.folder), frames,
                ir_int64(count_rows(frames)), notes_of(notes));
  assert(ir_size_of(LLVMTypeOf(site)) == sizeof(AccordCheckSite));
  return ir_global("accord.check", site, false);
}

// A load that was moved out of its loop chooses between its address and a harmless one.
static Value without_guard(Value address) {
  if (memory_is_nothing(ir_operand_if(address, LLVMSelect, 2)))
    return LLVMGetOperand(address, 1);
  return address;
}

void probe_build(Probe *probe) {
  assert(!probe->site);
  ir_before(probe->instruction);
  Value address = without_guard(probe->address), base = ir_base_of(address);
  const ArrayShape *shape = naming_shape(probe->naming);
  Value origin = shape ? naming_build_origin(probe->naming, address) : NULL;
  probe->origin = origin ? origin : base;
  probe->holder = ir_is(base, LLVMLoad) ? ir_address_of(base) : ir_null();
  if (address != probe->address)
    probe->origin = ir_select(LLVMGetOperand(probe->address, 0), probe->origin, ir_null());
  probe->site = build_site(probe, array_record(shape, origin), frames_of(probe->instruction));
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

void site_announce(Value call, const char *callee, Value site) {
  ir_before(call);
  ir_call(callee, ir_void, site);
  ir_after(call);
  ir_call(callee, ir_void, ir_null());
}

Value probe_copying_store(Value load) {
  LLVMUseRef use = LLVMGetFirstUse(load);
  if (!ir_is(load, LLVMLoad) || !use || LLVMGetNextUse(use))
    return NULL;
  Value user = LLVMGetUser(use);
  return ir_operand_if(user, LLVMStore, 0) == load ? user : NULL;
}

Value helper_start(const char *name, Type result, Type *parameters, unsigned count) {
  Value helper =
      LLVMAddFunction(ir_module, name, LLVMFunctionType(result, parameters, count, false));
  callee_add_effects(helper, CALLEE_OWN);
  ir_make_internal(helper);
  ir_add_attribute(helper, LLVMAttributeFunctionIndex, "alwaysinline");
  ir_add_attribute(helper, LLVMAttributeFunctionIndex, "nounwind");
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, helper, ""));
  if (result == ir_void)
    ir_before(LLVMBuildRetVoid(ir_builder));
  else
    ir_before(LLVMBuildRet(ir_builder, LLVMGetPoison(result)));
  return helper;
}
