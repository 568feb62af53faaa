// Lets synchronous constructs skip their wait where the host cannot tell.
//
// From each launch, every path is followed for as long as its instructions are proved to say
// nothing of the kernel, and the wait is made up for before the first that is not. These pass:
//
// - Arithmetic and branches.
// - Launches, and the runtime's calls that middle/callees.c knows to be quiet.
// - Plain accesses to constants, and to local variables whose address only those calls get.
// - Any other plain access, behind a call that asks the driver whether a kernel can reach that
//   memory. This covers pinned, registered and managed memory, wherever its address came from.
//
// Any other call might read a clock or start a stream, and an atomic or volatile access might tell
// another thread.
//
// Every launch in the function defers, and every path from one is followed until it meets another
// launch or gets its wait. A return does not pass, so no caller finds a wait outstanding. A path
// that comes from elsewhere may meet these calls too, and they then have nothing to wait for. The
// search ends because each block is entered once. If no path leads to a launch, nothing is gained,
// and the function stays as it is.
#include "back/waits.h"

#include "middle/callees.h"

#include <assert.h>
#include <sys/param.h>

enum { MOST_MERGED_BYTES = 128 };

typedef struct Walk {
  ShimAnalyses *analyses;
  Set *launching_loops; // by header
  Set *seen_blocks;
  Value *passed, *ends;
  bool finds_launch;
} Walk;

// The latest question about one base address. It holds until the next call or block.
typedef struct Question {
  Value base, call;
  int64_t first, end;
} Question;

static bool is_quiet(Value instruction) {
  return call_has(instruction, CALLEE_QUIET);
}

// With several subscripts a section's origin may be a table of pointers, which the runtime reads.
static Touched touched_by(Value call) {
  enum { SECTION_ORIGIN = 3, SECTION_RANK = 5 };
  int64_t rank = 0;
  if (ir_calls(call, "accord_add_section") &&
      (!ir_constant_of(LLVMGetOperand(call, SECTION_RANK), &rank) || rank > 1))
    return (Touched){.arguments = 1U << SECTION_ORIGIN};
  return callee_of(ir_callee(call))->touched;
}

// Of a kernel, or of a routine of the Fortran cublas module.
static bool is_launch(Value instruction) {
  return ir_is(instruction, LLVMCall) && call_has(instruction, CALLEE_LAUNCHES);
}

static bool is_access(Value instruction) {
  return ir_is(instruction, LLVMLoad) || ir_is(instruction, LLVMStore);
}

static bool passes(Value instruction) {
  enum { IS_VOLATILE = 3 };
  if (LLVMIsAMemIntrinsic(instruction))
    return !ir_constant_operand(instruction, IS_VOLATILE);
  if (is_quiet(instruction) || is_launch(instruction) || ir_is_annotation(instruction))
    return true;
  if (is_access(instruction))
    return !LLVMIsAtomic(instruction) && !LLVMGetVolatile(instruction);
  if (LLVMIsATerminatorInst(instruction))
    return ir_is(instruction, LLVMBr) || ir_is(instruction, LLVMSwitch);
  return !shim_has_effects(instruction) && !shim_reads_memory(instruction);
}

// ---- Paths ----

// A question for each access would slow the host's own loops, so they wait before they begin.
static bool enters_host_loop(const Walk *walk, Value terminator) {
  FOR_EACH_OF (block, ir_successors(ir_block_of(terminator)))
    if (shim_loop_header(walk->analyses, block) == block && !set_has(walk->launching_loops, block))
      return true;
  return false;
}

// Returns the terminator, if the path gets past it.
static Value follow_block(Walk *walk, Value next) {
  for (; !is_launch(next); next = LLVMGetNextInstruction(next)) {
    bool is_last = LLVMIsATerminatorInst(next);
    if (!passes(next) || (is_last && enters_host_loop(walk, next))) {
      arrput(walk->ends, next);
      return NULL;
    }
    arrput(walk->passed, next);
    if (is_last)
      return next;
  }
  walk->finds_launch = true;
  return NULL;
}

static void follow_paths(Walk *walk, Value launch) {
  Value *pending = NULL;
  arrput(pending, LLVMGetNextInstruction(launch));
  FOR_EACH (first, pending) {
    Value terminator = follow_block(walk, first);
    if (!terminator)
      continue;
    FOR_EACH_OF (block, ir_successors(ir_block_of(terminator)))
      if (set_add(&walk->seen_blocks, block))
        arrput(pending, LLVMGetFirstInstruction(block));
  }
  arrfree(pending);
}

static void note_loops_around(Walk *walk, Value launch) {
  for (Block header = shim_loop_header(walk->analyses, ir_block_of(launch)); header;
       header = shim_describe_loop(walk->analyses, header).parent_header)
    set_add(&walk->launching_loops, header);
}

// ---- Accesses ----

// Registering memory with the driver takes a call that gets its address.
static bool stays_local(Value address) {
  FOR_EACH_OF (user, ir_users(address)) {
    bool keeps_it = ir_is(user, LLVMLoad) || is_quiet(user) || ir_is_annotation(user) ||
                    (ir_is(user, LLVMStore) && LLVMGetOperand(user, 0) != address) ||
                    (ir_is(user, LLVMGetElementPtr) && stays_local(user));
    if (!keeps_it)
      return false;
  }
  return true;
}

static bool is_hosts_alone(Set *locals, Value address) {
  Value base = ir_base_of(address);
  return set_has(locals, base) || LLVMIsAConstantPointerNull(base) ||
         (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base));
}

static Value ask(Value address, Value bytes) {
  return ir_call("accord_await_access", ir_void, address, ir_resize(bytes, ir_i64));
}

// Neighbouring fields share one question, which reads nothing and so may come early.
static void ask_for_access(Question **questions, Value access) {
  int64_t first = 0;
  Value base = ir_split_offset(ir_address_of(access), &first);
  int64_t end = first + ir_size_of(ir_accessed_type(access));
  for (Question *known = *questions; known < *questions + arrlen(*questions); known++) {
    int64_t least = MIN(first, known->first), most = MAX(end, known->end);
    if (known->base != base || most - least > MOST_MERGED_BYTES)
      continue;
    assert(ir_block_of(known->call) == ir_block_of(access));
    ir_before(known->call);
    if (least < known->first)
      LLVMSetOperand(known->call, 0, ir_offset(base, ir_int64(least)));
    LLVMSetOperand(known->call, 1, ir_int64(most - least));
    *known = (Question){base, known->call, least, most};
    return;
  }
  ir_before(access);
  Value call = ask(ir_address_of(access), ir_int64(end - first));
  arrput(*questions, ((Question){base, call, first, end}));
}

// Where no argument has the size it is a descriptor, a pointer or a table, and its start speaks for
// it.
static void ask_for_call(Set *locals, Value call) {
  Touched touched = touched_by(call);
  Value bytes = touched.size ? LLVMGetOperand(call, touched.size) : ir_int64(1);
  ir_before(call);
  for (unsigned i = 0; touched.arguments >> i; i++)
    if (touched.arguments >> i & 1 && !is_hosts_alone(locals, LLVMGetOperand(call, i)))
      ask(LLVMGetOperand(call, i), bytes);
}

static void ask_before_accesses(Value function, Value *passed) {
  Set *locals = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (ir_is(instruction, LLVMAlloca) && stays_local(instruction))
      set_add(&locals, instruction);
  Question *questions = NULL;
  Value previous = NULL;
  FOR_EACH (instruction, passed) {
    if (is_quiet(instruction) || !previous || LLVMGetNextInstruction(previous) != instruction)
      arrfree(questions);
    previous = instruction;
    if (is_quiet(instruction))
      ask_for_call(locals, instruction);
    else if (is_access(instruction) && !is_hosts_alone(locals, ir_address_of(instruction)))
      ask_for_access(&questions, instruction);
  }
  arrfree(questions);
}

static void call_before(Value *instructions, const char *name) {
  Set *done = NULL;
  FOR_EACH (instruction, instructions)
    if (set_add(&done, instruction)) {
      ir_before(instruction);
      ir_call_with(name, ir_void, NULL, 0);
    }
}

void waits_defer(Value function) {
  Value *launches = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (is_launch(instruction))
      arrput(launches, instruction);
  if (!launches)
    return;
  Walk walk = {.analyses = shim_analyse(function)};
  FOR_EACH (launch, launches)
    note_loops_around(&walk, launch);
  FOR_EACH (launch, launches)
    follow_paths(&walk, launch);
  shim_forget(walk.analyses);
  if (!walk.finds_launch)
    return;
  ask_before_accesses(function, walk.passed);
  call_before(launches, "accord_defer_waits");
  call_before(walk.ends, "accord_resume_waits");
}
