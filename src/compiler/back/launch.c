// Makes the host code that launches a kernel.
#include "back/launch.h"

#include "middle/callees.h"

#include <assert.h>

// The gang loop's trip count, if the host has it. Of several, the largest.
static Value build_iterations(const Kernel *kernel) {
  Value most = ir_int64(0);
  FOR_EACH (nest, kernel->nests) {
    Value total =
        nest.share && nest.gang_dimension ? LLVMGetOperand(nest.share, SHARE_TOTAL) : ir_int64(0);
    if (LLVMIsAInstruction(total))
      return ir_int64(-1);
    most = ir_max(most, ir_rebuild(total, kernel->call));
  }
  return most;
}

Value launch_build_work(const Kernel *kernel, const Needs *needs) {
  ir_before(kernel->call);
  Value work = ir_alloca(LLVMArrayType2(ir_i64, 3));
  Value parts[] = {
      build_iterations(kernel),
      ir_add(ir_rebuild(needs->gang_bytes, kernel->call), ir_int64(16 * needs->partials)),
      ir_rebuild(needs->lane_bytes, kernel->call)};
  for (int i = 0; i < 3; i++)
    ir_store(parts[i], ir_offset(work, ir_int64(8L * i)));
  return work;
}

static Value cell_size(Value cell) {
  return ir_int64(ir_size_of(LLVMGetAllocatedType(cell)));
}

static bool takes_cell(Value call) {
  FOR_EACH_OF (operand, ir_operands(call))
    if (LLVMIsAAllocaInst(operand))
      return true;
  return LLVMTypeOf(call) != ir_void;
}

static Value next_in_line(Value instruction) {
  if (!ir_is(instruction, LLVMBr) || LLVMIsConditional(instruction))
    return LLVMGetNextInstruction(instruction);
  Block next = LLVMGetSuccessor(instruction, 0), *sources = ir_predecessors(next);
  return arrlen(sources) == 1 && !ir_phis(next) ? LLVMGetFirstInstruction(next) : NULL;
}

// Kernels that need none of this one's results are launched before the host waits for those.
// What is computed from the results moves behind them.
static Value first_need_of_results(Value call) {
  Value position = call, *waiting = NULL;
  Set *results = NULL;
  FOR_EACH_OF (operand, ir_operands(call))
    if (LLVMIsAAllocaInst(operand))
      set_add(&results, operand);
  ptrdiff_t to_move = 0;
  for (Value next = next_in_line(call); next && LLVMTypeOf(call) == ir_void;
       next = next_in_line(next)) {
    bool depends = false, is_kernel = call_has(next, CALLEE_KERNEL);
    FOR_EACH_OF (operand, ir_operands(next))
      depends |= set_has(results, operand);
    if (depends && (ir_is_pure(next) || ir_is(next, LLVMLoad)) && set_add(&results, next))
      arrput(waiting, next);
    else if (depends ||
             (is_kernel ? takes_cell(next) : shim_has_effects(next) && !ir_is_annotation(next)))
      break;
    position = is_kernel ? next : position;
    to_move = is_kernel ? arrlen(waiting) : to_move;
  }
  for (ptrdiff_t i = to_move - 1; i >= 0; i--)
    shim_move_before(waiting[i], LLVMGetNextInstruction(position));
  return LLVMGetNextInstruction(position);
}

// What a kernel gives back travels through memory that both sides can reach.
static void build_launch(const Kernel *kernel, const EntryPoint *entry, Value work) {
  Value call = kernel->call, handle = kernel->region->handle.parameter,
        *arguments = ir_operands(call), *cells = NULL;
  arrsetlen(arguments, LLVMGetNumArgOperands(call));
  if (LLVMTypeOf(call) != ir_void) {
    arrput(arguments, ir_alloca(LLVMTypeOf(call)));
    ir_tag(arrlast(arguments), TAG_HOST, NULL);
  }
  int64_t bytes = 0, offset = 0;
  FOR_EACH (argument, arguments)
    if (LLVMIsAAllocaInst(argument))
      bytes += (ir_size_of(LLVMGetAllocatedType(argument)) + 15) & -16;
  Value results = bytes ? ir_call("accord_results", ir_pointer, handle, ir_int64(bytes)) : NULL,
        block = ir_alloca(entry->parameters);
  FOR_EACH (argument, arguments) {
    arrput(cells, LLVMIsAAllocaInst(argument) ? ir_offset(results, ir_int64(offset)) : NULL);
    if (arrlast(cells)) {
      ir_copy(arrlast(cells), argument, cell_size(argument));
      offset += (ir_size_of(LLVMGetAllocatedType(argument)) + 15) & -16;
    }
    ir_store(arrlast(cells) ? arrlast(cells) : argument,
             entry_field_address(entry, block, HEADER_FIELDS + argument_index));
  }
  ir_call("accord_launch", ir_void, handle, entry->record, block, work);
  if (bytes) {
    ir_before(first_need_of_results(call));
    ir_call("accord_finish", ir_void, handle);
  }
  FOR_EACH (cell, cells)
    if (cell)
      ir_copy(arguments[cell_index], cell, cell_size(arguments[cell_index]));
  if (LLVMTypeOf(call) != ir_void)
    LLVMReplaceAllUsesWith(call, ir_load(LLVMTypeOf(call), arrlast(arguments)));
}

void launch_build(const Kernel *kernel, const EntryPoint *entry, Value work) {
  assert(entry->record && ir_callee(kernel->call) == kernel->function);
  ir_before(kernel->call);
  build_launch(kernel, entry, work);
  ir_erase(kernel->call);
  LLVMDeleteFunction(kernel->function);
}
