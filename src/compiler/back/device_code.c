// Makes a copy of the host's module into device code, and readies copies of that for the targets.
#include "back/device_code.h"

#include "abi/abi.h"
#include "back/gpu/variadic.h"
#include "back/lowering/storage.h"
#include "back/modules.h"
#include "back/pointees.h"
#include "back/teams/convention.h"
#include "middle/callees.h"
#include "middle/constructs/derived.h"
#include "middle/constructs/globals.h"
#include "middle/routines.h"
#include "middle/simplify.h"

#include <assert.h>
#include <string.h>

#define IMPORT_ATTRIBUTE "accord-import"
#define NAME_ATTRIBUTE "accord-name"
#define PLACE_ATTRIBUTE "accord-place"

// The device library's version of a function has this symbol.
static const char *device_symbol(const char *name) {
  return arena_format("device.%s", name);
}

bool device_code_is_provided(LLVMModuleRef library, Value function) {
  if (callee_has(function, CALLEE_STARTS_DIRECTIVE))
    return false;
  return callee_is_primitive(function) || callee_has(function, CALLEE_ASKS_DEVICE) ||
         callee_has(function, CALLEE_PRINTS) ||
         LLVMGetNamedFunction(library, device_symbol(ir_name(function)));
}

// The address of the status block comes before those of the globals.
enum { FIRST_GLOBAL_SLOT = 1 };

Type device_code_table_type(void) {
  return LLVMArrayType2(ir_pointer, FIRST_GLOBAL_SLOT + arrlen(globals_used()));
}

static void read_from_table(Value original, ptrdiff_t number, Value table) {
  Value global = LLVMGetNamedGlobal(ir_module, ir_name(original));
  Value offset = ir_int64(number * ir_size_of(ir_pointer));
  Value slot = LLVMConstGEP2(ir_i8, table, &offset, 1);
  pointee_note_slot(slot, original);
  shim_expand_constants(global, NULL);
  FOR_EACH_OF (user, ir_users(global)) {
    if (!LLVMIsAInstruction(user))
      continue;
    ir_at_entry(ir_function_of(user));
    Value address = ir_load(ir_pointer, slot);
    ir_mark_read_only(address);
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

// False if the library has no version of the callee.
static bool redirect_to_library(LLVMModuleRef library, Value call) {
  Value callee = ir_callee(call), original = callee;
  const char *symbol = device_symbol(ir_name(callee));
  if (ir_has_tag(call, TAG_PLAIN_TYPE)) {
    symbol = device_symbol("assign_bytes");
    original = NULL;
  }
  if (!LLVMGetNamedFunction(library, symbol))
    return false;
  Value provided = LLVMGetNamedFunction(ir_module, symbol);
  if (!provided) {
    provided = LLVMAddFunction(ir_module, symbol, LLVMGlobalGetValueType(callee));
    callee_stand_in(provided, original);
  }
  shim_set_callee(call, provided);
  return true;
}

static void stop_instead(Value call) {
  ir_before(call);
  Location where = location_of(call);
  ir_call("accord_stop", ir_void, ir_int32(ACCORD_STOP_ASSERTION), ir_int32(0),
          ir_string(arena_format("%s:%u: device code reached %s", where.file, where.line,
                                 function_name(ir_callee(call)))));
  ir_erase(call);
}

static void adapt_call(LLVMModuleRef library, Value call) {
  Value callee = ir_callee(call);
  if (!callee)
    return;
  shim_set_callee(call, callee);
  if (ir_calls_intrinsic(call, "llvm.modf")) {
    expand_modf(call);
    return;
  }
  if (LLVMIsDeclaration(callee) && callee_has(callee, CALLEE_ALLOCATES))
    ir_tag(call, TAG_ALLOCATES, NULL);
  if (LLVMIsDeclaration(callee) && callee_has(callee, CALLEE_FREES))
    ir_tag(call, TAG_FREES, NULL);
  if (!LLVMIsDeclaration(callee) || redirect_to_library(library, call))
    return;
  if (!device_code_is_provided(library, callee) &&
      ir_has_attribute(callee, LLVMAttributeFunctionIndex, "noreturn"))
    stop_instead(call);
}

// What constants still refer to, such as the functions of a table, does not exist on the device.
static void drop_host_symbols(void) {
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
    if (LLVMIsDeclaration(next))
      shim_drop_constant_uses(next);
}

static void keep_reached(const DeviceCode *code) {
  Set *kept = NULL;
  FOR_EACH (name, code->functions)
    set_add(&kept, LLVMGetNamedFunction(ir_module, name));
  FOR_EACH_OF (function, ir_functions())
    if (set_has(kept, function))
      simplify_remove_exceptions(function);
    else
      shim_delete_body(function);
  FOR_EACH (binding, code->bindings) {
    Value named = LLVMGetNamedFunction(ir_module, binding.named);
    FOR_EACH_OF (call, ir_users(named))
      if (ir_callee(call) == named)
        shim_set_callee(call, LLVMGetNamedFunction(ir_module, binding.called));
  }
}

// Other files call a routine that is bound to another by its own name.
static void define_bound_exports(const DeviceCode *code) {
  FOR_EACH (binding, code->bindings)
    FOR_EACH (name, code->exports) {
      if (!text_equals(name, binding.named))
        continue;
      Value named = LLVMGetNamedFunction(ir_module, name);
      if (LLVMIsDeclaration(named))
        routine_build_forwarding(named, LLVMGetNamedFunction(ir_module, binding.called));
    }
}

void device_code_trim(const DeviceCode *code) {
  assert(ir_module == code->module && !diagnostic_error_count());
  LLVMModuleRef library = library_read("library");
  keep_reached(code);
  define_bound_exports(code);
  Value table = LLVMAddGlobal(ir_module, device_code_table_type(), TABLE_SYMBOL);
  FOR_EACH (global, globals_used())
    read_from_table(global.variable, FIRST_GLOBAL_SLOT + global_index, table);
  FOR_EACH_OF (function, ir_functions()) {
    FOR_EACH_OF (call, ir_all_instructions(function))
      adapt_call(library, call);
    ir_make_internal(function);
    LLVMSetSection(function, "");
  }
  drop_host_symbols();
  FOR_EACH_OF (function, ir_functions())
    variadic_fix(function);
  FOR_EACH (name, code->imports)
    variadic_fix(LLVMGetNamedFunction(ir_module, name));
  LLVMSetModuleInlineAsm2(ir_module, "", 0);
  LLVMDisposeModule(library);
}

static Value add_suffix(const char *name, const char *suffix) {
  Value function = LLVMGetNamedFunction(ir_module, name);
  ir_rename(function, arena_format("%s%s", name, suffix));
  return function;
}

bool device_code_is_import(Value function) {
  return ir_text_attribute(function, IMPORT_ATTRIBUTE);
}

bool device_code_is_export(Value function) {
  return LLVMGetLinkage(function) == LLVMWeakODRLinkage;
}

// Messages name a routine after its symbol has changed and its debug info has gone.
static void keep_name(Value function) {
  Location where = location_of_function(function);
  ir_set_text_attribute(function, NAME_ATTRIBUTE, function_name(function));
  const char *place = where.line ? arena_format("%s:%u", where.file, where.line) : where.file;
  ir_set_text_attribute(function, PLACE_ATTRIBUTE, place);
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
  assert(ir_module != code->module);
  FOR_EACH_OF (function, ir_functions())
    keep_name(function);
  FOR_EACH (name, code->exports)
    LLVMSetLinkage(add_suffix(name, suffix), LLVMWeakODRLinkage);
  FOR_EACH (name, code->imports) {
    Value function = add_suffix(name, suffix);
    assert(LLVMIsDeclaration(function));
    LLVMSetLinkage(function, LLVMExternalLinkage);
    ir_set_text_attribute(function, IMPORT_ATTRIBUTE, "");
  }
}

void device_code_answer_queries(unsigned types) {
  FOR_EACH_OF (function, ir_functions())
    FOR_EACH_OF (call, ir_all_instructions(function)) {
      if (!call_has(call, CALLEE_ASKS_DEVICE))
        continue;
      ir_before(call);
      Value type = LLVMGetOperand(call, 0);
      Value bit = LLVMBuildLShr(ir_builder, ir_int32(types), ir_and(type, ir_int32(31)), "");
      ir_replace(call, ir_resize(ir_and(bit, ir_int32(1)), LLVMTypeOf(call)));
    }
}
