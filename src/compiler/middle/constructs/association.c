// Rebuilds an internal procedure's table at each call, from the variables that it stands for.
#include "middle/constructs/association.h"

#include "middle/flang.h"
#include "middle/memory.h"

#include <assert.h>
#include <sys/param.h>

// A field is a variable's address, a string's address and length, or a copy of a descriptor.
typedef struct Field {
  int64_t offset, bytes;
  Value content; // what was loaded, or the address of the descriptor
  bool is_copy;
} Field;

// Of a descriptor of assumed rank, flang copies only what the rank needs. The field and the
// temporary both have room for the highest rank.
static int64_t room_for_copy(Value copy) {
  int64_t bytes;
  if (ir_constant_of(LLVMGetOperand(copy, 2), &bytes))
    return bytes;
  return ir_size_of(variable_storage_type(LLVMGetOperand(copy, 0)));
}

// An internal procedure reads all of the table as it starts, into what stands for the variables.
// An integer that it loads is the rank of a descriptor, which it then copies.
static Field *read_fields(Value table) {
  Field *fields = NULL;
  FOR_EACH_OF (access, memory_users(table)) {
    Field field;
    if (LLVMIsAMemCpyInst(access))
      field = (Field){0, room_for_copy(access), LLVMGetOperand(access, 0), true};
    else if (ir_is(access, LLVMLoad) && !ir_is_integer(access))
      field = (Field){0, ir_size_of(LLVMTypeOf(access)), access, false};
    else
      continue;
    ir_split_offset(LLVMGetOperand(access, field.is_copy), &field.offset);
    arrput(fields, field);
  }
  return fields;
}

// Once no call is passed the host's own table, it dissolves into the values that it was filled
// with.
static void copy_table(Value call, Value table) {
  Type type = LLVMGetAllocatedType(table);
  ir_before(call);
  Value own = ir_alloca(type);
  ir_copy(own, table, ir_int64(ir_size_of(type)));
  ir_replace_operand(call, table, own);
}

static void rebuild_table(Value call, Value table, Field *fields) {
  int64_t bytes = 0;
  FOR_EACH (field, fields)
    bytes = MAX(field.offset + field.bytes, bytes);
  ir_before(call);
  Value own = ir_alloca(LLVMArrayType2(ir_i64, howmany(bytes, ir_size_of(ir_i64))));
  FOR_EACH (field, fields)
    if (field.is_copy)
      ir_copy(ir_offset(own, ir_int64(field.offset)), field.content, ir_int64(field.bytes));
    else
      ir_store(field.content, ir_offset(own, ir_int64(field.offset)));
  ir_replace_operand(call, table, own);
}

void associations_expose(Value function) {
  assert(unit_is_fortran());
  FOR_EACH_OF (call, ir_all_instructions(function)) {
    Value table = flang_host_table(call);
    if (LLVMIsAAllocaInst(table))
      copy_table(call, table);
    else if (LLVMIsAArgument(table))
      rebuild_table(call, table, read_fields(table));
  }
}
