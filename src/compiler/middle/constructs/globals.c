// Global and module variables as device code sees them.
#include "middle/constructs/globals.h"

#include "abi/abi.h"
#include "middle/commons.h"
#include "middle/constructs/host_records.h"
#include "middle/flang.h"
#include "middle/variables.h"

#include <assert.h>

#define CONSTRUCTOR "accord.declare"

typedef struct Declaration {
  Value global;
  const char *name;
  unsigned action;
  Location where;
} Declaration;

static DeviceGlobal *used;
static Declaration *at_start;
static Set *asked; // of their modules

void globals_start(void) {
  used = NULL;
  at_start = NULL;
  asked = NULL;
}

static bool is_module_variable(Value global) {
  return LLVMIsAGlobalVariable(global) && unit_is_fortran() && flang_is_in_module(global);
}

void global_declare(Value global) {
  FOR_EACH_OF (other, commons_overlapping(global))
    variable_at(other)->is_declared = true;
}

void global_declare_at_start(Value global, const char *name, unsigned action, Location where) {
  assert(LLVMIsAGlobalVariable(global));
  assert(!LLVMGetNamedFunction(ir_module, CONSTRUCTOR) && "it is too late to declare");
  FOR_EACH (known, at_start)
    if (known.global == global)
      return;
  arrput(at_start, ((Declaration){global, name, action, where}));
}

static bool is_declared_by_module(Value global) {
  ModuleVariable variable;
  return flang_read_module_variable(global, &variable) &&
         unit_options->module_declares(variable.module, variable.name);
}

bool global_is_declared(Value global) {
  Value block = commons_block_of(global);
  Value symbol = block ? block : global;
  if (is_module_variable(symbol) && LLVMIsDeclaration(symbol) && set_add(&asked, global))
    variable_at(global)->is_declared |= is_declared_by_module(symbol);
  return LLVMIsAGlobalVariable(global) && variable_at(global)->is_declared;
}

bool global_needs_mapping(Value value) {
  return LLVMIsAGlobalVariable(value) &&
         (!LLVMIsGlobalConstant(value) || LLVMIsDeclaration(value)) &&
         !(unit_is_fortran() && flang_is_generated_constant(value));
}

static void check_declared(Value global, Value instruction) {
  const Variable *variable = variable_at(global);
  if (LLVMIsThreadLocal(global)) {
    diagnose_error(location_of(instruction), "a device routine cannot use the thread-local `%s`",
                   variable->name);
    diagnose_help("pass it as an argument");
    return;
  }
  // Another file's module variable may also get its device copy from a data directive.
  if (variable->is_declared ||
      (is_module_variable(global) && LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global)))
    return;
  if (unit_is_fortran() && flang_is_in_main_program(global))
    return;
  if (variable->is_local || LLVMIsGlobalConstant(global)) {
    global_declare_at_start(global, variable->name, ACCORD_COPYIN,
                            (Location){unit_options->source, 1, 0});
    return;
  }
  const char *sentinel = unit_is_fortran() ? "!$acc" : "#pragma acc";
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_UNDECLARED_GLOBAL, diagnostic_place(location_of(instruction)),
      "a device routine uses the global `%s`, which has no `declare` directive", variable->name);
  if (variable->line)
    accord_finding_note(&finding,
                        diagnostic_place((Location){unit_options->source, variable->line, 0}),
                        "`%s` is declared here", variable->name);
  accord_finding_help(
      &finding,
      "put `%s declare create(%s)` after its declaration, and `%s update device(%s)` after "
      "the host sets it; or pass it as an argument",
      sentinel, variable->name, sentinel, variable->name);
  diagnose_finding(&finding);
}

ptrdiff_t global_use(Value global, Value instruction) {
  assert(LLVMIsAGlobalVariable(global));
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

static void build_declaration(Declaration declaration) {
  Value global = declaration.global;
  Value handle = ir_call("accord_open", ir_pointer, host_site_of_declare(declaration.where));
  Value operand = host_operand(declaration.name, declaration.name, declaration.action, 0);
  if (descriptor_rank(LLVMGlobalGetValueType(global)) >= 0 && declaration.action != ACCORD_COPYIN)
    ir_call("accord_add_descriptor", ir_i32, handle, operand, global, global, ir_null());
  else
    ir_call("accord_add_section", ir_i32, handle, operand, ir_null(), global,
            ir_int64(ir_size_of(LLVMGlobalGetValueType(global))), ir_int32(0), ir_null());
  ir_call("accord_enter", ir_void, handle);
  ir_call("accord_close", ir_void, handle);
}

void globals_finish(void) {
  if (!at_start)
    return;
  Value function =
      LLVMAddFunction(ir_module, CONSTRUCTOR, LLVMFunctionType(ir_void, NULL, 0, false));
  ir_make_internal(function);
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  FOR_EACH (declaration, at_start)
    build_declaration(declaration);
  LLVMBuildRetVoid(ir_builder);
  ir_run_at("llvm.global_ctors", function, PRIORITY_DECLARE);
}
