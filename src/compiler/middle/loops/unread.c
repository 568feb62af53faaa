// Removes local variables that are only written.
//
// Flang copies a member's descriptor at each use. SROA makes values of the fields that are read,
// and leaves a copy of the rest, which would make a loop seem to have private memory and a call.
#include "middle/loops/unread.h"

static bool only_fills(Value user, Value variable) {
  return ir_is_annotation(user) ||
         (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 1) != variable &&
          LLVMGetOperand(user, 3) == ir_bool(false));
}

static bool is_unread(Value variable) {
  FOR_EACH_OF (user, ir_users(variable))
    if (!only_fills(user, variable))
      return false;
  return true;
}

void unread_variables_remove(Value function) {
  FOR_EACH_OF (variable, ir_all_instructions(function)) {
    if (!LLVMIsAAllocaInst(variable) || !is_unread(variable))
      continue;
    FOR_EACH_OF (user, ir_users(variable))
      ir_erase(user);
    ir_erase(variable);
  }
}
