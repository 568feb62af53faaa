// Guesses which calls lead to constructs.
//
// Only cost rests on the guesses. Whether a callee may be entered with a wait outstanding is
// settled when the program runs, and a call that is passed over here gets the wait first.
#include "back/waits.h"

#include "back/calls.h"
#include "middle/callees.h"
#include "middle/flang.h"

bool waits_is_launch(Value instruction) {
  return ir_is(instruction, LLVMCall) && call_has(instruction, CALLEE_LAUNCHES);
}

// LLVM gives the first to the functions of C's library that it knows. A construct frees, returns,
// and is not rare.
static bool is_ruled_out_by_attribute(Value function) {
  static const char *const attributes[] = {"nofree", "noreturn", "returns_twice", "cold"};
  for (size_t i = 0; i < COUNT_OF(attributes); i++)
    if (ir_has_attribute(function, LLVMAttributeFunctionIndex, attributes[i]))
      return true;
  return false;
}

static bool belongs_to_a_library(Value function) {
  return callee_is_primitive(function) || *callee_of(function)->name ||
         callee_has(function, CALLEE_OPENMP) || flang_runtime_name(function) ||
         is_ruled_out_by_attribute(function);
}

// Such a call reads memory by itself.
static bool copies_an_argument(Value call) {
  for (unsigned i = 1; i <= LLVMGetNumArgOperands(call); i++)
    if (LLVMGetCallSiteEnumAttribute(call, i, ir_attribute_kind("byval")))
      return true;
  return false;
}

bool waits_must_be_a_jump(Value call) {
  return ir_is(call, LLVMCall) && LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail;
}

// An ifunc's address is a stub's, which has no mark. To take it can crash LLVM's link-time pass.
static bool has_no_useful_address(Value called) {
  return LLVMIsAInlineAsm(called) || LLVMIsAGlobalIFunc(called);
}

bool waits_may_enter(Set *launchers, Value instruction) {
  if (!ir_is(instruction, LLVMCall) && !ir_is(instruction, LLVMInvoke))
    return false;
  if (has_no_useful_address(LLVMGetCalledValue(instruction)) || !shim_has_effects(instruction) ||
      copies_an_argument(instruction) || waits_must_be_a_jump(instruction))
    return false;
  Value callee = ir_callee(instruction);
  if (callee && !LLVMIsDeclaration(callee))
    return set_has(launchers, callee);
  return !callee || !belongs_to_a_library(callee);
}

// What gives more than a status has most likely waited for it, or else is a small function that a
// loop of the host's calls.
bool waits_may_return_from(Set *launchers, Value instruction) {
  return (LLVMTypeOf(instruction) == ir_void || LLVMTypeOf(instruction) == ir_i32) &&
         waits_may_enter(launchers, instruction);
}

// Device code calls no construct, and the loader calls a resolver before threads have variables.
static Set *find_exempt(Value *kernels) {
  Value *roots = NULL;
  Set *exempt = NULL;
  FOR_EACH (kernel, kernels)
    arrput(roots, kernel);
  for (Value next = LLVMGetFirstGlobalIFunc(ir_module); next; next = LLVMGetNextGlobalIFunc(next))
    if (LLVMIsAFunction(LLVMGetGlobalIFuncResolver(next)))
      arrput(roots, LLVMGetGlobalIFuncResolver(next));
  FOR_EACH_OF (function, calls_reach(roots))
    set_add(&exempt, function);
  return exempt;
}

static bool may_launch(Set *launchers, Value function, bool is_exempt) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (waits_is_launch(instruction) ||
        (!is_exempt && waits_may_return_from(launchers, instruction)))
      return true;
  return false;
}

Set *waits_find_launchers(Value *kernels) {
  Set *exempt = find_exempt(kernels), *launchers = NULL;
  Value *found = NULL;
  FOR_EACH_OF (function, ir_functions())
    if (may_launch(launchers, function, set_has(exempt, function))) {
      set_add(&launchers, function);
      arrput(found, function);
    }
  FOR_EACH (function, found)
    FOR_EACH_OF (call, ir_users(function))
      if (ir_callee(call) == function && waits_may_return_from(launchers, call) &&
          !set_has(exempt, ir_function_of(call)) && set_add(&launchers, ir_function_of(call)))
        arrput(found, ir_function_of(call));
  return launchers;
}
