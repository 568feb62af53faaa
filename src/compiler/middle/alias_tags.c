// Limits what flang tells LLVM about aliases to what is true.
//
// Flang's tags tell the variables of one call apart. Once a routine is inlined twice, or into a
// loop, LLVM would apply them between calls too, where one call's result is the next one's
// argument. So a routine either is never inlined and keeps its tags, or has them widened to the one
// difference that holds between calls: that of data and descriptors.
//
// Widening is always safe: it puts an ancestor in place of a type, and what is apart from the
// ancestor was apart from the type. Narrow tags stay in only three kinds of function, and in each
// all tagged accesses belong to one call: a host procedure that is marked `noinline`, a CUDA
// kernel, and a region with the kernels that are cut from it. What they inline is widened
// first, and so is the rest of a region before it goes back into its procedure.
#include "middle/alias_tags.h"

#include "middle/constructs/cuf.h"
#include "middle/device_routines.h"
#include "middle/flang.h"

#include <assert.h>

// From MUCH_WORK on, in instructions that run in one call, tags are worth more than inlining.
enum { MUCH_WORK = 1000, ASSUMED_TRIPS = 8 };

// A tag is {type, type, 0}. A type is {name, parent, 0}, and the root has only a name.
static Value type_of(Value instruction) {
  Value tag = ir_get_tag(instruction, "tbaa");
  return tag ? LLVMGetOperand(tag, 0) : NULL;
}

// The type of all data, if the instruction has one that is narrower.
static Value wider_type(Value instruction) {
  for (Value type = type_of(instruction); type && LLVMGetNumOperands(type) > 1;) {
    type = LLVMGetOperand(type, 1);
    if (flang_tag_is(type, FLANG_TAG_ANY_DATA))
      return type;
  }
  return NULL;
}

static void set_type(Value instruction, Metadata type) {
  Metadata parts[] = {type, type,
                      LLVMValueAsMetadata(LLVMConstNull(LLVMInt64TypeInContext(ir_context)))};
  ir_set_tag(instruction, "tbaa", LLVMMDNodeInContext2(ir_context, parts, COUNT_OF(parts)));
}

void alias_tags_widen_access(Value instruction) {
  Value type = wider_type(instruction);
  if (type)
    set_type(instruction, LLVMValueAsMetadata(type));
}

bool alias_tags_say_data(Value instruction) {
  return wider_type(instruction) ||
         (type_of(instruction) && flang_tag_is(type_of(instruction), FLANG_TAG_ANY_DATA));
}

bool alias_tags_say_no_target(Value instruction) {
  for (Value type = type_of(instruction); type && LLVMGetNumOperands(type) > 1;
       type = LLVMGetOperand(type, 1))
    if (flang_tag_is(type, FLANG_TAG_TARGETS))
      return false;
  return wider_type(instruction);
}

// The type of all accesses, in the tree of the function's first tag; or null.
static Value widest_type(Value function) {
  for (Block block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
    for (Value next = LLVMGetFirstInstruction(block); next; next = LLVMGetNextInstruction(next))
      for (Value type = type_of(next); type && LLVMGetNumOperands(type) > 1;
           type = LLVMGetOperand(type, 1))
        if (flang_tag_is(type, FLANG_TAG_ANY))
          return type;
  return NULL;
}

// Each procedure has a tree of its own, and this much is true in all of them.
static void call_it(Value access, FlangTag tag) {
  Value parent = widest_type(ir_function_of(access));
  if (parent)
    set_type(access, flang_tag_under(parent, tag));
}

void alias_tags_call_data(Value access) {
  call_it(access, FLANG_TAG_ANY_DATA);
}

void alias_tags_call_descriptor(Value access) {
  call_it(access, FLANG_TAG_DESCRIPTORS);
}

static void widen_accesses(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    alias_tags_widen_access(instruction);
}

void alias_tags_widen_function(Value function) {
  if (unit_is_fortran())
    widen_accesses(function);
}

// Flang tags the store that fills a `value` dummy as a temporary's and its uses as a dummy's, so
// the store would seem dead. LLVM tells places on the stack apart without tags.
static void widen_stack_temporaries(Value function) {
  FOR_EACH_OF (access, ir_all_instructions(function)) {
    Value type = type_of(access), address = ir_address_of(access);
    if (type && address && flang_tag_is(type, FLANG_TAG_TEMPORARIES) &&
        LLVMIsAAllocaInst(ir_base_of(address)))
      alias_tags_widen_access(access);
  }
}

// ---- Host code ----

typedef struct Survey {
  size_t work;
  bool has_tags, has_loops, calls_out;
} Survey;

static Survey survey(Value function) {
  Survey found = {0};
  ShimAnalyses *analyses = shim_analyse(function);
  FOR_EACH_OF (block, ir_blocks(function)) {
    size_t weight = 1;
    for (Block header = shim_loop_header(analyses, block); header && weight < MUCH_WORK;
         header = shim_describe_loop(analyses, header).parent_header)
      weight *= ASSUMED_TRIPS;
    found.has_loops |= weight > 1;
    FOR_EACH_OF (instruction, ir_instructions(block)) {
      found.work += weight;
      found.has_tags |= wider_type(instruction) != NULL;
      found.calls_out |= LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction);
    }
  }
  shim_forget(analyses);
  return found;
}

static bool must_be_inlined(Value function) {
  unsigned always = ir_attribute_kind("alwaysinline");
  FOR_EACH_OF (user, ir_users(function))
    if (LLVMIsACallInst(user) &&
        LLVMGetCallSiteEnumAttribute(user, LLVMAttributeFunctionIndex, always))
      return true;
  return ir_has_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
}

// Either answer is safe. A small loop that loses its tags is still vectorised, behind a test for
// overlap.
static bool gains_from_tags(Value function, Survey found) {
  return found.work >= MUCH_WORK || (found.has_loops && ir_is_unused(function));
}

// The attributes hold for the linker's optimiser too. Without the second, a call of itself could
// become a loop.
static void keep_calls_apart(Value function) {
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
  ir_set_text_attribute(function, "disable-tail-calls", "true");
}

// A dummy's address can outlive the call, through `loc` or an asynchronous copy, and any callee may
// be the `acc_wait` in which that copy lands. LLVM finds out again which addresses stay inside.
static void let_dummies_escape(Value function, Survey found) {
  for (unsigned i = 1; i <= LLVMCountParams(function); i++) {
    ir_remove_attribute(function, i, "captures");
    if (found.calls_out)
      ir_remove_attribute(function, i, "noalias");
  }
}

static void mend_host_function(Value function) {
  Survey found = survey(function);
  let_dummies_escape(function, found);
  if (found.has_tags && gains_from_tags(function, found) && !must_be_inlined(function))
    keep_calls_apart(function);
  else
    widen_accesses(function);
}

void alias_tags_widen_host(void) {
  FOR_EACH_OF (function, ir_functions()) {
    widen_stack_temporaries(function);
    mend_host_function(function);
  }
}

// ---- Device code, which inlines all that it can ----

void alias_tags_widen(Region **regions) {
  if (!unit_is_fortran())
    return;
  Set *on_device = NULL;
  FOR_EACH_OF (routine, device_routines(regions)) {
    widen_accesses(routine);
    set_add(&on_device, routine);
  }
  FOR_EACH (region, regions) {
    assert(region->stage == REGION_OUTLINED);
    set_add(&on_device, region->function);
  }
  FOR_EACH_OF (function, ir_functions()) {
    widen_stack_temporaries(function);
    if (!set_has(on_device, function) && !cuf_is_kernel(function))
      mend_host_function(function);
  }
}
