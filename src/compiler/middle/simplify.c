// Brings device code into the form that the analyses read: one function, in SSA form.
#include "middle/simplify.h"

#include "middle/call_tree.h"
#include "middle/callees.h"
#include "middle/info.h"
#include "middle/intrinsics.h"
#include "middle/overlay.h"
#include "middle/routines.h"

#include <assert.h>
#include <sys/param.h>

// In instructions before optimisation.
enum {
  LARGEST_CALLEE = 4000,
  LARGEST_REGION = 100000,
  // Of routines with loops, below one that is inlined. Every routine of a chain is compiled, so its
  // limit is paid once for each.
  MOST_BELOW_IN_REGION = 8000,
  MOST_BELOW_IN_ROUTINE = 500,
  MOST_COPIES = 3,
};

void simplify_remove_exceptions(Value function) {
  FOR_EACH_OF (block, ir_blocks(function))
    if (ir_is(ir_terminator(block), LLVMInvoke))
      shim_invoke_to_call(ir_terminator(block));
  shim_remove_unreachable(function);
  LLVMSetPersonalityFn(function, NULL);
}

typedef struct Inliner {
  bool is_sparing;
  bool has_overlays; // only an inlined routine can tell the private part of an object from the rest
  int64_t size;      // of what has been inlined
} Inliner;

// A routine with loops is inlined whatever its own size, unless too much would come with it. A
// construct takes its whole tree of calls if that is not many times the code as it was written.
static bool brings_little(const Inliner *inliner, CallTree tree) {
  if (inliner->is_sparing)
    return tree.expanded <= MOST_BELOW_IN_ROUTINE;
  return tree.expanded <= MAX(MOST_BELOW_IN_REGION, MOST_COPIES * tree.written);
}

static bool forbids_inlining(Value call) {
  return ir_has_attribute(ir_callee(call), LLVMAttributeFunctionIndex, "noinline") ||
         LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex,
                                      ir_attribute_kind("noinline"));
}

static bool is_worth_inlining(const Inliner *inliner, Value call, CallTree tree) {
  bool has_room = inliner->size < LARGEST_REGION;
  if (inliner->has_overlays && has_room)
    return true;
  if (tree.has_loops)
    return brings_little(inliner, tree);
  return has_room && tree.size < LARGEST_CALLEE && !forbids_inlining(call);
}

static bool should_inline(Inliner *inliner, Value call) {
  Value function = ir_callee(call);
  if (!function || LLVMIsDeclaration(function) || LLVMGetLinkage(function) == LLVMWeakAnyLinkage ||
      routine_bound(function) != function)
    return false;
  CallTree tree = call_tree_of(function);
  if (tree.is_recursive || !is_worth_inlining(inliner, call, tree))
    return false;
  inliner->size += tree.size;
  return true;
}

static void note_implicit_routine(Value call, const char *info_name, Set **noted) {
  Value callee = ir_callee(call);
  if (!unit_options->info || routine_of(callee) || !set_add(noted, callee))
    return;
  if (!accord_is_system_header(location_of_function(callee).file))
    info_add(info_name, location_of(call), "Generating implicit acc routine seq for %s",
             function_name(callee));
}

// A call through a prototype of another type is left to run as it is.
static bool try_inlining(Value call) {
  if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(ir_callee(call)))
    return false;
  shim_set_callee(call, ir_callee(call)); // in place of an alias
  return shim_inline(call);
}

// No function that can call itself is inlined, so each round replaces calls by calls of functions
// that lie lower in the call graph, and the rounds end.
static void inline_calls(Inliner inliner, Value function, const char *info_name) {
  Set *refused = NULL, *noted = NULL;
  for (bool changed = true; changed;) {
    changed = false;
    inliner.has_overlays = intrinsics_in(function, INTRINSIC_OVERLAY);
    FOR_EACH_OF (call, ir_all_instructions(function)) {
      if (set_has(refused, ir_callee(call)) || !should_inline(&inliner, call))
        continue;
      note_implicit_routine(call, info_name, &noted);
      if (try_inlining(call))
        changed = true;
      else
        set_add(&refused, ir_callee(call));
    }
    simplify_remove_exceptions(function);
  }
}

void simplify_inline(Value function, const char *info_name) {
  inline_calls((Inliner){0}, function, info_name);
}

void simplify_inline_sparingly(Value routine, const char *info_name) {
  inline_calls((Inliner){.is_sparing = true}, routine, info_name);
}

// Setting errno is no reason to keep a loop sequential.
static void purify_maths(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function)) {
    if (!call_has(call, CALLEE_PURE) || !LLVMIsDeclaration(ir_callee(call)))
      continue;
    ir_make_pure(call);
    ir_add_attribute(call, LLVMAttributeFunctionIndex, "nounwind");
  }
}

static bool tests_for_presence(Value test) {
  return ir_is(test, LLVMICmp) && LLVMIsNull(LLVMGetOperand(test, 1)) &&
         LLVMGetICmpPredicate(test) == LLVMIntNE;
}

// For `is_present ? &local : null`.
static void bypass_choice(Value choice, Value user) {
  if (ir_address_of(user) == choice || ir_is(user, LLVMGetElementPtr) || LLVMIsAMemIntrinsic(user))
    ir_replace_operand(user, choice, LLVMGetOperand(choice, 1));
  if (ir_is(user, LLVMPtrToInt))
    FOR_EACH_OF (test, ir_users(user))
      if (tests_for_presence(test))
        ir_replace(test, LLVMGetOperand(choice, 0));
  if (tests_for_presence(user))
    ir_replace(user, LLVMGetOperand(choice, 0));
  else
    ir_erase_if_dead(user);
}

// An optional argument that is accessed is present.
static void assume_present(Value function) {
  FOR_EACH_OF (choice, ir_all_instructions(function))
    if (LLVMIsAAllocaInst(ir_operand_if(choice, LLVMSelect, 1)) &&
        LLVMIsNull(LLVMGetOperand(choice, 2)))
      FOR_EACH_OF (user, ir_users(choice))
        bypass_choice(choice, user);
}

// Flang brackets each call that returns a complex number with these.
void simplify_remove_idle_stack_saves(Value function) {
  Value *saves = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 0)))
      return;
    if (ir_calls_intrinsic(instruction, "llvm.stacksave") ||
        ir_calls_intrinsic(instruction, "llvm.stackrestore"))
      arrput(saves, instruction);
  }
  Value first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
  FOR_EACH_OF (memory, ir_all_instructions(function))
    if (LLVMIsAAllocaInst(memory) && memory != first)
      shim_move_before(memory, first);
  FOR_EACH (save, saves)
    ir_erase(save);
}

void simplify_tidy(Value function) {
  assert(!intrinsics_in(function, INTRINSIC_OVERLAY));
  ir_fold_extractions(function);
  ir_run_passes(function, "sroa,early-cse<memssa>,instsimplify,adce,simplifycfg,loop-simplify");
}

void simplify_to_values(Value function) {
  purify_maths(function);
  assume_present(function);
  ir_run_passes(function, "lower-expect,sroa,early-cse,instsimplify,simplifycfg");
  assume_present(function);
  simplify_remove_idle_stack_saves(function);
  overlays_resolve(function);
  ir_run_passes(function, "sroa,early-cse<memssa>,instsimplify,simplifycfg");
  simplify_tidy(function);
}
