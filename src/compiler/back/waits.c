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
// either, so a wait leaves a function only by a return. A function that is not vigilant is never
// called with a wait outstanding, and makes no callee the heir, so it never sees one.
//
// A path that comes from elsewhere may meet the runtime's calls too, and so may any thread. They
// then have nothing to wait for, and cost the test of a flag. The search ends because each block is
// entered once.
#include "back/waits.h"

#include "back/gpu/stack.h"
#include "middle/callees.h"

// A path with more accesses than this, to other than local variables, is the host's own work. A
// question for each would slow it, and the compiler too.
enum { MOST_ACCESSES_ON_PATH = 1024 };

typedef struct Trail {
  Value next;
  int accesses; // on the way there
} Trail;

typedef struct Walk {
  Set *launchers;
  ShimAnalyses *analyses;
  Set *launching_loops; // by header
  Set *seen_blocks;
  Value *passed, *ends;
  Value *passed_calls; // that may be vigilant, and are worth asking only since a path leads there
  Value *rounds;       // the branches among those passed that lead to a loop's header
  bool gains; // by some path on which a wait can get further than to a call that makes it up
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
  if (ir_address_of(instruction))
    return ir_is_plain_access(instruction);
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

static bool is_too_long_with(Trail *trail, Value instruction) {
  Value address = ir_address_of(instruction);
  return address && !LLVMIsAAllocaInst(ir_base_of(address)) &&
         ++trail->accesses > MOST_ACCESSES_ON_PATH;
}

// Returns the terminator, if the path gets past it.
static Value follow_block(Walk *walk, Trail *trail) {
  for (Value next = trail->next; !starts_path(walk, next); next = LLVMGetNextInstruction(next)) {
    bool is_last = LLVMIsATerminatorInst(next);
    if (!is_last && waits_may_enter(walk->launchers, next)) {
      arrput(walk->passed_calls, next);
    } else if (passes(next) && !is_too_long_with(trail, next) &&
               !(is_last && enters_host_loop(walk, next))) {
      arrput(walk->passed, next);
    } else {
      arrput(walk->ends, next);
      walk->gains |= ir_is(next, LLVMRet) != NULL;
      return NULL;
    }
    if (is_last)
      return next;
  }
  walk->gains = true;
  return NULL;
}

static void follow_paths(Walk *walk, Value start) {
  Trail *pending = NULL;
  arrput(pending, (Trail){start});
  FOR_EACH (trail, pending) {
    Value terminator = follow_block(walk, &trail);
    if (!terminator)
      continue;
    if (starts_round(walk, terminator))
      arrput(walk->rounds, terminator);
    FOR_EACH_OF (block, ir_successors(ir_block_of(terminator)))
      if (set_add(&walk->seen_blocks, block))
        arrput(pending, ((Trail){LLVMGetFirstInstruction(block), trail.accesses}));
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

static Value build_end(Value instruction, Value inheritance) {
  ir_before(instruction);
  if (ir_is(instruction, LLVMRet))
    return ir_call("accord_pass_waits", ir_void, inheritance);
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
  arrput(*optional_calls, ir_call("accord_pass_waits", ir_void, LLVMGetCalledValue(call)));
  waits_name_heir(LLVMGetCalledValue(call));
}

static void defer_in(Value function, Set *launchers) {
  Walk walk = {launchers};
  Value *calls = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (starts_path(&walk, instruction))
      arrput(calls, instruction);
  follow_all_paths(&walk, calls, stack_gather_frame(function));
  if (!walk.gains)
    return;
  Value *optional_calls = waits_ask_before_accesses(function, walk.passed);
  FOR_EACH (call, calls)
    prepare_call(call, &optional_calls);
  FOR_EACH (call, walk.passed_calls)
    prepare_call(call, &optional_calls);
  FOR_EACH (terminator, walk.rounds)
    arrput(optional_calls, build_round(terminator));
  Inheritance inheritance = waits_build_entry(function);
  FOR_EACH (end, walk.ends)
    arrput(optional_calls, build_end(end, inheritance.self));
  waits_build_exits(function, inheritance);
  // To split a block moves the rest of it, which is short if the last go first.
  while (arrlen(optional_calls))
    waits_skip_unless_allowed(arrpop(optional_calls));
}

void waits_defer(Value *kernels) {
  Set *launchers = waits_find_launchers(kernels);
  FOR_EACH_OF (function, ir_functions())
    if (set_has(launchers, function))
      defer_in(function, launchers);
}
