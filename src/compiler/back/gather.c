// Finds the kernels and all that they call, and reports what device code cannot do.
#include "back/gather.h"

#include "abi/abi.h"
#include "back/gpu/quads.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/teams/convention.h"
#include "back/x86_64.h"
#include "middle/callees.h"
#include "middle/constructs/derived.h"
#include "middle/constructs/globals.h"
#include "middle/flang.h"
#include "middle/routines.h"

#include <assert.h>

typedef struct Gatherer {
  DeviceCode code;
  LLVMModuleRef library;
  const char *lacking; // something that a GPU does not have, or null
  Location lacking_at;
  Value *functions; // in the host module
  Set *seen;
} Gatherer;

static const char *symbol_of(Value function) {
  return arena_format("%s", ir_name(function));
}

static void report_call(Value call, Value callee) {
  const char *name = function_name(callee);
  if (callee_has(callee, CALLEE_STARTS_DIRECTIVE)) {
    diagnose_error(location_of(call),
                   "device code reaches this directive, which only the host can carry out");
  } else if (flang_is_input_or_output(callee)) {
    diagnose_error(location_of(call),
                   "device code can only do list-directed output, as in `print *`");
  } else if (ir_has_tag(call, TAG_OWNING_TYPE)) {
    diagnose_error(location_of(call), "device code cannot assign a type that has allocatable "
                                      "components, a final procedure or a defined assignment");
    diagnose_help("assign its components one by one");
  } else if (flang_runtime_name(callee)) {
    diagnose_error(
        location_of(call),
        "this statement needs `%s` from the Fortran runtime, which has no device version",
        flang_runtime_name(callee));
    diagnose_help("write it as a loop, or move it out of the compute construct");
  } else {
    diagnose_error(location_of(call), "device code calls `%s`, which has no device version", name);
    diagnose_help("put `#pragma acc routine seq` before both its declaration and its definition");
  }
}

static void report_indirect_call(Value call) {
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
    diagnose_error(location_of(call), "device code cannot hold assembly code");
  else
    diagnose_error(location_of(call),
                   "device code cannot call through a pointer, or call a virtual function");
}

static void reach(Gatherer *gatherer, Value function) {
  if (set_add(&gatherer->seen, function))
    arrput(gatherer->functions, function);
}

// `asm("")` only holds the optimiser back, and suits every target.
static bool is_empty_assembly(Value call) {
  Value code = LLVMGetCalledValue(call);
  if (!LLVMIsAInlineAsm(code) || LLVMGetNumArgOperands(call) || LLVMTypeOf(call) != ir_void)
    return false;
  size_t length;
  LLVMGetInlineAsmAsmString(code, &length);
  return length == 0;
}

// Whether another file may have its device version. Fortran has no declaration that must say so.
static bool may_be_imported(Value callee) {
  if (unit_is_fortran())
    return !flang_runtime_name(callee) && !callee_has(callee, CALLEE_OWN);
  return routine_of(callee) || team_is_version(callee);
}

static Value follow_binding(Gatherer *gatherer, Value named) {
  Value called = routine_bound(named);
  if (called != named)
    arrput(gatherer->code.bindings, ((Binding){symbol_of(named), symbol_of(called)}));
  return called;
}

static void follow_call(Gatherer *gatherer, Value call) {
  if (is_empty_assembly(call))
    return;
  if (!ir_callee(call)) {
    report_indirect_call(call);
    return;
  }
  Value callee = follow_binding(gatherer, ir_callee(call));
  if (!LLVMIsDeclaration(callee)) {
    reach(gatherer, callee);
    return;
  }
  bool is_users = may_be_imported(callee);
  // What would throw stops the kernel instead.
  if ((device_code_is_provided(gatherer->library, callee) && !ir_has_tag(call, TAG_OWNING_TYPE)) ||
      (!is_users && ir_has_attribute(callee, LLVMAttributeFunctionIndex, "noreturn")))
    return;
  if (!is_users)
    report_call(call, callee);
  else if (set_add(&gatherer->seen, callee))
    arrput(gatherer->code.imports, symbol_of(callee));
}

static void find_globals(Value constant, Value instruction) {
  if (global_needs_mapping(constant))
    global_use(constant, instruction);
  else if (LLVMIsAConstantExpr(constant) || LLVMIsAConstantStruct(constant))
    FOR_EACH_OF (operand, ir_operands(constant))
      find_globals(operand, instruction);
}

// Keeps the first that has a line.
static void note_unfit(Gatherer *gatherer, Value instruction, const char *feature) {
  if (gatherer->lacking && gatherer->lacking_at.line)
    return;
  gatherer->lacking = feature;
  gatherer->lacking_at = location_of(instruction);
}

static void report_unfit(Gatherer *gatherer) {
  Location where = gatherer->lacking_at;
  gatherer->code.unfit_for_nvidia =
      arena_format("%s:%u uses %s, which a GPU lacks", where.file, where.line, gatherer->lacking);
  if (unit_options->devices & ACCORD_ON_NVIDIA)
    diagnose_warning(where, "a GPU has no %s, so this file's constructs can only run on the CPU",
                     gatherer->lacking);
}

static void examine(Gatherer *gatherer, Value instruction) {
  if (ir_is(instruction, LLVMCall) || ir_is(instruction, LLVMInvoke))
    follow_call(gatherer, instruction);
  const char *feature = x86_64_feature_of(instruction);
  if (feature)
    note_unfit(gatherer, instruction, feature);
  FOR_EACH_OF (operand, ir_operands(instruction)) {
    find_globals(operand, instruction);
    if (LLVMIsAFunction(operand) && callee_has(operand, CALLEE_OPERATOR))
      reach(gatherer, operand);
  }
  if (quads_lack(instruction))
    note_unfit(gatherer, instruction, "maths library for 128-bit reals");
}

// Exception handlers are no part of device code.
static Block *normal_blocks(Value function) {
  Block *blocks = NULL;
  Set *seen = NULL;
  arrput(blocks, LLVMGetEntryBasicBlock(function));
  FOR_EACH (block, blocks)
    FOR_EACH_OF (next, ir_successors(block))
      if ((!ir_is(ir_terminator(block), LLVMInvoke) || next_index == 0) && set_add(&seen, next))
        arrput(blocks, next);
  return blocks;
}

// A function that cannot be read may print or allocate.
static void add_flags(const EntryPoint *entry) {
  Value *reached = NULL;
  Set *seen = NULL;
  arrput(reached, LLVMGetNamedFunction(ir_module, entry->name));
  FOR_EACH (function, reached)
    FOR_EACH_OF (call, ir_all_instructions(function)) {
      if (!ir_callee(call))
        continue;
      Value callee = routine_bound(ir_callee(call));
      if (!set_add(&seen, callee))
        continue;
      if (!LLVMIsDeclaration(callee))
        arrput(reached, callee);
      else if (!callee_is_primitive(callee))
        record_add_kernel_flags(entry, ACCORD_KERNEL_PRINTS | ACCORD_KERNEL_HEAP);
    }
}

static void export_routines(Gatherer *gatherer) {
  FOR_EACH_OF (routine, routines_exported()) {
    reach(gatherer, follow_binding(gatherer, routine));
    arrput(gatherer->code.exports, symbol_of(routine));
  }
  FOR_EACH (version, team_versions())
    if (routine_is_exported(team_routine_of(version))) {
      reach(gatherer, version);
      arrput(gatherer->code.exports, symbol_of(version));
    }
}

DeviceCode device_code_gather(EntryPoint *entries) {
  Gatherer gatherer = {.code.entries = entries, .library = library_read("library")};
  FOR_EACH (entry, entries) {
    assert(entry.record);
    add_flags(&entry);
    reach(&gatherer, LLVMGetNamedFunction(ir_module, entry.name));
    if (entry.own_for_sim)
      reach(&gatherer, LLVMGetNamedFunction(ir_module, entry.own_for_sim));
  }
  export_routines(&gatherer);
  FOR_EACH (function, gatherer.functions)
    FOR_EACH_OF (instruction, ir_instructions_of(normal_blocks(function)))
      examine(&gatherer, instruction);
  if (gatherer.lacking)
    report_unfit(&gatherer);
  FOR_EACH (function, gatherer.functions)
    arrput(gatherer.code.functions, symbol_of(function));
  LLVMDisposeModule(gatherer.library);
  return gatherer.code;
}
