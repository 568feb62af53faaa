// Sends the host's allocations to the runtime's heap, as abi/heap.h describes.
#include "back/heap.h"

#include "abi/heap.h"
#include "middle/callees.h"
#include "middle/constructs/globals.h"
#include "middle/unit.h"
#include "llvm/ir.h"

static const char FORTRAN_ALLOCATORS[] = "_ZN7Fortran7runtime17allocatorRegistryE";

// A function that the file defines is the user's own, and stays.
static void redirect(const char *name, const char *replacement) {
  Value function = LLVMGetNamedFunction(ir_module, name);
  if (!function || !LLVMIsDeclaration(function))
    return;
  Value known = LLVMGetNamedFunction(ir_module, replacement);
  if (known) {
    LLVMReplaceAllUsesWith(function, known);
    LLVMDeleteFunction(function);
  } else {
    ir_rename(function, replacement);
  }
}

static Value begin_function(const char *name, Type result, Type *parameters, unsigned count) {
  Value function =
      LLVMAddFunction(ir_module, name, LLVMFunctionType(result, parameters, count, false));
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  return function;
}

static void interpose(const char *name, const char *target, Type result, unsigned count) {
  if (LLVMGetNamedFunction(ir_module, name))
    return;
  Value function = begin_function(name, result, (Type[]){ir_pointer, ir_i64}, count), arguments[2];
  LLVMSetLinkage(function, LLVMWeakAnyLinkage);
  LLVMGetParams(function, arguments);
  Value call = ir_call_with(target, result, arguments, count);
  if (result == ir_void)
    LLVMBuildRetVoid(ir_builder);
  else
    LLVMBuildRet(ir_builder, call);
}

static void add_constructor(AccordHeapKind kind) {
  Value allocators = LLVMAddGlobal(ir_module, ir_i8, FORTRAN_ALLOCATORS);
  LLVMSetLinkage(allocators, LLVMExternalWeakLinkage);
  Value function = begin_function("accord.heap", ir_void, NULL, 0);
  ir_make_internal(function);
  ir_call("accord_heap_start", ir_void, ir_int32(kind), allocators);
  LLVMBuildRetVoid(ir_builder);
  ir_run_at("llvm.global_ctors", function, PRIORITY_HEAP);
}

void heap_redirect(void) {
  if (!unit_options->managed && !unit_options->pinned)
    return;
  FOR_EACH_OF (callee, callees_all())
    if (callee->on_heap)
      redirect(callee->name, callee->on_heap);
  interpose("free", "accord_heap_free", ir_void, 1);
  interpose("realloc", "accord_heap_resize", ir_pointer, 2);
  add_constructor(unit_options->managed ? ACCORD_HEAP_MANAGED : ACCORD_HEAP_PINNED);
}
