// The passes that fit a kernel to the values of a run, once all its routines are in sight.
#include "back/gpu/specialise.h"

#include "back/gpu/lane_arrays.h"
#include "back/gpu/small_sizes.h"
#include "back/gpu/unchanged.h"
#include "back/modules.h"
#include "back/teams/mirrors.h"
#include "middle/info.h"

#include <assert.h>

static void interleave_arrays(const EntryPoint *entry, Value kernel) {
  bool has_any = false;
  FOR_EACH_OF (array, lane_arrays_in(kernel))
    has_any |= lane_array_interleave(array);
  if (has_any)
    info_add(entry->function, entry->location,
             "Interleaving the lanes' private arrays where they are in memory");
}

static bool is_only_call(Value call) {
  Value callee = ir_callee(call);
  if (!callee || LLVMGetLinkage(callee) != LLVMInternalLinkage ||
      ir_has_attribute(callee, LLVMAttributeFunctionIndex, "noinline"))
    return false;
  return !LLVMGetNextUse(LLVMGetFirstUse(callee)) &&
         LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee);
}

// However large a routine is, moving it to its one caller adds no code. Its arguments then need no
// registers, as most are the kernel's parameters.
static void take_in_routines(Value kernel) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    FOR_EACH_OF (call, ir_all_instructions(kernel)) {
      Value callee = ir_callee(call);
      if (is_only_call(call) && shim_inline(call)) {
        LLVMDeleteFunction(callee);
        has_changed = true;
      }
    }
  }
}

// None of LLVM's passes here merges two loads, which would drop their notes.
static void specialise(const EntryPoint *entry, Value kernel) {
  take_in_routines(kernel);
  ir_fold_extractions(kernel);
  ir_run_passes(kernel, "sroa,instsimplify,adce,simplifycfg");
  unchanged_mark(kernel);
  lane_arrays_expand_copies(kernel);
  ir_run_passes(kernel, "loop-simplify");
  small_sizes_add_versions(entry, kernel);
  interleave_arrays(entry, kernel);
}

void specialise_kernels(const EntryPoint *entries, Value *kernels) {
  assert(arrlen(kernels) == arrlen(entries));
  mirrors_choose();
  // The second round inlines the operators that the first has made direct calls of.
  module_optimize(NULL, "always-inline,function(sroa),always-inline");
  FOR_EACH (kernel, kernels)
    if (ir_text_attribute(kernel, MAY_TUNE_ATTRIBUTE))
      specialise(&entries[kernel_index], kernel);
  lane_arrays_unmark();
}
