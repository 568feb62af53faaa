// Makes a kernel test its accesses on the GPU itself.
//
// What a base pointer may reach is looked up once, by a function that the optimiser can move out of
// loops, so that each access costs two comparisons.
#include "abi/check.h"
#include "instrument/instrument.h"
#include "instrument/marks.h"
#include "instrument/sites.h"
#include "middle/intrinsics.h"

typedef struct Check {
  Probe probe;
  Value bytes, base;
  Value mark; // of the iteration, or null
} Check;

static bool comes_before(Value first, Value second) {
  while (first && first != second)
    first = LLVMGetNextInstruction(first);
  return first;
}

static Value mark_around(ShimAnalyses *analyses, Value *marks, Value instruction) {
  Value found = NULL;
  FOR_EACH (mark, marks)
    if (ir_block_of(mark) == ir_block_of(instruction)
            ? comes_before(mark, instruction)
            : shim_dominates(analyses, ir_block_of(mark), ir_block_of(instruction)))
      found = mark;
  return found;
}

static Value build_window(Value table, Value base) {
  Value window = ir_call("accord_gpu_window", bits_type(), table, base);
  shim_set_memory_effects(window, false);
  ir_add_attribute(window, LLVMAttributeFunctionIndex, "willreturn");
  return window;
}

static void build_test(const Check *check, Value table, ptrdiff_t number, ValueMap **windows) {
  if (!map_get(*windows, check->base)) {
    if (LLVMIsAInstruction(check->base))
      ir_after(check->base);
    else
      ir_after(table);
    map_put(windows, check->base, build_window(table, ir_resize(check->base, ir_i64)));
  }
  ir_before(check->probe.instruction);
  Value window = map_get(*windows, check->base), bytes = ir_resize(check->bytes, ir_i64);
  Value address = ir_resize(check->probe.address, ir_i64);
  Value start = LLVMBuildExtractElement(ir_builder, window, ir_int32(0), "");
  Value end = LLVMBuildExtractElement(ir_builder, window, ir_int32(1), "");
  Value is_outside = ir_or(ir_compare(LLVMIntSLT, address, start),
                           ir_compare(LLVMIntSGT, address, ir_subtract(end, bytes)));
  // A load that was moved out of its loop reads a constant if the loop has no iterations.
  if (ir_is(check->probe.address, LLVMSelect) &&
      LLVMIsAGlobalVariable(LLVMGetOperand(check->probe.address, 2)))
    is_outside = ir_and(is_outside, LLVMGetOperand(check->probe.address, 0));
  ir_begin_if(is_outside);
  Value indices[ACCORD_CHECK_INDICES];
  for (int i = 0; i < ACCORD_CHECK_INDICES; i++)
    indices[i] = check->mark ? LLVMGetOperand(check->mark, i) : ir_int64(0);
  ir_call("accord_gpu_examine", ir_void, table, ir_int32(number), address, bytes,
          ir_resize(check->base, ir_i64), ir_resize(check->probe.origin, ir_i64),
          ir_resize(check->probe.holder, ir_i64), indices[0], indices[1], indices[2]);
}

static Check *find_checks(Value function) {
  Check *checks = NULL;
  Value *marks = NULL;
  Block *blocks = ir_blocks_in_order(function);
  FOR_EACH_OF (instruction, ir_instructions_of(blocks))
    if (ir_calls(instruction, MARK_ITERATION))
      arrput(marks, instruction);
  ShimAnalyses *analyses = shim_analyse(function);
  FOR_EACH_OF (access, memory_accesses(blocks)) {
    Value base = access.address ? memory_base(access.address) : NULL;
    if (!base || !ir_has_tag(access.instruction, TAG_CHECKED) || !access.bytes ||
        !(LLVMIsAArgument(base) || ir_is(base, LLVMLoad)) ||
        !shim_comes_first(analyses, base, access.instruction))
      continue;
    int64_t bytes = 0;
    ir_constant_of(access.bytes, &bytes);
    const Naming *naming = ir_address_of(access.instruction) ? naming_of(access.instruction) : NULL;
    Probe probe = {access.instruction, access.address, naming,
                   access.writes ? ACCORD_CHECK_WRITES : 0, bytes};
    arrput(checks,
           ((Check){probe, access.bytes, base, mark_around(analyses, marks, access.instruction)}));
  }
  shim_forget(analyses);
  return checks;
}

void instrument_choose_gpu_accesses(Value function) {
  FOR_EACH_OF (access, memory_accesses(ir_blocks(function)))
    if (intrinsic_of(access.instruction) == INTRINSIC_NONE)
      ir_tag(access.instruction, TAG_CHECKED, NULL);
}

Value instrument_gpu(Value function, const char *table_call) {
  Check *checks = find_checks(function);
  Value *rows = NULL;
  ValueMap *windows = NULL;
  sites_start();
  for (Check *check = checks; check < checks + arrlen(checks); check++)
    probe_build(&check->probe);
  ir_at_entry(function);
  Value table = ir_call_with(table_call, ir_pointer, NULL, 0);
  FOR_EACH (check, checks) {
    build_test(&check, table, check_index, &windows);
    arrput(rows, ir_struct(check.probe.site,
                           check.mark ? mark_record(mark_loop(check.mark)) : ir_null()));
  }
  instrument_strip(function);
  return ir_table("accord.gpu_sites", rows);
}
