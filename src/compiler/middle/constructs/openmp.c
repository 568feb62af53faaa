// Makes a Fortran OpenMP region compute addresses and descriptors from the variables themselves.
#include "middle/constructs/openmp.h"

#include "middle/callees.h"
#include "middle/constructs/construct.h"
#include "middle/constructs/descriptors.h"
#include "middle/constructs/optionals.h"
#include "middle/flang.h"
#include "middle/markers.h"
#include "middle/memory.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

// A pointer in the record that the region is started with.
typedef struct Field {
  Value store, load;
} Field;

typedef struct Handover {
  Value call, region;
  Field *fields;
  Value position;   // in the region, once it has its fields
  ValueMap *copies; // what stands in the region for a value of the caller
  Value *extras;    // list: further values that the region needs; null pads a wide one
  Value table;      // in the region: where it finds them
} Handover;

enum { EXTRA_BYTES = 16 };

static Value last_argument(Value call) {
  return LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
}

static Value loaded_from(Value address) {
  FOR_EACH_OF (user, ir_users(address))
    if (ir_is(user, LLVMLoad))
      return user;
  return NULL;
}

static void match_fields(Handover *handover, Value record, Value received) {
  if (!received)
    return;
  FOR_EACH_OF (store, memory_users(record)) {
    if (!ir_is(store, LLVMStore))
      continue;
    FOR_EACH_OF (load, memory_users(received)) {
      int64_t written, read;
      if (ir_is(load, LLVMLoad) && ir_split_offset(ir_address_of(store), &written) == record &&
          ir_split_offset(ir_address_of(load), &read) == received && written == read)
        arrput(handover->fields, ((Field){store, load}));
    }
  }
}

// A task's record is copied to memory that the task's first word points to.
static void find_task(Handover *handover) {
  Value shared = loaded_from(handover->call);
  handover->region = last_argument(handover->call);
  if (!shared)
    return;
  FOR_EACH_OF (copy, ir_users(shared))
    if (LLVMIsAMemCpyInst(copy) && LLVMCountParams(handover->region) == 2) {
      match_fields(handover, LLVMGetOperand(copy, 1),
                   loaded_from(LLVMGetParam(handover->region, 1)));
      handover->call = copy;
    }
}

static Handover find_handover(Value call) {
  Handover handover = {.call = call};
  if (call_has(call, CALLEE_MAKES_TASK)) {
    find_task(&handover);
  } else if (call_has(call, CALLEE_FORKS)) {
    handover.region = LLVMGetOperand(call, 2);
    if (LLVMCountParams(handover.region) == 3)
      match_fields(&handover, last_argument(call), LLVMGetParam(handover.region, 2));
  }
  return handover;
}

static bool leads_to_directives(Value region) {
  FOR_EACH_OF (instruction, ir_all_instructions(region)) {
    Value inner = find_handover(instruction).region;
    if (marker_name(instruction) || (inner && leads_to_directives(inner)))
      return true;
  }
  return false;
}

// What a temporary descriptor of existing data, or the cell in which a string reaches a region, is
// set to. Neither ever changes.
static Value description_in(Value memory) {
  if (!LLVMIsAAllocaInst(memory) || variable_at(memory) ||
      !(variable_descriptor_type(memory) || flang_is_string(LLVMGetAllocatedType(memory))))
    return NULL;
  Value store = descriptor_sole_store(memory);
  if (!store || !descriptor_has_base(LLVMGetOperand(store, 0)))
    return NULL;
  return LLVMGetOperand(store, 0);
}

// Flang reads a variable's descriptor in place only if it is that of an assumed shape, and fixed.
static bool can_be_repeated(Value value) {
  if (!LLVMIsAInstruction(value) || variable_at(value))
    return false;
  if (!ir_is(value, LLVMLoad))
    return ir_is_pure(value);
  Value source = ir_base_of(ir_address_of(value));
  return description_in(source) || (variable_at(source) && variable_descriptor_type(source) &&
                                    ir_size_of(LLVMTypeOf(value)) <= ir_size_of(ir_i64));
}

static void declare_as(const Handover *handover, Value address, const Variable *variable) {
  Metadata scope = LLVMGetSubprogram(handover->region);
  if (!scope || !variable->type)
    return;
  LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir_module);
  Metadata node = LLVMDIBuilderCreateAutoVariable(
      builder, scope, variable->name, strlen(variable->name), LLVMDIScopeGetFile(scope),
      variable->line, variable->type, false, LLVMDIFlagZero, 0);
  LLVMDIBuilderInsertDeclareRecordBefore(
      builder, address, node, LLVMDIBuilderCreateExpression(builder, NULL, 0),
      LLVMDIBuilderCreateDebugLocation(ir_context, variable->line, 0, scope, NULL),
      handover->position);
  LLVMDisposeDIBuilder(builder);
}

static Value receive(Handover *handover, Value value) {
  Value place = ir_offset(handover->table, ir_int64(arrlen(handover->extras) * EXTRA_BYTES));
  Value received = ir_load(LLVMTypeOf(value), place);
  for (int64_t bytes = 0; bytes < ir_size_of(LLVMTypeOf(value)); bytes += EXTRA_BYTES)
    arrput(handover->extras, bytes ? NULL : value);
  if (variable_at(value))
    declare_as(handover, received, variable_at(value));
  return received;
}

static Value repeat(Handover *handover, Value value) {
  if (LLVMIsAConstant(value))
    return value;
  if (map_get(handover->copies, value))
    return map_get(handover->copies, value);
  Value copy;
  if (description_in(value)) {
    Value description = repeat(handover, description_in(value));
    ir_store(description, copy = ir_alloca(LLVMGetAllocatedType(value)));
  } else if (can_be_repeated(value)) {
    Value *operands = ir_operands(value);
    FOR_EACH (operand, operands)
      operands[operand_index] = repeat(handover, operand);
    copy = ir_clone_with(value, operands);
    LLVMInstructionSetDebugLoc(copy, NULL);
  } else {
    copy = receive(handover, value);
  }
  map_put(&handover->copies, value, copy);
  return copy;
}

// The field of a value that the region now computes carries the table instead.
static void send_extras(const Handover *handover, Value store) {
  ir_before(store);
  Value table = ir_alloca(LLVMArrayType2(ir_i8, (arrlen(handover->extras) + 1) * EXTRA_BYTES));
  LLVMSetAlignment(table, EXTRA_BYTES);
  LLVMSetOperand(store, 0, table);
  ir_before(handover->call);
  FOR_EACH (extra, handover->extras)
    if (extra)
      ir_store(extra, ir_offset(table, ir_int64(extra_index * EXTRA_BYTES)));
}

static Value after_fields(const Handover *handover) {
  Value last = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(handover->region))
    FOR_EACH (field, handover->fields)
      if (field.load == instruction)
        last = instruction;
  assert(last);
  return LLVMGetNextInstruction(last);
}

static void note_address(void *addresses, const ShimVariable *found) {
  set_add((Set **)addresses, found->value);
}

// Flang tells nothing of the variables that a task shares.
static void declare_fields(const Handover *handover) {
  Set *declared = NULL;
  shim_visit_variables(handover->region, note_address, (void *)&declared);
  FOR_EACH (field, handover->fields)
    if (variable_at(LLVMGetOperand(field.store, 0)) && !set_has(declared, field.load))
      declare_as(handover, field.load, variable_at(LLVMGetOperand(field.store, 0)));
}

// Null unless the value is an array or a string whose size only the caller's variables tell.
static Value build_variable_size(const Handover *handover, Value value) {
  const Variable *variable = variable_at(value);
  if (!variable)
    return NULL;
  Metadata type = variable->type;
  if ((type_class(type) != TYPE_ARRAY && type_class(type) != TYPE_STRING) || type_bytes(type) >= 0)
    return NULL;
  ir_before(handover->call);
  return variable_build_bytes(value, type);
}

static void hand_over_size(Handover *handover, const Field *field, Value bytes) {
  Value value = LLVMGetOperand(field->store, 0);
  ir_before(handover->position);
  Value address = repeat(handover, value);
  LLVMReplaceAllUsesWith(field->load, address);
  variable_state_bytes(address, receive(handover, bytes));
}

static void rewrite(Handover *handover) {
  Field *derived = NULL;
  ValueMap *sizes = NULL;
  FOR_EACH (field, handover->fields) {
    Value value = LLVMGetOperand(field.store, 0);
    map_put(&sizes, value, build_variable_size(handover, value));
    if (description_in(value) || optional_inputs(value) || map_get(sizes, value) ||
        (ir_is(value, LLVMGetElementPtr) && can_be_repeated(value)) ||
        (ir_is(value, LLVMLoad) && ir_is_pointer(value) && can_be_repeated(value)))
      arrput(derived, field);
    else
      map_put(&handover->copies, value, field.load);
  }
  if (!derived)
    return;
  ir_before(handover->position);
  handover->table = ir_load(ir_pointer, ir_address_of(derived[0].load));
  FOR_EACH (field, derived) {
    Value value = LLVMGetOperand(field.store, 0), *inputs = optional_inputs(value);
    ir_before(handover->position);
    FOR_EACH (input, inputs)
      repeat(handover, input);
    if (map_get(sizes, value))
      hand_over_size(handover, &field, map_get(sizes, value));
    else if (!inputs)
      LLVMReplaceAllUsesWith(field.load, repeat(handover, value));
  }
  FOR_EACH (field, derived)
    optional_redirect(LLVMGetOperand(field.store, 0), field.load, &handover->copies);
  send_extras(handover, derived[0].store);
}

// Only the caller's variables are asked about. The region learns of them by the debug records and
// the sizes that are stated in it, so it must be rewritten before the regions that it starts in
// turn.
void openmp_expose(Value function) {
  assert(unit_is_fortran());
  FOR_EACH_OF (call, ir_all_instructions(function)) {
    Handover handover = find_handover(call);
    if (!handover.fields || !leads_to_directives(handover.region))
      continue;
    variables_read(function);
    handover.position = after_fields(&handover);
    declare_fields(&handover);
    rewrite(&handover);
    variables_drop(function);
    openmp_expose(handover.region);
  }
}
