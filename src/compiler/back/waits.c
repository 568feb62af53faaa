// Lets synchronous constructs skip their wait where the host cannot tell.
//
// A wait may be outstanding after a launch, after a call whose callee is made the heir, and at the
// entry of a function that is marked vigilant (abi/deferral.h). From each such place every path is
// followed for as long as its instructions are proved to say nothing of the kernel, and the wait is
// made up for before the first that is not. These pass:
//
// - Arithmetic and branches.
// - Launches, and the runtime's calls that middle/callees.c knows to be quiet.
// - Plain accesses, behind the questions of waits_accesses.c.
// - A call, if the runtime finds that the callee is vigilant.
// - A return, if the caller has made this function the heir.
//
// Any other call might read a clock or start a stream, and an atomic or volatile access might tell
// another thread. Throwing, longjmp and exit are such calls, and to go on unwinding does not pass
// either, so a wait leaves a function only by a return. A function that is not vigilant is neither
// entered with a wait outstanding nor the heir's caller, and so never sees one.
//
// A path that comes from elsewhere may meet the runtime's calls too, and so may any thread. They
// then have nothing to wait for, and cost the test of a flag. The search ends because each block is
// entered once.
#include "back/waits.h"

#include "abi/deferral.h"
#include "middle/callees.h"

#include <stddef.h>

typedef struct Walk {
  Set *launchers;
  ShimAnalyses *analyses;
  Set *launching_loops; // by header
  Set *seen_blocks;
  Value *passed, *ends;
  Value *rounds; // the branches among those passed that lead to a loop's header
  bool gains;    // by some path on which a wait can get further than to a call that makes it up
} Walk;

// ---- Paths ----

static bool starts_path(const Walk *walk, Value instruction) {
  return waits_is_launch(instruction) || waits_may_return_from(walk->launchers, instruction);
}

static bool passes(Value instruction) {
  enum { IS_VOLATILE = 3 };
  if (LLVMIsAMemIntrinsic(instruction))
    return !ir_constant_operand(instruction, IS_VOLATILE);
  if (LLVMIsATerminatorInst(instruction))
    return ir_is(instruction, LLVMBr) || ir_is(instruction, LLVMSwitch);
  if (call_has(instruction, CALLEE_QUIET) || ir_is_annotation(instruction))
    return true;
  if (ir_is(instruction, LLVMLoad) || ir_is(instruction, LLVMStore))
    return !LLVMIsAtomic(instruction) && !LLVMGetVolatile(instruction);
  return !shim_has_effects(instruction) && !shim_reads_memory(instruction);
}

// A question for each access would slow the host's own loops, so they wait before they begin.
static bool enters_host_loop(const Walk *walk, Value terminator) {
  FOR_EACH_OF (block, ir_successors(ir_block_of(terminator)))
    if (shim_loop_header(walk->analyses, block) == block && !set_has(walk->launching_loops, block))
      return true;
  return false;
}

static bool starts_round(const Walk *walk, Value terminator) {
  FOR_EACH_OF (block, ir_successors(ir_block_of(terminator)))
    if (set_has(walk->launching_loops, block))
      return true;
  return false;
}

// Returns the terminator, if the path gets past it.
static Value follow_block(Walk *walk, Value next) {
  for (; !starts_path(walk, next); next = LLVMGetNextInstruction(next)) {
    bool is_last = LLVMIsATerminatorInst(next);
    if (!passes(next) || (is_last && enters_host_loop(walk, next))) {
      arrput(walk->ends, next);
      walk->gains |= ir_is(next, LLVMRet) || waits_may_enter(walk->launchers, next);
      return NULL;
    }
    arrput(walk->passed, next);
    if (is_last)
      return next;
  }
  walk->gains = true;
  return NULL;
}

static void follow_paths(Walk *walk, Value start) {
  Value *pending = NULL;
  arrput(pending, start);
  FOR_EACH (first, pending) {
    Value terminator = follow_block(walk, first);
    if (!terminator)
      continue;
    if (starts_round(walk, terminator))
      arrput(walk->rounds, terminator);
    FOR_EACH_OF (block, ir_successors(ir_block_of(terminator)))
      if (set_add(&walk->seen_blocks, block))
        arrput(pending, LLVMGetFirstInstruction(block));
  }
  arrfree(pending);
}

static void note_loops_around(Walk *walk, Value call) {
  for (Block header = shim_loop_header(walk->analyses, ir_block_of(call)); header;
       header = shim_describe_loop(walk->analyses, header).parent_header)
    set_add(&walk->launching_loops, header);
}

// What follows an invoke gets a block of its own, in which the wait can be made up.
static Value place_after(Value call) {
  if (ir_is(call, LLVMInvoke))
    return ir_terminator(shim_split_edge(ir_block_of(call), LLVMGetNormalDest(call)));
  return LLVMGetNextInstruction(call);
}

// The entry block is about to be split, and only there does a variable have a fixed place.
static Value place_after_variables(Value function) {
  Block entry = LLVMGetEntryBasicBlock(function);
  Value first = NULL;
  FOR_EACH_OF (instruction, ir_instructions(entry)) {
    bool is_fixed = LLVMIsAConstantInt(ir_operand_if(instruction, LLVMAlloca, 0));
    if (is_fixed && first)
      shim_move_before(instruction, first);
    else if (!is_fixed && !first)
      first = instruction;
  }
  return first;
}

static void follow_all_paths(Walk *walk, Value *calls, Value entry) {
  Value *starts = NULL;
  FOR_EACH (call, calls)
    arrput(starts, place_after(call));
  arrput(starts, entry);
  walk->analyses = shim_analyse(ir_function_of(entry));
  FOR_EACH (call, calls)
    note_loops_around(walk, call);
  FOR_EACH (start, starts)
    follow_paths(walk, start);
  shim_forget(walk->analyses);
}

// ---- The runtime's calls ----

static Value build_field(size_t offset) {
  static const char name[] = "accord_deferral";
  Value state = LLVMGetNamedGlobal(ir_module, name);
  if (!state) {
    state = LLVMAddGlobal(ir_module, LLVMArrayType2(ir_i8, sizeof(AccordDeferral)), name);
    LLVMSetThreadLocalMode(state, LLVMInitialExecTLSModel);
  }
  Value address = ir_intrinsic("llvm.threadlocal.address", ir_pointer, IR_LIST(state));
  return ir_offset(address, ir_int64((int64_t)offset));
}

static void skip_unless_allowed(Value call) {
  ir_before(call);
  Value is_allowed = ir_load(ir_i8, build_field(offsetof(AccordDeferral, is_allowed)));
  ir_begin_if(LLVMBuildIsNotNull(ir_builder, is_allowed, ""));
  shim_move_before(call, ir_terminator(LLVMGetInsertBlock(ir_builder)));
}

static Value build_pass(Value function) {
  return ir_call("accord_pass_waits", ir_void, function);
}

// A function with an alignment or a prefix of its own gets no mark, and is then no more than a
// caller.
static void mark_vigilant(Value function) {
  if (LLVMHasPrefixData(function) || LLVMGetAlignment(function) > ACCORD_MARK_BYTES)
    return;
  LLVMSetPrefixData(function, LLVMConstStringInContext2(ir_context, ACCORD_VIGILANT_MARK,
                                                        ACCORD_MARK_BYTES, true));
  LLVMSetAlignment(function, ACCORD_MARK_ALIGNMENT);
}

// Gives the function itself if it is the heir, and otherwise null.
static Value build_inheritance(Value function) {
  ir_before(place_after_variables(function));
  Value heir = build_field(offsetof(AccordDeferral, heir));
  Value is_heir = ir_compare(LLVMIntEQ, ir_load(ir_pointer, heir), function);
  ir_store(ir_null(), heir);
  return ir_select(is_heir, function, ir_null());
}

static Value build_end(const Walk *walk, Value instruction, Value inheritance) {
  ir_before(instruction);
  if (ir_is(instruction, LLVMRet))
    return build_pass(inheritance);
  if (waits_may_enter(walk->launchers, instruction))
    return build_pass(LLVMGetCalledValue(instruction));
  return ir_call_with("accord_resume_waits", ir_void, NULL, 0);
}

// A loop that seldom launches must not keep work held back while it computes.
static Value build_round(Value terminator) {
  ir_before(terminator);
  return ir_call("accord_await_access", ir_void, ir_null(), ir_int64(0));
}

static void prepare_call(Value call, Value **optional_calls) {
  ir_before(call);
  if (waits_is_launch(call)) {
    ir_call_with("accord_defer_waits", ir_void, NULL, 0);
    return;
  }
  arrput(*optional_calls, build_pass(LLVMGetCalledValue(call)));
  ir_store(LLVMGetCalledValue(call), build_field(offsetof(AccordDeferral, heir)));
}

static void defer_in(Value function, Set *launchers) {
  Walk walk = {launchers};
  Value *calls = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (starts_path(&walk, instruction))
      arrput(calls, instruction);
  follow_all_paths(&walk, calls, place_after_variables(function));
  if (!walk.gains)
    return;
  Value *optional_calls = waits_ask_before_accesses(function, walk.passed);
  FOR_EACH (call, calls)
    prepare_call(call, &optional_calls);
  FOR_EACH (terminator, walk.rounds)
    arrput(optional_calls, build_round(terminator));
  Value inheritance = build_inheritance(function);
  FOR_EACH (end, walk.ends)
    arrput(optional_calls, build_end(&walk, end, inheritance));
  FOR_EACH (call, optional_calls)
    skip_unless_allowed(call);
  mark_vigilant(function);
}

void waits_defer(Value *kernels) {
  Set *launchers = waits_find_launchers(kernels);
  FOR_EACH_OF (function, ir_functions())
    if (set_has(launchers, function))
      defer_in(function, launchers);
}
