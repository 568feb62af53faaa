// Gives a kernel a version with tables, and builds the host code that chooses it.
//
// Tables pay only for a small target, and cost a large one some speed. The runtime knows the sizes,
// so the host asks it at each launch. Whatever it answers, the kernel is right (see tally.h). So a
// pointer that the host follows need not be the one that the kernel will find.
#include "back/atomics/tables.h"

#include "abi/tally.h"
#include "back/atomics/bystanders.h"
#include "middle/kernels/versions.h"

#include <assert.h>
#include <sys/param.h>

enum { UNKNOWN_BYTES = -1 };

// As far as the types say how much an update can reach from the anchor.
static int64_t reach_of(Value update, Value anchor) {
  Value step = ir_address_of(update);
  if (ir_same_expression(step, anchor))
    return ir_size_of(LLVMTypeOf(update));
  while (!ir_same_expression(LLVMGetOperand(step, 0), anchor))
    step = LLVMGetOperand(step, 0);
  if (LLVMGetOperand(step, 1) != LLVMConstNull(LLVMTypeOf(LLVMGetOperand(step, 1))))
    return UNKNOWN_BYTES;
  // A flexible array member has no size.
  int64_t bytes = ir_size_of(LLVMGetGEPSourceElementType(step));
  return bytes ? bytes : UNKNOWN_BYTES;
}

static int64_t bytes_of_target(const Candidate *candidate) {
  int64_t most = 0;
  FOR_EACH (update, candidate->tally.updates) {
    int64_t bytes = reach_of(update, candidate->anchor);
    if (bytes == UNKNOWN_BYTES)
      return UNKNOWN_BYTES;
    most = MAX(most, bytes);
  }
  return most;
}

// The less a gang takes, the more of them run at once.
static int64_t room_for(const Candidate *candidates) {
  int64_t room = 0;
  FOR_EACH (candidate, candidates) {
    int64_t bytes = bytes_of_target(&candidate);
    if (bytes == UNKNOWN_BYTES || bytes > ACCORD_TABLE_ROOM)
      return ACCORD_TABLE_ROOM;
    // Both ends of a stretch are aligned.
    room += (roundup(bytes, ACCORD_TABLE_ALIGNMENT) + ACCORD_TABLE_ALIGNMENT)
            << ACCORD_MOST_TABLE_SHIFT;
  }
  return MIN(room, ACCORD_TABLE_ROOM);
}

// ---- The host's side ----

static Value build_on_host(const Kernel *kernel, Value pointer) {
  pointer = memory_unguarded(pointer);
  if (ir_is(pointer, LLVMLoad))
    return ir_call("accord_attached_target", ir_pointer, kernel->region->handle.parameter,
                   build_on_host(kernel, ir_address_of(pointer)));
  if (!LLVMIsAInstruction(pointer))
    return ir_rebuild(pointer, kernel->call);
  Value *operands = ir_operands(pointer);
  FOR_EACH (operand, operands)
    operands[operand_index] = build_on_host(kernel, operand);
  return LLVMBuildGEP2(ir_builder, LLVMGetGEPSourceElementType(pointer), operands[0], operands + 1,
                       arrlen(operands) - 1, "");
}

static Value field_of(Value tables, ptrdiff_t table, size_t offset) {
  return ir_offset(tables, ir_int64(table * (int64_t)sizeof(AccordTable) + (int64_t)offset));
}

static Value build_requests(const Kernel *kernel, const Candidate *candidates) {
  Value tables =
      ir_alloca(LLVMArrayType2(ir_i64, arrlen(candidates) * sizeof(AccordTable) / sizeof(int64_t)));
  FOR_EACH (candidate, candidates) {
    ir_store(build_on_host(kernel, candidate.anchor),
             field_of(tables, candidate_index, offsetof(AccordTable, start)));
    ir_store(ir_int64(bytes_of_target(&candidate)),
             field_of(tables, candidate_index, offsetof(AccordTable, bytes)));
  }
  return tables;
}

static Value *build_arguments(Value tables, ptrdiff_t count) {
  Value *arguments = NULL;
  for (ptrdiff_t i = 0; i < count; i++) {
    Value *own = arraddnptr(arguments, TABLE_PARAMETERS);
    own[TABLE_START] = ir_load(ir_pointer, field_of(tables, i, offsetof(AccordTable, start)));
    own[TABLE_BYTES] = ir_load(ir_i64, field_of(tables, i, offsetof(AccordTable, bytes)));
    own[TABLE_OFFSET] = ir_load(ir_i32, field_of(tables, i, offsetof(AccordTable, offset)));
    own[TABLE_SHIFT] = ir_load(ir_i32, field_of(tables, i, offsetof(AccordTable, shift)));
  }
  return arguments;
}

// ---- The version ----

static void tag_updates(const Kernel *kernel, const Candidate *candidates, bool is_on) {
  FOR_EACH (candidate, candidates) {
    Value first = ir_int32(LLVMCountParams(kernel->function) + candidate_index * TABLE_PARAMETERS);
    FOR_EACH (update, candidate.tally.updates)
      if (is_on)
        ir_tag(update, TAG_IN_TABLE, LLVMValueAsMetadata(first));
      else
        ir_set_tag(update, TAG_IN_TABLE, NULL);
  }
}

Kernel *tables_add_version(const Kernel *kernel, const Candidate *candidates) {
  assert(candidates && ir_callee(kernel->call) == kernel->function);
  int64_t room = room_for(candidates);
  ir_before(kernel->call);
  Value tables = build_requests(kernel, candidates);
  Value fits = ir_call("accord_fit_tables", ir_i32, kernel->region->handle.parameter, tables,
                       ir_int32(arrlen(candidates)), ir_int32(room),
                       ir_int32(kernel->nests[0].leeway.hides_gangs));
  Value *arguments = build_arguments(tables, arrlen(candidates));
  const Bystander *bystanders = bystanders_find(kernel, candidates);
  Value are_apart = bystanders_build_are_apart(kernel, bystanders);
  tag_updates(kernel, candidates, true);
  bystanders_set_following(bystanders, false);
  Kernel *version =
      kernel_add_alternative(kernel, ir_and(ir_compare(LLVMIntNE, fits, ir_int32(0)), are_apart));
  tag_updates(kernel, candidates, false);
  bystanders_set_following(bystanders, true);
  kernel_add_arguments(version, arguments);
  ir_set_number_attribute(version->function, TABLE_ROOM_ATTRIBUTE, room);
  return version;
}

bool tables_are_in(const Kernel *kernel) {
  return ir_number_attribute(kernel->function, TABLE_ROOM_ATTRIBUTE) >= 0;
}
