// Makes the host code that launches a kernel.
#include "back/launch.h"

#include "abi/machine.h"
#include "abi/reduce.h"
#include "back/lowering/nests.h"
#include "back/results.h"
#include "middle/kernels/flat.h"

#include <assert.h>
#include <sys/param.h>

// ---- The work ----

// The gang loop's trip count, if the host has it. Of several, the largest.
static Value build_iterations(const Kernel *kernel) {
  Value most = ir_int64(0);
  FOR_EACH (nest, kernel->nests) {
    Value total = nest.gang_dimension ? nest_total(&nest) : ir_int64(0);
    if (LLVMIsAInstruction(total))
      return ir_int64(-1);
    most = ir_max(most, ir_rebuild(total, kernel->call));
  }
  return most;
}

static Value build_may_slice(const Kernel *kernel, const Needs *needs) {
  if (!(needs->flags & ACCORD_KERNEL_SLICES))
    return ir_int64(0);
  Value condition = LLVMGetOperand(kernel->nests[0].share, SHARE_MAY_SLICE);
  return ir_widen(ir_rebuild(condition, kernel->call), false);
}

static Value build_or(Value need, const Kernel *kernel, Value otherwise) {
  return need ? ir_rebuild(need, kernel->call) : otherwise;
}

Value launch_build_work(const Kernel *kernel, const Needs *needs) {
  ir_before(kernel->call);
  Value work = ir_alloca(LLVMArrayType2(ir_i64, sizeof(AccordWork) / sizeof(int64_t)));
  Value iterations = build_iterations(kernel);
  if (needs->has_unseen_gang_loop)
    iterations =
        ir_select(ir_rebuild(needs->has_unseen_gang_loop, kernel->call), ir_int64(-1), iterations);
  Value gang_bytes = ir_add(ir_rebuild(needs->gang_bytes, kernel->call),
                            ir_int64(ACCORD_PART_BYTES * needs->parts));
  Value lane_bytes = ir_rebuild(needs->lane_bytes, kernel->call);
  ir_store(iterations, ir_offset(work, ir_int64(offsetof(AccordWork, iterations))));
  ir_store(build_or(needs->worker_bytes, kernel, ir_int64(0)),
           ir_offset(work, ir_int64(offsetof(AccordWork, worker_bytes))));
  ir_store(build_or(needs->row_length, kernel, kernel_build_row_length(kernel)),
           ir_offset(work, ir_int64(offsetof(AccordWork, row_length))));
  ir_store(build_may_slice(kernel, needs),
           ir_offset(work, ir_int64(offsetof(AccordWork, may_slice))));
  ir_store(gang_bytes, ir_offset(work, ir_int64(offsetof(AccordWork, gang_bytes))));
  ir_store(lane_bytes, ir_offset(work, ir_int64(offsetof(AccordWork, lane_bytes))));
  return work;
}

// ---- The launch ----

// A cell travels through memory that both sides can reach.
typedef struct Trip {
  Value cell, place;
} Trip;

static int64_t cell_bytes(Value cell) {
  return ir_size_of(LLVMGetAllocatedType(cell));
}

static int64_t room_for(Value cell) {
  return roundup(cell_bytes(cell), ACCORD_WIDEST_ACCESS_BYTES);
}

// The call's own result gets a cell, which comes last.
static Value *list_arguments(Value call) {
  Value *arguments = ir_operands(call);
  arrsetlen(arguments, LLVMGetNumArgOperands(call));
  if (LLVMTypeOf(call) != ir_void) {
    arrput(arguments, ir_alloca(LLVMTypeOf(call)));
    ir_tag(arrlast(arguments), TAG_HOST, NULL);
  }
  return arguments;
}

// Null if the kernel has none.
static Value build_room_for_results(Value handle, Value *arguments) {
  int64_t bytes = 0;
  FOR_EACH (argument, arguments)
    if (argument_is_cell(argument))
      bytes += room_for(argument);
  return bytes ? ir_call("accord_results", ir_pointer, handle, ir_int64(bytes)) : NULL;
}

static Trip *send_arguments(const EntryPoint *entry, Value *arguments, Value block, Value results) {
  assert(LLVMCountStructElementTypes(entry->parameters) == HEADER_FIELDS + arrlenu(arguments));
  Trip *trips = NULL;
  int64_t offset = 0;
  FOR_EACH (argument, arguments) {
    Value sent = argument;
    if (argument_is_cell(argument) && results) {
      sent = ir_offset(results, ir_int64(offset));
      ir_copy(sent, argument, ir_int64(cell_bytes(argument)));
      arrput(trips, ((Trip){argument, sent}));
      offset += room_for(argument);
    }
    ir_store(sent, entry_field_address(entry, block, HEADER_FIELDS + argument_index));
  }
  return trips;
}

static void build_launch(const Kernel *kernel, const EntryPoint *entry, Value work) {
  Value call = kernel->call, handle = kernel->region->handle.parameter;
  Value *arguments = list_arguments(call), results = build_room_for_results(handle, arguments);
  Value block = ir_alloca(entry->parameters);
  Trip *trips = send_arguments(entry, arguments, block, results);
  ir_call("accord_launch", ir_void, handle, entry->record, block, work);
  if (!results)
    return;
  ir_before(results_first_need(call));
  ir_call("accord_finish", ir_void, handle);
  FOR_EACH (trip, trips)
    ir_copy(trip.cell, trip.place, ir_int64(cell_bytes(trip.cell)));
  ir_call("accord_drop_temporary", ir_void, handle, results);
  if (LLVMTypeOf(call) != ir_void)
    LLVMReplaceAllUsesWith(call, ir_load(LLVMTypeOf(call), arrlast(arguments)));
}

void launch_build(const Kernel *kernel, const EntryPoint *entry, Value work) {
  assert(entry->record && ir_callee(kernel->call) == kernel->function);
  ir_before(kernel->call);
  build_launch(kernel, entry, work);
  ir_erase(kernel->call);
  assert(ir_is_unused(kernel->function));
  LLVMDeleteFunction(kernel->function);
  if (kernel->for_cpu)
    LLVMDeleteFunction(kernel->for_cpu->function);
}
