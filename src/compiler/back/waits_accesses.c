// Asks the runtime, while a wait may be outstanding, before the host touches memory.
//
// Constants need no question, nor do local variables whose address only the runtime's quiet calls
// get. Of any other memory the driver says whether a kernel can reach it. That covers pinned,
// registered and managed memory, wherever its address came from.
#include "back/waits.h"

#include "abi/machine.h"
#include "middle/callees.h"

#include <assert.h>
#include <sys/param.h>

// The runtime asks the driver about both ends and each page, so up to this a question costs the
// same.
enum { MOST_MERGED_BYTES = ACCORD_PAGE_BYTES };

// The latest question about one base address. It holds until the next call or block.
typedef struct Question {
  Value base, call;
  int64_t first, end;
} Question;

typedef struct Asker {
  Set *locals; // that are the host's alone
  Question *questions;
  Value *calls;
} Asker;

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

static Value ask(Asker *asker, Value address, Value bytes) {
  arrput(asker->calls, ir_call("accord_await_access", ir_void, address, ir_resize(bytes, ir_i64)));
  return arrlast(asker->calls);
}

// Neighbouring fields share one question, which reads nothing and so may come early.
static void ask_for_access(Asker *asker, Value access) {
  int64_t first = 0;
  Value base = ir_split_offset(ir_address_of(access), &first);
  int64_t end = first + ir_accessed_bytes(access);
  for (Question *known = asker->questions; known < asker->questions + arrlen(asker->questions);
       known++) {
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
  Value call = ask(asker, ir_address_of(access), ir_int64(end - first));
  arrput(asker->questions, ((Question){base, call, first, end}));
}

// Where no argument has the size it is a descriptor, a pointer or a table, and its start speaks for
// it.
static void ask_for_call(Asker *asker, Value call) {
  Touched touched = touched_by(call);
  Value bytes = touched.size ? LLVMGetOperand(call, touched.size) : ir_int64(1);
  ir_before(call);
  for (unsigned i = 0; touched.arguments >> i; i++)
    if (touched.arguments >> i & 1 && !is_hosts_alone(asker->locals, LLVMGetOperand(call, i)))
      ask(asker, LLVMGetOperand(call, i), bytes);
}

Value *waits_ask_before_accesses(Value function, Value *instructions) {
  Asker asker = {0};
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (ir_is(instruction, LLVMAlloca) && stays_local(instruction))
      set_add(&asker.locals, instruction);
  Value previous = NULL;
  FOR_EACH (instruction, instructions) {
    if (is_quiet(instruction) || !previous || LLVMGetNextInstruction(previous) != instruction)
      arrfree(asker.questions);
    previous = instruction;
    Value address = ir_address_of(instruction);
    if (is_quiet(instruction))
      ask_for_call(&asker, instruction);
    else if (address && !is_hosts_alone(asker.locals, address))
      ask_for_access(&asker, instruction);
  }
  arrfree(asker.questions);
  return asker.calls;
}
