// Lets synchronous constructs skip their wait where the host cannot tell.
//
// The device's memory is its own, so the host can see that a kernel has ended only through a call,
// such as one that reads a clock, or through an atomic or volatile access. Where the code from one
// launch to the next has none of these, waits are deferred until just before the first that
// follows.
#include "back/waits.h"

// Of a kernel, or of a routine of the Fortran cublas module.
static bool is_launch(Value instruction) {
  return ir_calls(instruction, "accord_launch") || ir_calls_prefix(instruction, "accord_f_");
}

// The runtime waits by itself wherever its own work needs it.
static bool is_quiet(Value instruction) {
  static const char *const directive_calls[] = {
      "accord_open",   "accord_set",         "accord_add_",  "accord_infer_",
      "accord_enter",  "accord_translate",   "accord_close", "accord_fetch_",
      "accord_store_", "accord_defer_waits", "llvm.mem"};
  for (size_t i = 0; i < COUNT_OF(directive_calls); i++)
    if (ir_calls_prefix(instruction, directive_calls[i]))
      return true;
  if (ir_is(instruction, LLVMLoad) || ir_is(instruction, LLVMStore))
    return !LLVMIsAtomic(instruction) && !LLVMGetVolatile(instruction);
  if (LLVMIsATerminatorInst(instruction))
    return ir_is(instruction, LLVMBr) || ir_is(instruction, LLVMSwitch);
  return is_launch(instruction) || ir_is_annotation(instruction) ||
         (!shim_has_effects(instruction) && !shim_reads_memory(instruction));
}

// Collects the first instruction that is not quiet on each path. Returns whether a launch comes
// first.
static bool follow_quiet_paths(Value start, Set **seen, Value **ends) {
  Value *pending = NULL;
  bool finds_launch = false;
  arrput(pending, LLVMGetNextInstruction(start));
  FOR_EACH (first, pending) {
    Value next = first;
    for (; is_quiet(next) && !is_launch(next) && !LLVMIsATerminatorInst(next);
         next = LLVMGetNextInstruction(next)) {
    }
    finds_launch |= is_launch(next);
    if (!is_quiet(next))
      arrput(*ends, next);
    FOR_EACH_OF (block,
                 is_quiet(next) && !is_launch(next) ? ir_successors(ir_block_of(next)) : NULL)
      if (set_add(seen, block))
        arrput(pending, LLVMGetFirstInstruction(block));
  }
  arrfree(pending);
  return finds_launch;
}

static void resume_before(Value *ends, Set **done) {
  FOR_EACH (end, ends)
    if (set_add(done, end)) {
      ir_before(end);
      ir_call_with("accord_resume_waits", ir_void, NULL, 0);
    }
}

void waits_defer(Value function) {
  Value *launches = NULL, *ends = NULL;
  bool is_worthwhile = false;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (is_launch(instruction) && ir_is(instruction, LLVMCall))
      arrput(launches, instruction);
  Set *seen = NULL, *done = NULL;
  FOR_EACH (launch, launches)
    is_worthwhile |= follow_quiet_paths(launch, &seen, &ends);
  if (!is_worthwhile)
    return;
  FOR_EACH (launch, launches) {
    ir_before(launch);
    ir_call_with("accord_defer_waits", ir_void, NULL, 0);
  }
  resume_before(ends, &done);
}
