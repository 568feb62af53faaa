// Notes which variable a pointer of device code leads to, for passes that have only the IR.
//
// A global goes by its symbol, which is the same in every file. Members of a common block may
// overlap, and so go by the block's. Any other variable is noted only if its capture is distinct.
//
// A parameter is loaded once, and the load has a tag. The slots of the table are loaded in many
// places, and merging two loads drops their tags, so the module lists those.
#include "back/pointees.h"

#include "middle/commons.h"
#include "middle/constructs/globals.h"
#include "middle/flang.h"

#include <llvm-c/Target.h>
#include <string.h>

#define TAG_POINTEE "accord.pointee"
#define TAG_RUNTIME_MEMORY "accord.runtime_memory"
#define SLOTS "accord.slots"

// The operands of a note. The sample is a value of the type, or of `i1` if there is none.
enum { NOTE_NAME, NOTE_SAMPLE, NOTE_IS_FORTRAN, NOTE_SLOT };

// ---- Writing ----

// The same layout, with no array in any descriptor. At link time the language is no longer known.
static Type with_flat_descriptors(Type type) {
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMTypeIsSized(type))
    return type;
  Type *fields = NULL;
  bool is_descriptor = descriptor_rank(type) >= 0;
  for (int64_t i = 0; is_descriptor && i < ir_size_of(type); i += ir_size_of(ir_i64))
    arrput(fields, ir_i64);
  for (unsigned i = 0; !is_descriptor && i < LLVMCountStructElementTypes(type); i++)
    arrput(fields, with_flat_descriptors(LLVMStructGetTypeAtIndex(type, i)));
  return LLVMStructTypeInContext(ir_context, fields, arrlen(fields), LLVMIsPackedStruct(type));
}

static Metadata make_note(Pointee pointee, Value slot) {
  Type type = pointee.type ? with_flat_descriptors(pointee.type) : ir_i1;
  Metadata name = LLVMMDStringInContext2(ir_context, pointee.name, strlen(pointee.name));
  Metadata parts[] = {[NOTE_NAME] = name,
                      [NOTE_SAMPLE] = LLVMValueAsMetadata(LLVMGetPoison(type)),
                      [NOTE_IS_FORTRAN] = LLVMValueAsMetadata(ir_bool(pointee.is_fortran)),
                      [NOTE_SLOT] = LLVMValueAsMetadata(slot)};
  return LLVMMDNodeInContext2(ir_context, parts, COUNT_OF(parts));
}

static const char *name_of_global(Value global) {
  return ir_name(commons_block_of(global) ? commons_block_of(global) : global);
}

const char *pointee_name(const Region *region, Value address) {
  if (LLVMIsAGlobalVariable(address))
    return name_of_global(address);
  FOR_EACH (capture, region->captures)
    if (capture.root == address)
      return arena_format("capture %td", capture_index);
  return NULL;
}

static Pointee describe_global(Value global) {
  Type type = variable_storage_type(global);
  bool has_one_layout = !commons_block_of(global) && !flang_is_raw_storage(type);
  return (Pointee){name_of_global(global), type, unit_is_fortran() && has_one_layout};
}

void pointee_note_slot(Value slot, Value global) {
  LLVMAddNamedMetadataOperand(
      ir_module, SLOTS, LLVMMetadataAsValue(ir_context, make_note(describe_global(global), slot)));
}

static bool may_keep_host_addresses(const Construct *construct) {
  return construct &&
         (construct_has(construct, CLAUSE_NO_CREATE) || may_keep_host_addresses(construct->parent));
}

static Pointee describe_capture(const Region *region, const Capture *capture) {
  Pointee pointee = {pointee_name(region, capture->root), variable_storage_type(capture->root),
                     unit_is_fortran()};
  if (LLVMIsAGlobalVariable(capture->root))
    pointee = describe_global(capture->root);
  else if (type_class(capture->variable.type) == TYPE_NUMBER)
    pointee.type = type_of_stored_number(capture->variable.type);
  if (may_keep_host_addresses(region->construct))
    pointee.type = NULL;
  return pointee;
}

static bool is_address_of(const Capture *capture, Value argument) {
  if (capture->kind == CAPTURE_SCALAR)
    return argument == capture->target.parameter;
  return (capture->kind == CAPTURE_OBJECT || capture->is_value) &&
         argument == capture->value.parameter;
}

static Pointee describe_argument(const Region *region, Value argument) {
  if (ir_calls(argument, "accord_translate_global"))
    FOR_EACH (global, globals_used())
      if (global.record == LLVMGetOperand(argument, 1))
        return describe_global(global.variable);
  FOR_EACH (capture, region->captures)
    if (capture.is_distinct && is_address_of(&capture, argument))
      return describe_capture(region, &capture);
  return (Pointee){0};
}

void pointee_note_runtime_memory(Value load) {
  ir_tag(load, TAG_RUNTIME_MEMORY, NULL);
}

// A cell of the host travels through memory of the runtime's.
void pointee_note_parameter(const Region *region, Value load, Value argument) {
  Pointee pointee = describe_argument(region, argument);
  if (pointee.name)
    ir_set_tag(load, TAG_POINTEE, make_note(pointee, ir_null()));
  else if (LLVMIsAAllocaInst(argument))
    pointee_note_runtime_memory(load);
}

// ---- Reading ----

// A table that nothing uses has been deleted, and its slots with it.
static Value find_note(Value load) {
  if (!LLVMIsAConstant(ir_address_of(load)))
    return ir_get_tag(load, TAG_POINTEE);
  Value *notes = NULL;
  arrsetlen(notes, LLVMGetNamedMetadataNumOperands(ir_module, SLOTS));
  LLVMGetNamedMetadataOperands(ir_module, SLOTS, notes);
  FOR_EACH (note, notes) {
    Value slot = LLVMGetOperand(note, NOTE_SLOT);
    if (slot && ir_same_expression(slot, ir_address_of(load)))
      return note;
  }
  return NULL;
}

Pointee pointee_of(Value pointer) {
  Value note = ir_is(pointer, LLVMLoad) ? find_note(pointer) : NULL;
  if (!note)
    return (Pointee){0};
  unsigned length;
  const char *name = LLVMGetMDString(LLVMGetOperand(note, NOTE_NAME), &length);
  Type type = LLVMTypeOf(LLVMGetOperand(note, NOTE_SAMPLE));
  return (Pointee){arena_copy(name, length), type == ir_i1 ? NULL : type,
                   !LLVMIsNull(LLVMGetOperand(note, NOTE_IS_FORTRAN))};
}

bool pointee_is_runtime_memory(Value pointer) {
  return ir_is(pointer, LLVMLoad) && ir_has_tag(pointer, TAG_RUNTIME_MEMORY);
}

static bool has_scalar_at(Type type, int64_t offset, int64_t bytes) {
  if (!LLVMTypeIsSized(type) || offset < 0 || offset + bytes > ir_size_of(type))
    return false;
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return LLVMGetTypeKind(type) != LLVMArrayTypeKind;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir_module);
  unsigned field = LLVMElementAtOffset(layout, type, offset);
  return has_scalar_at(LLVMStructGetTypeAtIndex(type, field),
                       offset - (int64_t)LLVMOffsetOfElement(layout, type, field), bytes);
}

bool pointee_has_scalar_at(Pointee pointee, int64_t offset, int64_t bytes) {
  return pointee.type && bytes > 0 && has_scalar_at(pointee.type, offset, bytes);
}
