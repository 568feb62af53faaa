// Makes a kernel test its accesses on the GPU itself.
//
// What a base pointer may reach is looked up once, by a function that the optimiser can move out of
// loops, so that each access costs two comparisons.
#include "abi/check.h"
#include "instrument/instrument.h"
#include "instrument/marks.h"
#include "instrument/sites.h"
#include "middle/intrinsics.h"

_Static_assert(ACCORD_CHECK_INDICES == 3, "accord_gpu_examine takes each index by itself");

typedef struct Check {
  Probe probe;
  Value bytes, base;
  Value mark; // of the iteration, or null
} Check;

static bool always_precedes(ShimAnalyses *analyses, Value first, Value second) {
  if (ir_block_of(first) != ir_block_of(second))
    return shim_dominates(analyses, ir_block_of(first), ir_block_of(second));
  while (first && first != second)
    first = LLVMGetNextInstruction(first);
  return first;
}

// Each mark is listed after those that dominate it, so the last that precedes is the nearest.
static Value mark_around(ShimAnalyses *analyses, Value *marks, Value instruction) {
  Value found = NULL;
  FOR_EACH (mark, marks)
    if (always_precedes(analyses, mark, instruction))
      found = mark;
  return found;
}

static Value build_window(Value table, Value base) {
  Value window = ir_call("accord_gpu_window", bits_type(), table, base);
  ir_make_pure(window);
  return window;
}

// Once for each base, where that is defined.
static Value window_of(Value base, Value table, ValueMap **windows) {
  if (!map_get(*windows, base)) {
    ir_after(LLVMIsAInstruction(base) ? base : table);
    map_put(windows, base, build_window(table, ir_resize(base, ir_i64)));
  }
  return map_get(*windows, base);
}

static void build_test(const Check *check, Value table, ptrdiff_t number, Value window) {
  ir_before(check->probe.instruction);
  Value bytes = ir_resize(check->bytes, ir_i64);
  Value address = ir_resize(check->probe.address, ir_i64);
  Value start = ir_element(window, 0);
  Value end = ir_element(window, 1);
  Value is_outside = ir_or(ir_compare(LLVMIntSLT, address, start),
                           ir_compare(LLVMIntSGT, address, ir_subtract(end, bytes)));
  // A load that was moved out of its loop reads a constant if the loop has no iterations.
  if (LLVMIsAGlobalVariable(ir_operand_if(check->probe.address, LLVMSelect, 2)))
    is_outside = ir_and(is_outside, LLVMGetOperand(check->probe.address, 0));
  ir_begin_if(is_outside);
  Value indices[ACCORD_CHECK_INDICES];
  for (int i = 0; i < ACCORD_CHECK_INDICES; i++)
    indices[i] = check->mark ? LLVMGetOperand(check->mark, i) : ir_int64(0);
  ir_call("accord_gpu_examine", ir_void, table, ir_int32(number), address, bytes,
          ir_resize(check->base, ir_i64), ir_resize(check->probe.origin, ir_i64),
          ir_resize(check->probe.holder, ir_i64), indices[0], indices[1], indices[2]);
}

// Only memory from the host has a window, and that must be known before the access.
static bool can_be_tested(ShimAnalyses *analyses, const Access *access) {
  if (!access->address || !access->bytes || !ir_has_tag(access->instruction, TAG_CHECKED))
    return false;
  Value base = memory_base(access->address);
  return (LLVMIsAArgument(base) || ir_is(base, LLVMLoad)) &&
         shim_comes_first(analyses, base, access->instruction);
}

static Probe probe_for(const Access *access) {
  Probe probe = {access->instruction, access->address};
  if (ir_address_of(access->instruction))
    probe.naming = naming_of(access->instruction);
  if (access->writes)
    probe.flags = ACCORD_CHECK_WRITES;
  ir_constant_of(access->bytes, &probe.bytes);
  return probe;
}

static Check *find_checks(Value function) {
  Check *checks = NULL;
  Value *marks = NULL;
  Block *blocks = ir_blocks_in_order(function);
  FOR_EACH_OF (instruction, ir_instructions_of(blocks))
    if (ir_calls(instruction, MARK_ITERATION))
      arrput(marks, instruction);
  ShimAnalyses *analyses = shim_analyse(function);
  FOR_EACH_OF (access, memory_accesses(blocks))
    if (can_be_tested(analyses, &access))
      arrput(checks, ((Check){probe_for(&access), access.bytes, memory_base(access.address),
                              mark_around(analyses, marks, access.instruction)}));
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
    build_test(&check, table, check_index, window_of(check.base, table, &windows));
    arrput(rows, ir_struct(check.probe.site,
                           check.mark ? mark_record(mark_loop(check.mark)) : ir_null()));
  }
  instrument_strip(function);
  return ir_table("accord.gpu_sites", rows);
}
