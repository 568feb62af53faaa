// Joins stored units into one module, and inlines routines into the kernels that import them.
//
// The result means what the driver's link of their PTX would. Each unit keeps its own table, and so
// its own globals. Its arithmetic was fixed, instruction by instruction, before it was stored. The
// alias tags of every exported routine were widened for inlining then, too. No kernel is called
// from another file, and the result is loaded alone, so all other functions may be internal.
#include "back/targets/inlining.h"

#include "back/calls.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/targets/ptx.h"
#include "back/targets/storing.h"
#include "back/teams/mirrors.h"
#include "middle/info.h"
#include "middle/simplify.h"

#include <assert.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>

#define FOREIGN_ATTRIBUTE "accord-foreign"

// ---- Joining ----

// Whether denormals are flushed is a matter of the whole function.
static bool would_lose_denormals(const StoredUnit *unit) {
  return unit_options->fast_functions && !unit->fast_functions;
}

// What is internal and unused is not even read.
static void keep_only_routines(const StoredUnit *unit, LLVMModuleRef module) {
  for (Value next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next)) {
    if (LLVMGetFunctionCallConv(next) == PTX_KERNEL_CONVENTION)
      ir_make_internal(next);
    if (!device_code_is_export(next))
      continue;
    ir_set_text_attribute(next, FOREIGN_ATTRIBUTE, "");
    if (would_lose_denormals(unit)) {
      ir_remove_attribute(next, LLVMAttributeFunctionIndex, "alwaysinline");
      ir_add_attribute(next, LLVMAttributeFunctionIndex, "noinline");
    }
  }
}

static bool join_unit(const StoredUnit *unit, bool is_importer) {
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
      unit->bitcode.start, unit->bitcode.count, unit->source);
  LLVMModuleRef module;
  if (LLVMGetBitcodeModuleInContext2(ir_context, buffer, &module))
    return false;
  if (!is_importer)
    keep_only_routines(unit, module);
  return !LLVMLinkModules2(ir_module, module);
}

static bool join(const Inlining *inlining) {
  FOR_EACH (unit, inlining->units)
    if (!join_unit(unit, unit == inlining->importer))
      return false;
  if (!unit_options->line_info)
    LLVMStripModuleDebugInfo(ir_module);
  FOR_EACH_OF (function, ir_functions())
    if (device_code_is_export(function))
      ir_make_internal(function);
  module_optimize(NULL, "globaldce");
  return true;
}

// ---- What each kernel imports ----

typedef struct Import {
  const EntryPoint *entry;
  const char *name, *place;
} Import;

static Value kernel_of(const EntryPoint *entry) {
  return LLVMGetNamedFunction(ir_module, entry->name);
}

static Import *imports_of(const EntryPoint *entry) {
  Import *imports = NULL;
  FOR_EACH_OF (function, calls_reach_from(kernel_of(entry)))
    if (ir_text_attribute(function, FOREIGN_ATTRIBUTE))
      arrput(imports, ((Import){entry, device_code_name(function), device_code_place(function)}));
  return imports;
}

// Says so if it does.
static bool lacks_routine(const EntryPoint *entry) {
  FOR_EACH_OF (function, calls_reach_from(kernel_of(entry)))
    FOR_EACH_OF (call, ir_all_instructions(function))
      if (ir_callee(call) && device_code_is_import(ir_callee(call))) {
        info_add(entry->function, entry->location,
                 "Not inlining across files: this link lacks the code of %s",
                 device_code_name(ir_callee(call)));
        return true;
      }
  return false;
}

static bool is_still_called(Import import) {
  FOR_EACH_OF (left, imports_of(import.entry))
    if (text_equals(left.name, import.name) && text_equals(left.place, import.place))
      return true;
  return false;
}

static void report(Import import) {
  if (is_still_called(import))
    info_add(import.entry->function, import.entry->location,
             "Calling %s from %s, which is not inlined", import.name, import.place);
  else
    info_add(import.entry->function, import.entry->location, "Inlining %s from %s", import.name,
             import.place);
}

// ---- The whole ----

// By the rules that hold within a file. Arguments that were passed by address become values.
static void inline_into(const EntryPoint *entry) {
  Value kernel = kernel_of(entry);
  info_mute(true);
  simplify_inline(kernel, entry->function);
  info_mute(false);
  simplify_to_values(kernel);
}

bool inlining_build(const Inlining *inlining, Build *build) {
  assert(ir_module == build->module && !LLVMGetFirstFunction(ir_module));
  if (!join(inlining))
    return false;
  mirrors_choose();
  DeviceCode *code = ARENA_NEW(DeviceCode);
  code->entries = storing_read_entries();
  Import *imports = NULL;
  for (const EntryPoint *entry = code->entries; entry < code->entries + arrlen(code->entries);
       entry++) {
    if (lacks_routine(entry))
      return false;
    Import *own = imports_of(entry);
    if (own)
      inline_into(entry);
    FOR_EACH (import, own)
      arrput(imports, import);
  }
  build->code = code;
  build->machine = ptx_create_machine();
  ptx_optimize(build);
  FOR_EACH (import, imports)
    report(import);
  return true;
}

// All that the code leaves undefined is the driver's: its heap, and its output.
static bool calls_driver(LLVMModuleRef module) {
  for (Value next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next))
    if (LLVMIsDeclaration(next) && !LLVMGetIntrinsicID(next) && !ir_is_unused(next))
      return true;
  return false;
}

Value inlining_emit(const Inlining *inlining, Build *build) {
  InlinedFacts facts = {.identities = inlining->identities};
  if (!calls_driver(build->module))
    facts.spared_flags = ACCORD_KERNEL_HEAP | ACCORD_KERNEL_PRINTS;
  if (build->stack.wish.arrays || build->stack.wish.calls)
    facts.added_flags = ACCORD_KERNEL_STACK;
  else
    facts.spared_flags |= ACCORD_KERNEL_STACK;
  facts.ptx = ptx_emit(build, 0);
  storing_add_to_object(&(StoredUnit){.made_from = inlining->identities});
  return record_image(ACCORD_TARGET_NVIDIA, ACCORD_FORMAT_INLINED, record_inlined(facts));
}
