// Reads and sets the attributes of functions and the tags of instructions.
#include "llvm/ir.h"

#include <assert.h>
#include <string.h>

unsigned ir_attribute_kind(const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  assert(kind);
  return kind;
}

void ir_add_attribute(Value function_or_call, unsigned index, const char *name) {
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(ir_context, ir_attribute_kind(name), 0);
  if (LLVMIsAFunction(function_or_call))
    LLVMAddAttributeAtIndex(function_or_call, index, attribute);
  else
    LLVMAddCallSiteAttribute(function_or_call, index, attribute);
}

void ir_remove_attribute(Value function, unsigned index, const char *name) {
  LLVMRemoveEnumAttributeAtIndex(function, index, ir_attribute_kind(name));
}

bool ir_has_attribute(Value function, unsigned index, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, index, ir_attribute_kind(name));
}

bool ir_parameter_has(Value value, const char *attribute) {
  return LLVMIsAArgument(value) &&
         ir_has_attribute(LLVMGetParamParent(value), 1 + ir_position_of(value), attribute);
}

void ir_make_pure(Value function_or_call) {
  shim_set_memory_effects(function_or_call, false);
  ir_add_attribute(function_or_call, LLVMAttributeFunctionIndex, "willreturn");
}

void ir_set_text_attribute(Value function, const char *name, const char *text) {
  LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  if (text)
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(ir_context, name, strlen(name), text, strlen(text)));
}

const char *ir_text_attribute(Value function, const char *name) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  if (!attribute)
    return NULL;
  unsigned length;
  const char *text = LLVMGetStringAttributeValue(attribute, &length);
  return arena_copy(length ? text : "", length);
}

void ir_set_number_attribute(Value function, const char *name, int64_t number) {
  assert(number >= 0);
  char *digits = arena_format("%ld", number);
  ir_set_text_attribute(function, name, digits);
  arena_free(digits);
}

int64_t ir_number_attribute(Value function, const char *name) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  if (!attribute)
    return -1;
  unsigned length;
  const char *digits = LLVMGetStringAttributeValue(attribute, &length);
  int64_t number = 0;
  for (unsigned i = 0; i < length; i++)
    number = 10 * number + (digits[i] - '0');
  return number;
}

static unsigned tag_kind(const char *tag) {
  return LLVMGetMDKindIDInContext(ir_context, tag, strlen(tag));
}

Value ir_get_tag(Value instruction, const char *tag) {
  return LLVMGetMetadata(instruction, tag_kind(tag));
}

void ir_set_tag(Value instruction, const char *tag, Metadata node) {
  LLVMSetMetadata(instruction, tag_kind(tag), node ? LLVMMetadataAsValue(ir_context, node) : NULL);
}

void ir_tag(Value instruction, const char *tag, Metadata content) {
  ir_set_tag(instruction, tag, LLVMMDNodeInContext2(ir_context, &content, content ? 1 : 0));
}

bool ir_has_tag(Value instruction, const char *tag) {
  return ir_get_tag(instruction, tag);
}

void ir_mark_read_only(Value load) {
  ir_tag(load, "invariant.load", NULL);
}
