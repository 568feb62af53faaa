// Follows an address through arithmetic, pointer variables and calls. A use that is not known to
// be harmless counts as an escape.
#include "middle/effects.h"

#include "middle/constructs/construct.h"
#include "middle/intrinsics.h"
#include "middle/markers.h"
#include "middle/routines.h"

#include <string.h>

typedef struct Walk {
  Effects effects;
  Value *pending;
  Set *seen;
} Walk;

static void follow(Walk *walk, Value address) {
  if (set_add(&walk->seen, address))
    arrput(walk->pending, address);
}

// A local that is only loaded and stored hands what is stored in it to its loads alone.
static void follow_through(Walk *walk, Value memory) {
  walk->effects.escapes |= !LLVMIsAAllocaInst(memory);
  FOR_EACH_OF (user, LLVMIsAAllocaInst(memory) ? ir_users(memory) : NULL)
    if (ir_is(user, LLVMLoad) && ir_is_pointer(user))
      follow(walk, user);
    else if (!ir_is_annotation(user))
      walk->effects.escapes |= !ir_is(user, LLVMStore) || LLVMGetOperand(user, 0) == memory;
}

static void follow_argument(Walk *walk, Value call, unsigned index) {
  Value callee = ir_callee(call) ? routine_bound(ir_callee(call)) : NULL;
  if (LLVMIsAMemIntrinsic(call)) {
    walk->effects.writes |= index == 0;
  } else if (intrinsic_of(call) != INTRINSIC_NONE) {
    walk->effects.writes = true;
  } else if (marker_name(call)) {
    walk->effects.is_atomic |= strcmp(marker_name(call), "atomic") == 0;
  } else if (callee && !LLVMIsDeclaration(callee) && index < LLVMCountParams(callee) &&
             LLVMGetLinkage(callee) != LLVMWeakAnyLinkage) {
    follow(walk, LLVMGetParam(callee, index));
  } else {
    walk->effects.is_passed = true;
  }
}

static bool is_only_compared(Value number) {
  FOR_EACH_OF (user, ir_users(number))
    if (!ir_is(user, LLVMICmp))
      return false;
  return true;
}

static void note_use(Walk *walk, Value address, Value user) {
  Effects *effects = &walk->effects;
  bool is_update = ir_is(user, LLVMAtomicRMW) || ir_is(user, LLVMAtomicCmpXchg);
  if (ir_is(user, LLVMGetElementPtr) || ir_is(user, LLVMPHI) || ir_is(user, LLVMSelect) ||
      ir_is(user, LLVMFreeze) || (LLVMIsAConstantExpr(user) && ir_is_pointer(user))) {
    follow(walk, user);
  } else if (ir_is(user, LLVMStore) && LLVMGetOperand(user, 0) == address) {
    follow_through(walk, ir_address_of(user));
  } else if (ir_address_of(user) == address) {
    effects->writes |= !ir_is(user, LLVMLoad);
    effects->is_atomic |= is_update || LLVMGetOrdering(user) != LLVMAtomicOrderingNotAtomic;
  } else if (ir_is(user, LLVMCall) || ir_is(user, LLVMInvoke)) {
    for (unsigned i = 0; !ir_is_annotation(user) && i < LLVMGetNumArgOperands(user); i++)
      if (LLVMGetOperand(user, i) == address)
        follow_argument(walk, user, i);
  } else if (!ir_is(user, LLVMICmp)) {
    effects->escapes |= !ir_is(user, LLVMPtrToInt) || !is_only_compared(user);
  }
}

Effects effects_of(Value address, Value *users) {
  Walk walk = {0};
  FOR_EACH (user, users)
    note_use(&walk, address, user);
  FOR_EACH (next, walk.pending)
    FOR_EACH_OF (user, ir_users(next))
      note_use(&walk, next, user);
  arrfree(walk.pending);
  hmfree(walk.seen);
  return walk.effects;
}
