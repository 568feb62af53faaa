// Gathers the kernels and all that they call into a module of device code.
#include "back/device_code.h"

#include "abi/abi.h"
#include "back/quads.h"
#include "back/target.h"
#include "back/variadic.h"
#include "middle/constructs/derived.h"
#include "middle/constructs/globals.h"
#include "middle/routines.h"
#include "middle/simplify.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define IMPORT_ATTRIBUTE "accord-import"
#define NAME_ATTRIBUTE "accord-name"
#define PLACE_ATTRIBUTE "accord-place"

typedef struct Gatherer {
  DeviceCode code;
  LLVMModuleRef library;
  const char *lacking; // something that a GPU does not have, or null
  Location lacking_at;
  Value *functions; // in the host module
  Set *seen;
  Value *bound; // functions that device code calls under another name
} Gatherer;

static bool is_one_of(const char *name, const char *list) {
  return strstr(list, arena_format(" %s ", name));
}

static bool is_provided(const Gatherer *gatherer, const char *name) {
  Value own = LLVMGetNamedFunction(gatherer->library, arena_format("device.%s", name));
  bool is_primitive =
      starts_with(name, "accord.") ||
      (starts_with(name, "accord_") && !is_one_of(name, " accord_open accord_enter "));
  return own || is_primitive || starts_with(name, "llvm.") || starts_with(name, "acc_on_device") ||
         routine_is_maths(name) || strcmp(name, "printf") == 0;
}

static void report_call(Value call, Value callee) {
  const char *name = function_name(callee), *symbol = ir_name(callee);
  if (starts_with(symbol, "accord_")) {
    diagnose_error(location_of(call),
                   "device code reaches this directive, which only the host can carry out");
  } else if (starts_with(symbol, "_FortranAio")) {
    diagnose_error(location_of(call),
                   "device code can only do list-directed output, as in `print *`");
  } else if (ir_has_tag(call, TAG_OWNING_TYPE)) {
    diagnose_error(location_of(call), "device code cannot assign a type that has allocatable "
                                      "components, a final procedure or a defined assignment");
    diagnose_help("assign its components one by one");
  } else if (starts_with(symbol, "_Fortran")) {
    diagnose_error(
        location_of(call),
        "this statement needs `%s` from the Fortran runtime, which has no device version",
        symbol + 9);
    diagnose_help("write it as a loop, or move it out of the compute construct");
  } else {
    diagnose_error(location_of(call), "device code calls `%s`, which has no device version", name);
    diagnose_help("put `#pragma acc routine seq` before both its declaration and its definition");
  }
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

static void follow_call(Gatherer *gatherer, Value call) {
  if (is_empty_assembly(call))
    return;
  if (!ir_callee(call)) {
    diagnose_error(location_of(call),
                   LLVMIsAInlineAsm(LLVMGetCalledValue(call))
                       ? "device code cannot hold assembly code"
                       : "device code cannot call through a pointer, or call a virtual function");
    return;
  }
  Value callee = routine_bound(ir_callee(call));
  if (callee != ir_callee(call))
    arrput(gatherer->bound, ir_callee(call));
  if (!LLVMIsDeclaration(callee)) {
    reach(gatherer, callee);
    return;
  }
  bool is_users = unit_is_fortran() ? !starts_with(ir_name(callee), "_Fortran") &&
                                          !starts_with(ir_name(callee), "accord_")
                                    : routine_of(callee) != NULL;
  // What would throw stops the kernel instead.
  if ((is_provided(gatherer, ir_name(callee)) && !ir_has_tag(call, TAG_OWNING_TYPE)) ||
      (!is_users && ir_has_attribute(callee, LLVMAttributeFunctionIndex, "noreturn")))
    return;
  if (!is_users)
    report_call(call, callee);
  else if (set_add(&gatherer->seen, callee))
    arrput(gatherer->code.imports, arena_format("%s", ir_name(callee)));
}

static void find_globals(Value constant, Value instruction) {
  if (global_needs_mapping(constant))
    global_use(constant, instruction);
  else if (LLVMIsAConstantExpr(constant) || LLVMIsAConstantStruct(constant))
    FOR_EACH_OF (operand, ir_operands(constant))
      find_globals(operand, instruction);
}

static bool is_extended(Value value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMX86_FP80TypeKind;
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
  if (ir_calls_prefix(instruction, "llvm.x86."))
    note_unfit(gatherer, instruction, "x86 intrinsics");
  FOR_EACH_OF (operand, ir_operands(instruction)) {
    find_globals(operand, instruction);
    if (LLVMIsAFunction(operand) && starts_with(ir_name(operand), "accord.operator"))
      reach(gatherer, operand);
    if (is_extended(operand) || is_extended(instruction))
      note_unfit(gatherer, instruction, "extended precision");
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

static void add_flags(const EntryPoint *entry) {
  Value *reached = NULL;
  Set *seen = NULL;
  arrput(reached, entry->lanes);
  FOR_EACH (function, reached)
    FOR_EACH_OF (call, ir_all_instructions(function)) {
      Value callee = ir_callee(call) ? routine_bound(ir_callee(call)) : NULL;
      if (!callee || !set_add(&seen, callee))
        continue;
      const char *name = ir_name(callee);
      bool is_foreign = LLVMIsDeclaration(callee) && !starts_with(name, "llvm.") &&
                        !starts_with(name, "accord") && !routine_is_maths(name);
      if (is_foreign)
        launch_add_flags(entry, ACCORD_KERNEL_PRINTS | ACCORD_KERNEL_HEAP);
      if (!LLVMIsDeclaration(callee))
        arrput(reached, callee);
    }
}

static Value in_copy(Value original) {
  return LLVMIsAFunction(original) ? LLVMGetNamedFunction(ir_module, ir_name(original))
                                   : LLVMGetNamedGlobal(ir_module, ir_name(original));
}

static void read_from_table(Value global, ptrdiff_t slot, Value table) {
  shim_expand_constants(global, NULL);
  FOR_EACH_OF (user, ir_users(global)) {
    if (!LLVMIsAInstruction(user))
      continue;
    ir_at_entry(ir_function_of(user));
    Value address = ir_load(ir_pointer, ir_offset(table, ir_int64(8 * slot)));
    ir_tag(address, "invariant.load", NULL);
    ir_replace_operand(user, global, address);
  }
}

// The GPU's back end has no modf.
static void expand_modf(Value call) {
  Value value = LLVMGetOperand(call, 0);
  Type type = LLVMTypeOf(value);
  ir_before(call);
  Value whole = ir_intrinsic("llvm.trunc", type, IR_LIST(value));
  Value rest = ir_select(LLVMBuildFCmp(ir_builder, LLVMRealOEQ, value, whole, ""),
                         LLVMConstNull(type), LLVMBuildFSub(ir_builder, value, whole, ""));
  rest = ir_intrinsic("llvm.copysign", type, IR_LIST(rest, value));
  Value pair = LLVMBuildInsertValue(ir_builder, LLVMGetPoison(LLVMTypeOf(call)), rest, 0, "");
  ir_replace(call, LLVMBuildInsertValue(ir_builder, pair, whole, 1, ""));
}

static void adapt_call(const Gatherer *gatherer, Value call) {
  Value callee = ir_callee(call);
  if (!callee)
    return;
  shim_set_callee(call, callee);
  const char *name = ir_has_tag(call, TAG_PLAIN_TYPE) ? "assign_bytes" : ir_name(callee);
  const char *own = arena_format("device.%s", name);
  if (starts_with(name, "llvm.modf.")) {
    expand_modf(call);
  } else if (LLVMIsDeclaration(callee) && LLVMGetNamedFunction(gatherer->library, own)) {
    Value provided = LLVMGetNamedFunction(ir_module, own);
    shim_set_callee(call, provided
                              ? provided
                              : LLVMAddFunction(ir_module, own, LLVMGlobalGetValueType(callee)));
  } else if (LLVMIsDeclaration(callee) && !is_provided(gatherer, name) &&
             ir_has_attribute(callee, LLVMAttributeFunctionIndex, "noreturn")) {
    ir_before(call);
    Location where = location_of(call);
    ir_call("accord_stop", ir_void, ir_int32(ACCORD_STOP_ASSERTION), ir_int32(0),
            ir_string(arena_format("%s:%u: device code reached %s", where.file, where.line,
                                   function_name(callee))));
    ir_erase(call);
  }
}

// What constants still refer to, such as the functions of a table, does not exist on the device.
static void drop_host_symbols(Set *kept) {
  for (Value alias = LLVMGetFirstGlobalAlias(ir_module); alias;
       alias = LLVMGetNextGlobalAlias(alias)) {
    LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
    LLVMAliasSetAliasee(alias, LLVMConstIntToPtr(ir_int64(1), ir_pointer));
    LLVMSetLinkage(alias, LLVMInternalLinkage);
  }
  FOR_EACH_OF (global, ir_globals())
    if (LLVMGetLinkage(global) == LLVMAppendingLinkage) {
      LLVMDeleteGlobal(global);
    } else if (global_needs_mapping(global) && strcmp(ir_name(global), TABLE_SYMBOL) != 0) {
      LLVMReplaceAllUsesWith(global, ir_null());
      LLVMDeleteGlobal(global);
    } else if (!LLVMIsDeclaration(global)) {
      ir_make_internal(global);
      LLVMSetSection(global, "");
    }
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    if (!set_has(kept, next) && LLVMIsDeclaration(next))
      shim_drop_constant_uses(next);
}

static void keep_device_code(const Gatherer *gatherer, const char **targets) {
  Set *kept = NULL;
  FOR_EACH (function, gatherer->functions)
    set_add(&kept, in_copy(function));
  FOR_EACH_OF (function, ir_functions())
    if (set_has(kept, function))
      simplify_remove_exceptions(function);
    else
      shim_delete_body(function);
  FOR_EACH (function, gatherer->bound)
    FOR_EACH_OF (call, ir_users(in_copy(function)))
      if (ir_callee(call) == in_copy(function))
        shim_set_callee(call, LLVMGetNamedFunction(ir_module, targets[function_index]));
  Value table = LLVMAddGlobal(ir_module, LLVMArrayType2(ir_pointer, 1 + arrlen(globals_used())),
                              TABLE_SYMBOL);
  FOR_EACH (global, globals_used())
    read_from_table(in_copy(global.variable), 1 + global_index, table);
  FOR_EACH_OF (function, ir_functions()) {
    FOR_EACH_OF (call, ir_all_instructions(function))
      adapt_call(gatherer, call);
    ir_make_internal(function);
    LLVMSetSection(function, "");
  }
  drop_host_symbols(kept);
  FOR_EACH_OF (function, ir_functions())
    variadic_fix(function);
  FOR_EACH (name, gatherer->code.imports)
    variadic_fix(LLVMGetNamedFunction(ir_module, name));
  LLVMSetModuleInlineAsm2(ir_module, "", 0);
}

DeviceCode device_code_gather(EntryPoint *entries) {
  Gatherer gatherer = {.code.entries = entries, .library = library_read("library")};
  FOR_EACH (entry, entries) {
    add_flags(&entry);
    reach(&gatherer, entry.lanes);
    if (entry.checked)
      reach(&gatherer, entry.checked);
  }
  FOR_EACH_OF (routine, routines_exported())
    if (routine_bound(routine) == routine) {
      reach(&gatherer, routine);
      arrput(gatherer.code.exports, arena_format("%s", ir_name(routine)));
    }
  FOR_EACH (function, gatherer.functions)
    FOR_EACH_OF (instruction, ir_instructions_of(normal_blocks(function)))
      examine(&gatherer, instruction);
  if (gatherer.lacking)
    report_unfit(&gatherer);
  if (gatherer.functions && !diagnostic_error_count()) {
    const char **targets = NULL;
    FOR_EACH (function, gatherer.bound)
      arrput(targets, ir_name(routine_bound(function)));
    LLVMModuleRef host = ir_module;
    gatherer.code.module = ir_module = LLVMCloneModule(host);
    keep_device_code(&gatherer, targets);
    ir_module = host;
  }
  LLVMDisposeModule(gatherer.library);
  return gatherer.code;
}

static void rename_routines(const char **names, const char *suffix, bool is_export) {
  FOR_EACH (name, names) {
    Value function = LLVMGetNamedFunction(ir_module, name);
    ir_rename(function, arena_format("%s%s", name, suffix));
    LLVMSetLinkage(function, is_export ? LLVMWeakODRLinkage : LLVMExternalLinkage);
    ir_set_text_attribute(function, IMPORT_ATTRIBUTE, is_export ? NULL : "");
  }
}

bool device_code_is_import(Value function) {
  return ir_text_attribute(function, IMPORT_ATTRIBUTE);
}

// Messages name a routine after its symbol has changed and its debug info has gone.
static void keep_name(Value function) {
  Location where = location_of_function(function);
  ir_set_text_attribute(function, NAME_ATTRIBUTE, function_name(function));
  ir_set_text_attribute(function, PLACE_ATTRIBUTE,
                        where.line ? arena_format("%s:%u", where.file, where.line) : where.file);
}

const char *device_code_name(Value function) {
  const char *name = ir_text_attribute(function, NAME_ATTRIBUTE);
  return name ? name : function_name(function);
}

const char *device_code_place(Value function) {
  const char *place = ir_text_attribute(function, PLACE_ATTRIBUTE);
  return place ? place : unit_options->source;
}

void device_code_open(const DeviceCode *code, const char *suffix) {
  ir_module = LLVMCloneModule(code->module);
  FOR_EACH_OF (function, ir_functions())
    keep_name(function);
  rename_routines(code->exports, suffix, true);
  rename_routines(code->imports, suffix, false);
}

void device_code_answer_queries(unsigned types) {
  FOR_EACH_OF (function, ir_functions())
    FOR_EACH_OF (call, ir_all_instructions(function)) {
      if (!ir_calls_prefix(call, "acc_on_device"))
        continue;
      ir_before(call);
      Value type = LLVMGetOperand(call, 0);
      Value bit = LLVMBuildLShr(ir_builder, ir_int32(types), ir_and(type, ir_int32(31)), "");
      ir_replace(call, ir_resize(ir_and(bit, ir_int32(1)), LLVMTypeOf(call)));
    }
}
