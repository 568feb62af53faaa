// Follows an address through arithmetic, pointer variables and calls.
//
// The walk visits each value that may hold an address within the object. Every use of such a value
// either gives another that is visited, or is an access, a comparison or an annotation, or sets
// `escapes` or `is_passed`. So if neither is set, the accesses seen are all that can come of the
// given users. If neither `escapes` nor `is_kept` is, no pointer into the object comes of them. A
// callee's parameter is followed for all its callers at once, which can only add effects, and no
// value is visited twice, which ends the walk in recursive code too.
//
// Three things are not seen: what a callee does to a global by its own name, what a directive that
// is still a marker will do to its operands, and another file's definition of an inline function,
// which the language requires to be the same.
#include "middle/effects.h"

#include "middle/callees.h"
#include "middle/intrinsics.h"
#include "middle/markers.h"
#include "middle/memory.h"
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

// A function that copies a stated number of bytes may be qsort, which passes addresses among them
// to the user's code.
static bool row_only_accesses(const Callee *row, unsigned index) {
  for (const MemoryUse *use = row->uses; use < row->uses + MOST_MEMORY_USES; use++)
    if (use->kind != USE_NONE && use->argument == (int)index)
      return use->kind != USE_COPIES || use->size < 0;
  return false;
}

// As `noescape` makes clang say. LLVM encodes what may be captured, with 0 for nothing.
static bool captures_nothing(Value call, unsigned index) {
  LLVMAttributeRef stated =
      LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("captures"));
  return stated && !LLVMGetEnumAttributeValue(stated);
}

// For a callee that cannot be read. The runtime gives an address back only as its result.
static bool may_keep(Value call, unsigned index) {
  Value callee = ir_callee(call);
  if (captures_nothing(call, index))
    return false;
  if (!callee || !LLVMIsDeclaration(callee) || (ir_is_pointer(call) && !ir_is_unused(call)))
    return true;
  return !callee_has(callee, CALLEE_OWN) && !callee_has(callee, CALLEE_TAKES_DATA) &&
         !row_only_accesses(callee_of(callee), index);
}

static void follow_argument(Walk *walk, Value call, unsigned index) {
  Effects *effects = &walk->effects;
  Value parameter = parameter_for(call, index);
  if (LLVMIsAMemIntrinsic(call)) {
    effects->writes |= index == 0;
  } else if (intrinsic_of(call) != INTRINSIC_NONE) {
    effects->writes = true;
    effects->is_kept |= intrinsic_of(call) == INTRINSIC_RESULT && index == 1;
  } else if (marker_name(call)) {
    effects->is_atomic |= text_equals(marker_name(call), "atomic");
  } else if (parameter) {
    follow(walk, parameter);
    // The host runs the function that is named, and not the one that it is bound to.
    effects->is_kept |= LLVMGetParamParent(parameter) != ir_callee(call);
  } else {
    effects->is_passed = true;
    effects->is_kept |= may_keep(call, index);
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

static Effects finish(Walk *walk) {
  FOR_EACH (next, walk->pending)
    FOR_EACH_OF (user, ir_users(next))
      note_use(walk, next, user);
  arrfree(walk->pending);
  hmfree(walk->seen);
  return walk->effects;
}

Effects effects_of(Value address, Value *users) {
  Walk walk = {0};
  FOR_EACH (user, users)
    note_use(&walk, address, user);
  return finish(&walk);
}

Effects effects_of_call(Value call, Value base) {
  Walk walk = {0};
  FOR_EACH_OF (operand, ir_operands(call))
    if (ir_is_pointer(operand) && memory_may_point_into(operand, base))
      note_use(&walk, operand, call);
  return finish(&walk);
}
