// Global and module variables as device code sees them.
#include "middle/constructs/globals.h"

#include "abi/abi.h"
#include "middle/constructs/host_calls.h"
#include "middle/variables.h"

#include <string.h>

static DeviceGlobal *used;
static Value *implicitly_declared;

void globals_start(void) {
  used = NULL;
  implicitly_declared = NULL;
}

static Value declaration_flag(Value global) {
  const char *name = arena_format("%s.accord.declared", ir_name(global));
  Value flag = LLVMGetNamedGlobal(ir_module, name);
  if (!flag) {
    flag = LLVMAddGlobal(ir_module, ir_i8, name);
    LLVMSetLinkage(flag, LLVMExternalWeakLinkage);
  }
  return flag;
}

static bool is_module_variable(Value global) {
  return LLVMIsAGlobalVariable(global) && unit_is_fortran() && starts_with(ir_name(global), "_QM");
}

void global_declare(Value global, bool for_whole_program) {
  variable_at(global)->is_declared = true;
  if (!for_whole_program || !is_module_variable(global))
    return;
  Value flag = declaration_flag(global);
  LLVMSetInitializer(flag, LLVMConstNull(ir_i8));
  LLVMSetLinkage(flag, LLVMWeakODRLinkage);
}

Value global_build_is_declared(Value global) {
  if (!is_module_variable(global) || !LLVMIsDeclaration(global))
    return NULL;
  return LLVMBuildIsNotNull(ir_builder, declaration_flag(global), "");
}

bool global_needs_mapping(Value value) {
  return LLVMIsAGlobalVariable(value) &&
         (!LLVMIsGlobalConstant(value) || LLVMIsDeclaration(value)) &&
         !(unit_is_fortran() && starts_with(ir_name(value), "_Q") && LLVMIsGlobalConstant(value) &&
           strchr(ir_name(value), 'X'));
}

static void check_declared(Value global, Value instruction) {
  const Variable *variable = variable_at(global);
  if (LLVMIsThreadLocal(global)) {
    diagnose_error(location_of(instruction), "a device routine cannot use the thread-local `%s`",
                   variable->name);
    diagnose_help("pass it as an argument");
    return;
  }
  // Whether another file declares its module variable shows only when the program runs.
  if (variable->is_declared ||
      (is_module_variable(global) && LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global)))
    return;
  bool is_main_program = unit_is_fortran() && starts_with(ir_name(global), "_QFE");
  if (is_main_program)
    return;
  if (variable->is_local || LLVMIsGlobalConstant(global)) {
    arrput(implicitly_declared, global);
    return;
  }
  const char *sentinel = unit_is_fortran() ? "!$acc" : "#pragma acc";
  diagnose_finding(location_of(instruction), true, "undeclared-global",
                   "a device routine uses the global `%s`, which has no `declare` directive",
                   variable->name);
  if (variable->line)
    diagnose_note((Location){unit_options->source, variable->line, 0}, "`%s` is declared here",
                  variable->name);
  diagnose_help(
      "put `%s declare create(%s)` after its declaration, and `%s update device(%s)` after "
      "the host sets it; or pass it as an argument",
      sentinel, variable->name, sentinel, variable->name);
}

ptrdiff_t global_use(Value global, Value instruction) {
  FOR_EACH (known, used)
    if (known.variable == global)
      return known_index;
  check_declared(global, instruction);
  Location where = location_of(instruction);
  Value record = ir_struct(ir_string(variable_at(global)->name), global, ir_string(where.file),
                           ir_int64(where.line));
  arrput(used, ((DeviceGlobal){global, ir_global("accord.global", record, true)}));
  return arrlen(used) - 1;
}

DeviceGlobal *globals_used(void) {
  return used;
}

void globals_finish(void) {
  if (!implicitly_declared)
    return;
  Value function =
      LLVMAddFunction(ir_module, "accord.declare", LLVMFunctionType(ir_void, NULL, 0, false));
  ir_make_internal(function);
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  Value handle = ir_call("accord_open", ir_pointer,
                         host_site_of_declare((Location){unit_options->source, 1, 0}));
  FOR_EACH (global, implicitly_declared) {
    const char *name = variable_at(global)->name;
    ir_call("accord_add_section", ir_i32, handle, host_operand(name, name, ACCORD_COPYIN, 0),
            ir_null(), global, ir_int64(ir_size_of(LLVMGlobalGetValueType(global))), ir_int32(0),
            ir_null());
  }
  ir_call("accord_enter", ir_void, handle);
  ir_call("accord_close", ir_void, handle);
  LLVMBuildRetVoid(ir_builder);
  ir_run_at("llvm.global_ctors", function, PRIORITY_DECLARE);
}
