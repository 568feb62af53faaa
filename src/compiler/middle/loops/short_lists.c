// Keeps short lists in registers: the result of `maxloc` and its kin, and constructors such as the
// shape in `reshape(a, [m, n])`.
//
// In memory each would cost a `kernels` construct a temporary, and a launch to fill that.
#include "middle/loops/statements.h"

#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/loops/copies.h"

enum { LARGEST_LIST = ACCORD_MAX_RANK * sizeof(int64_t) }; // in bytes

static bool is_filled_one_by_one(Value temporary) {
  Value *accesses = temporary_accesses(temporary);
  int64_t offset;
  FOR_EACH (access, accesses)
    if (ir_is(access, LLVMStore) && ir_split_offset(ir_address_of(access), &offset) != temporary)
      return false;
  return accesses;
}

bool short_lists_move_to_stack(const Forest *forest) {
  bool changed = false;
  FOR_EACH_OF (temporary, temporaries_in(forest->function)) {
    int64_t bytes;
    if (!ir_constant_of(LLVMGetOperand(temporary, 0), &bytes) || bytes > LARGEST_LIST ||
        !is_filled_one_by_one(temporary))
      continue;
    FOR_EACH_OF (release, ir_users(temporary))
      if (call_has(release, CALLEE_FREES))
        ir_erase(release);
    ir_before(temporary);
    Value memory = ir_alloca(LLVMArrayType2(ir_i8, bytes));
    ir_tag(memory, TAG_TEMPORARY, NULL);
    ir_replace(temporary, memory);
    changed = true;
  }
  return changed;
}

static bool is_over_list(const Loop *loop) {
  int64_t trips;
  if (loop->children || !loop_can_be_pinned(loop) || !ir_constant_of(loop->trips, &trips) ||
      trips > ACCORD_MAX_RANK)
    return false;
  FOR_EACH_OF (access, memory_accesses(loop->blocks)) {
    Value base = access.address ? memory_base(access.address) : NULL;
    if (base && LLVMIsAAllocaInst(base) && ir_has_tag(base, TAG_TEMPORARY))
      return true;
  }
  return false;
}

static void unroll(const Loop *loop) {
  Value position = ir_terminator(shim_split_edge(loop->preheader, loop->header));
  for (int64_t i = 0; i < LLVMConstIntGetSExtValue(loop->trips); i++) {
    Pin *pins = NULL;
    arrput(pins, ((Pin){loop, ir_int64(i)}));
    loop_copy(loop, pins, position);
  }
  loop_skip(loop);
}

bool short_lists_unroll(const Forest *forest) {
  const Loop **chosen = NULL;
  FOR_EACH (loop, forest->loops)
    if (is_over_list(loop))
      arrput(chosen, loop);
  FOR_EACH (loop, chosen)
    unroll(loop);
  return chosen;
}
