// Says in the user's terms what a value or a pointer of a region is.
#include "middle/memory.h"

#include <string.h>

typedef struct NameSearch {
  const char *numbered;
  size_t length; // of the longest variable's name that it could have come from
} NameSearch;

static void try_name(NameSearch *search, const char *name, size_t length) {
  if (length > search->length && strncmp(search->numbered, name, length) == 0 &&
      !search->numbered[length + strspn(search->numbered + length, "0123456789")])
    search->length = length;
}

static void try_variable(void *search, const ShimVariable *variable) {
  try_name(search, variable->name, variable->name_length);
}

// LLVM makes names unique with a number, and its passes add endings after a dot.
const char *memory_variable_name(const Region *region, Value value) {
  NameSearch search = {arena_copy(ir_name(value), strcspn(ir_name(value), ".")), 0};
  if (!*search.numbered)
    return NULL;
  if (region)
    FOR_EACH (capture, region->captures)
      try_name(&search, capture.variable.name, strlen(capture.variable.name));
  shim_visit_variables(ir_function_of(value), try_variable, &search);
  return search.length ? arena_copy(search.numbered, search.length) : search.numbered;
}

static const char *spell_step(Path parent, bool is_indexed, const char *members) {
  if (!parent.is_indirect || (unit_is_fortran() && !is_indexed))
    return arena_format("%s%s", parent.text, members);
  if (is_indexed || *members != '.')
    return arena_format("%s%s%s", parent.text, unit_any_subscripts(), members);
  return arena_format("%s->%s", parent.text, members + 1);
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
  const char *members = type_path_at(parent.type, offset, &type);
  return (Path){spell_step(parent, is_indexed, members), type_element(type), true};
}

static Path path_of_capture(const Capture *capture) {
  if (capture->kind == CAPTURE_OBJECT)
    return (Path){capture->variable.name, capture->variable.type, capture->variable.is_this};
  return (Path){capture->variable.name, type_element(capture->variable.type), true};
}

Path memory_path(const Region *region, Value pointer) {
  if (ir_is(pointer, LLVMLoad))
    return memory_follow(memory_path(region, memory_base(ir_address_of(pointer))),
                         ir_address_of(pointer));
  if (ir_calls(pointer, "accord_translate_global"))
    pointer = LLVMGetOperand(LLVMGetInitializer(LLVMGetOperand(pointer, 1)), 1);
  if (LLVMIsAGlobalVariable(pointer))
    return (Path){variable_at(pointer)->name, variable_at(pointer)->type, false};
  if (LLVMIsAAllocaInst(pointer))
    return (Path){memory_variable_name(region, pointer), NULL, false};
  // The base address of a descriptor that is passed by value.
  if (ir_is(pointer, LLVMExtractValue))
    pointer = LLVMGetOperand(pointer, 0);
  if (region && LLVMIsAArgument(pointer) && region_capture_of(region, pointer))
    return path_of_capture(region_capture_of(region, pointer));
  return (Path){0};
}
