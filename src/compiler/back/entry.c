// Makes the functions that take a kernel's block of parameters.
#include "back/entry.h"

#include "back/host.h"
#include "back/lowering/lowering.h"

#include <assert.h>
#include <ctype.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <unistd.h>

const char *unit_tag;

// One source may be compiled several times with other macros. Its objects then differ in what they
// define for other files, if only in the templates that they instantiate.
void entries_start(void) {
  char *folder = getcwd(NULL, 0);
  Text identity = {0};
  text_format(&identity, "%s/%s", folder ? folder : "", unit_options->source);
  free(folder);
  FOR_EACH_OF (function, ir_functions())
    if (LLVMGetLinkage(function) == LLVMExternalLinkage ||
        LLVMGetLinkage(function) == LLVMWeakODRLinkage)
      text_format(&identity, " %s", ir_name(function));
  unit_tag = arena_format("%08x", (unsigned)stbds_hash_string(text_finish(&identity), 0));
}

const char *entry_name(const char *function, Location where) {
  assert(unit_tag);
  char *spelling = arena_format("%s", function);
  for (char *next = spelling; *next; next++)
    if (!isalnum((unsigned char)*next))
      *next = '_';
  const char *stem = arena_format("%s_%u_gpu_%s", spelling, where.line, unit_tag), *name = stem;
  for (int count = 2; LLVMGetNamedFunction(ir_module, name); count++)
    name = arena_format("%s_%d", stem, count);
  return name;
}

Type entry_parameters(Type *fields) {
  Type *all = NULL;
  for (int i = 0; i < HEADER_FIELDS; i++)
    arrput(all, ir_pointer);
  FOR_EACH (field, fields)
    arrput(all, field);
  return LLVMStructTypeInContext(ir_context, all, arrlen(all), false);
}

int64_t entry_field_offset(const EntryPoint *entry, unsigned field) {
  return (int64_t)LLVMOffsetOfElement(LLVMGetModuleDataLayout(ir_module), entry->parameters, field);
}

Value entry_field_address(const EntryPoint *entry, Value block, unsigned field) {
  return LLVMBuildStructGEP2(ir_builder, entry->parameters, block, field, "");
}

Value entry_load_parameter(Type type, Value address) {
  Value load = ir_load(type, address);
  ir_mark_read_only(load);
  return load;
}

static Value load_field(const EntryPoint *entry, Value block, unsigned field) {
  return entry_load_parameter(LLVMStructGetTypeAtIndex(entry->parameters, field),
                              entry_field_address(entry, block, field));
}

int entry_field_loaded_by(const EntryPoint *entry, Value instruction) {
  int64_t offset;
  if (!ir_is(instruction, LLVMLoad) ||
      !LLVMIsAArgument(ir_split_offset(ir_address_of(instruction), &offset)))
    return -1;
  return (int)LLVMElementAtOffset(LLVMGetModuleDataLayout(ir_module), entry->parameters, offset);
}

bool entry_has_far_parameters(const EntryPoint *entry) {
  return ir_size_of(entry->parameters) > ACCORD_MOST_PARAMETER_BYTES;
}

Value entry_add_function(const EntryPoint *entry, const char *suffix) {
  const char *name = arena_format("%s%s", entry->name, suffix);
  assert(!LLVMGetNamedFunction(ir_module, name));
  return LLVMAddFunction(ir_module, name, LLVMFunctionType(ir_void, &ir_pointer, 1, false));
}

void entry_copy_attributes(Value to, Value from) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, LLVMAttributeFunctionIndex);
  LLVMAttributeRef *attributes = arena_allocate((count + 1) * sizeof *attributes);
  LLVMGetAttributesAtIndex(from, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0; i < count; i++)
    if (LLVMIsStringAttribute(attributes[i]))
      LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[i]);
  ir_add_attribute(to, LLVMAttributeFunctionIndex, "nounwind");
}

// The field of the parameters that a call stands for, or -1.
static int header_field(Value instruction) {
  static const struct {
    const char *call;
    size_t offset;
  } fields[] = {{CALL_SCRATCH, offsetof(AccordHeader, scratch)},
                {CALL_COUNTERS, offsetof(AccordHeader, counters)},
                {CALL_CHECKS, offsetof(AccordHeader, checks)}};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (ir_calls(instruction, fields[i].call))
      return (int)(fields[i].offset / sizeof(void *));
  return -1;
}

Value entry_wrap(const EntryPoint *entry, Value body, const char *suffix) {
  unsigned count = LLVMCountParams(body);
  bool has_result = LLVMGetReturnType(LLVMGlobalGetValueType(body)) != ir_void;
  assert(LLVMCountStructElementTypes(entry->parameters) == HEADER_FIELDS + count + has_result);
  Value function = entry_add_function(entry, suffix), block = LLVMGetParam(function, 0);
  entry_copy_attributes(function, body);
  host_always_optimize(function);
  ir_move_body(function, body);
  ir_at_entry(function);
  for (unsigned i = 0; i < count; i++)
    LLVMReplaceAllUsesWith(LLVMGetParam(body, i), load_field(entry, block, HEADER_FIELDS + i));
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    ir_before(instruction);
    if (header_field(instruction) >= 0) {
      ir_replace(instruction, load_field(entry, block, header_field(instruction)));
    } else if (ir_is(instruction, LLVMRet) && has_result) {
      ir_store(LLVMGetOperand(instruction, 0), load_field(entry, block, HEADER_FIELDS + count));
      LLVMBuildRetVoid(ir_builder);
      ir_erase(instruction);
    }
  }
  LLVMDeleteFunction(body);
  return function;
}
