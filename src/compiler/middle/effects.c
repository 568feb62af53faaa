// Follows an address through arithmetic, pointer variables and calls.
//
// The walk visits each value that may hold an address within the object. Every use of such a value
// either gives another that is visited, or is an access, a comparison or an annotation, or sets
// `escapes` or `is_passed`. So if neither is set, the accesses seen are all that can come of the
// given users. A callee's parameter is followed for all its callers at once, which can only add
// effects, and no value is visited twice, which ends the walk in recursive code too.
//
// Three things are not seen: what a callee does to a global by its own name, what a directive that
// is still a marker will do to its operands, and another file's definition of an inline function,
// which the language requires to be the same.
#include "middle/effects.h"

#include "middle/intrinsics.h"
#include "middle/markers.h"
#include "middle/routines.h"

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
  if (!LLVMIsAAllocaInst(memory)) {
    walk->effects.escapes = true;
    return;
  }
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_is(user, LLVMLoad) && ir_is_pointer(user))
      follow(walk, user);
    else if (!ir_is_annotation(user))
      walk->effects.escapes |= !ir_is(user, LLVMStore) || LLVMGetOperand(user, 0) == memory;
}

// The parameter that gets an argument in device code; null if the callee cannot be read.
static Value parameter_for(Value call, unsigned index) {
  if (!ir_callee(call))
    return NULL;
  Value callee = routine_bound(ir_callee(call));
  if (LLVMIsDeclaration(callee) || index >= LLVMCountParams(callee) ||
      LLVMGetLinkage(callee) == LLVMWeakAnyLinkage)
    return NULL;
  return LLVMGetParam(callee, index);
}

static void follow_argument(Walk *walk, Value call, unsigned index) {
  Value parameter = parameter_for(call, index);
  if (LLVMIsAMemIntrinsic(call))
    walk->effects.writes |= index == 0;
  else if (intrinsic_of(call) != INTRINSIC_NONE)
    walk->effects.writes = true;
  else if (marker_name(call))
    walk->effects.is_atomic |= text_equals(marker_name(call), "atomic");
  else if (parameter)
    follow(walk, parameter);
  else
    walk->effects.is_passed = true;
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
  if (ir_derives_address(user) || (LLVMIsAConstantExpr(user) && ir_is_pointer(user))) {
    follow(walk, user);
  } else if (ir_operand_if(user, LLVMStore, 0) == address) {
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
