// Reads an array's type, base, extents and strides out of its descriptor, and builds its accesses.
#include "middle/loops/view.h"

#include "middle/alias_tags.h"
#include "middle/constructs/descriptors.h"
#include "middle/flang.h"
#include "middle/memory.h"

#include <assert.h>
#include <limits.h>

int view_rank(Value descriptor) {
  return LLVMIsAAllocaInst(descriptor) ? descriptor_rank(LLVMGetAllocatedType(descriptor)) : -1;
}

Value view_if_present(Value argument) {
  if (ir_is(argument, LLVMSelect) && LLVMIsNull(LLVMGetOperand(argument, 2)))
    return LLVMGetOperand(argument, 1);
  return argument;
}

// ---- Elements ----

static bool constant_field(Value description, int64_t offset, int64_t *constant) {
  Value value = descriptor_field(description, offset);
  if (ir_is(value, LLVMExtractValue) && LLVMGetNumIndices(value) == 1)
    value = shim_inserted_value(LLVMGetOperand(value, 0), LLVMGetIndices(value)[0]);
  return value && ir_constant_of(value, constant);
}

static NumberKind kind_of_code(int64_t code) {
  if (flang_code_is_complex(code))
    return NUMBER_COMPLEX;
  if (code <= ACCORD_TYPE_LAST_INTEGER)
    return NUMBER_SIGNED;
  if (code <= ACCORD_TYPE_LAST_LOGICAL || code == ACCORD_TYPE_BOOL)
    return NUMBER_BOOLEAN;
  return NUMBER_REAL;
}

static Element described_element(Value description) {
  int64_t bytes, code;
  if (!constant_field(description, DESCRIPTOR_ELEMENT_BYTES, &bytes) ||
      !constant_field(description, DESCRIPTOR_TYPE, &code) || !flang_code_is_number(code))
    return (Element){0};
  return (Element){bytes, kind_of_code(code)};
}

// A variable's own descriptor is filled in at run time, so its declaration must tell.
static Element declared_element(const Region *region, Value descriptor) {
  Value base = descriptor_field(descriptor_temporary(descriptor), 0);
  Path path = base ? memory_path(region, base)
                   : memory_follow(memory_path(region, memory_base(descriptor)), descriptor);
  if (type_class(path.type) != TYPE_NUMBER)
    return (Element){0};
  Element element = {type_bytes(path.type)};
  type_of_number(path.type, &element.kind);
  return element;
}

// The descriptor that a temporary one is a whole copy of, or null.
static Value original_of(Value descriptor) {
  if (descriptor_is_local(descriptor))
    FOR_EACH_OF (user, ir_users(descriptor))
      if (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == descriptor)
        return LLVMGetOperand(user, 1);
  return NULL;
}

static Element own_element(const Region *region, Value descriptor) {
  Element element = described_element(descriptor_temporary(descriptor));
  return element.bytes ? element : declared_element(region, descriptor);
}

Element view_element(const Region *region, Value descriptor) {
  Element element = own_element(region, descriptor);
  if (element.bytes || !original_of(descriptor))
    return element;
  return own_element(region, original_of(descriptor));
}

static Type integer_of(int64_t bytes) {
  return LLVMIntTypeInContext(ir_context, (unsigned)bytes * CHAR_BIT);
}

Type element_number_type(Element element) {
  if (!element.bytes || element.bytes > (int64_t)sizeof(int64_t) || element.kind == NUMBER_COMPLEX)
    return NULL;
  if (element.kind != NUMBER_REAL)
    return integer_of(element.bytes);
  if (element.bytes == sizeof(double))
    return ir_double;
  return element.bytes == sizeof(float) ? ir_float : NULL;
}

Type element_copy_type(Element element) {
  assert(element.bytes);
  if (element.kind == NUMBER_COMPLEX)
    return LLVMArrayType2(integer_of(element.bytes / 2), 2);
  return element_number_type(element) ? element_number_type(element) : integer_of(element.bytes);
}

// ---- Descriptors ----

static Value field_address(Value descriptor, int64_t first, int dimension) {
  return ir_offset(descriptor, ir_int64(first + (int64_t)dimension * DESCRIPTOR_DIMENSION_BYTES));
}

static Value load_field(Type type, Value address) {
  Value load = ir_load(type, address);
  alias_tags_call_descriptor(load);
  return load;
}

View view_read(Value descriptor, int own_rank, int rank) {
  assert(rank >= 0 && rank <= ACCORD_MAX_RANK);
  View view = {.base = load_field(ir_pointer, descriptor)};
  for (int i = 0; i < rank; i++) {
    view.strides[i] = ir_int64(0);
    if (!own_rank)
      continue;
    view.extents[i] = load_field(ir_i64, field_address(descriptor, DESCRIPTOR_FIRST_EXTENT, i));
    view.strides[i] = load_field(ir_i64, field_address(descriptor, DESCRIPTOR_FIRST_STRIDE, i));
  }
  return view;
}

void view_write(Value descriptor, const View *view, int rank) {
  ir_store(view->base, descriptor);
  for (int i = 0; i < rank; i++) {
    ir_store(ir_int64(1), field_address(descriptor, DESCRIPTOR_DIMENSIONS, i));
    ir_store(view->extents[i], field_address(descriptor, DESCRIPTOR_FIRST_EXTENT, i));
    ir_store(view->strides[i], field_address(descriptor, DESCRIPTOR_FIRST_STRIDE, i));
  }
}

Value view_lay_out(View *view, int rank, int64_t element_bytes) {
  Value bytes = ir_int64(element_bytes);
  for (int i = 0; i < rank; i++) {
    view->strides[i] = bytes;
    bytes = ir_multiply(bytes, view->extents[i]);
  }
  return bytes;
}

// ---- Accesses ----

Value view_begin_loops(const View *view, int rank, Value *subscripts) {
  Value end = NULL, after;
  for (int i = rank - 1; i >= 0; i--) {
    subscripts[i] = ir_begin_loop(view->extents[i], &after);
    if (!end)
      end = after;
  }
  return end;
}

static Value build_address(const View *view, int rank, const Value *subscripts) {
  Value address = view->base;
  for (int i = rank - 1; i >= 0; i--)
    address = ir_offset(address, ir_multiply(subscripts[i], view->strides[i]));
  return address;
}

Value view_load(const View *view, int rank, const Value *subscripts, Type type) {
  Value load = ir_load(type, build_address(view, rank, subscripts));
  alias_tags_call_data(load);
  return load;
}

Value view_store(const View *view, int rank, const Value *subscripts, Value value) {
  Value store = ir_store(value, build_address(view, rank, subscripts));
  alias_tags_call_data(store);
  return store;
}
