// Which functions have a device version, and under which name.
#include "middle/routines.h"

#include "abi/abi.h"
#include "front/markers.h"
#include "middle/clang.h"
#include "middle/flang.h"
#include "middle/info.h"

#include <stdlib.h>

typedef struct RoutineMap {
  Value key;
  const Directive *value;
} RoutineMap;

// A function that the name in a bind clause can mean.
typedef struct Binding {
  const Clause *clause;
  Value function;
} Binding;

// The unit's, from routines_find on.
static RoutineMap *routines;
static Binding *bindings; // list

static bool is_named(Value function, const char *name) {
  return text_equals(ir_name(function), clang_unqualified_name(name)) ||
         clang_is_instance_of(function_name(function), name);
}

// In Fortran the front has found out which of the procedures of one name is meant.
static bool is_defined_at(Value function, unsigned line) {
  if (!unit_is_fortran())
    return true;
  if (LLVMIsDeclaration(function))
    return line == 0;
  return line == location_of_function(function).line;
}

static void read_annotation(Value function, const char *text) {
  const char *routine = after_prefix(text, MARKER_ROUTINE_ANNOTATION);
  const char *bind = after_prefix(text, MARKER_BIND_ANNOTATION);
  if (routine) {
    hmput(routines, function, unit_options->directives[strtol(routine, NULL, 10)]);
  } else if (bind) {
    char *dot;
    const Directive *directive = unit_options->directives[strtol(bind, &dot, 10)];
    arrput(bindings, ((Binding){&directive->clauses[strtol(dot + 1, NULL, 10)], function}));
  }
}

static void read_annotations(void) {
  Value table = LLVMGetNamedGlobal(ir_module, "llvm.global.annotations");
  if (!table)
    return;
  FOR_EACH_OF (entry, ir_operands(LLVMGetInitializer(table))) {
    size_t length;
    const char *text = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(entry, 1)), &length);
    Value function = LLVMGetOperand(entry, 0);
    if (LLVMIsAFunction(function))
      read_annotation(function, text);
  }
  LLVMDeleteGlobal(table);
}

// What a module's file says of a procedure yields to this file's own word.
static bool is_marked_by(Value function, const Directive *directive) {
  if (!is_defined_at(function, directive->definition_line))
    return false;
  if (!directive->implicit)
    return true;
  const char *own = flang_module_procedure_symbol(directive->module, directive->routine);
  return !routine_of(function) &&
         (!flang_is_in_module(function) || text_equals(ir_name(function), own));
}

static void match_names(void) {
  struct {
    const char *key;
    const Directive **value; // list
  } *named = NULL;
  FOR_EACH (directive, unit_options->directives)
    if (directive->kind == DIRECTIVE_ROUTINE && directive->routine) {
      const Directive **alike = shget(named, clang_unqualified_name(directive->routine));
      arrput(alike, directive);
      shput(named, clang_unqualified_name(directive->routine), alike);
    }
  for (Value next = LLVMGetFirstFunction(ir_module); named && next;
       next = LLVMGetNextFunction(next)) {
    const Directive **alike = shget(named, clang_template_name(function_name(next)));
    FOR_EACH (directive, alike)
      if (is_marked_by(next, directive))
        hmput(routines, next, directive);
  }
}

void routines_find(void) {
  routines = NULL;
  bindings = NULL;
  read_annotations();
  match_names();
  for (ptrdiff_t i = 0; i < hmlen(routines); i++)
    if (!LLVMIsDeclaration(routines[i].key))
      info_add(function_name(routines[i].key), location_of_function(routines[i].key),
               "Generating acc %s", routines[i].value->text);
}

const Directive *routine_of(Value function) {
  return hmget(routines, function);
}

const Directive *routine_around(Value token) {
  int64_t id = ir_constant_operand(token, 1);
  return id < 0 ? NULL : unit_options->directives[id];
}

static bool is_meant_by(const Clause *bind, Value function) {
  FOR_EACH (binding, bindings)
    if (binding.clause == bind && binding.function == function)
      return true;
  return !bind->name_is_annotated && is_named(function, bind->name) &&
         (bind->name_is_string || is_defined_at(function, bind->definition_line));
}

static const char *symbol_named_by(const Clause *bind) {
  if (unit_is_fortran() && !bind->name_is_string)
    return flang_external_symbol(bind->name);
  return bind->name;
}

Value routine_bound(Value function) {
  const Directive *directive = routine_of(function);
  if (!directive)
    return function;
  const Clause *bind = directive_find(directive, CLAUSE_BIND, ACCORD_ON_GPU);
  if (!bind)
    return function;
  Value found = NULL;
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    if (is_meant_by(bind, next) &&
        (!found || LLVMGlobalGetValueType(next) == LLVMGlobalGetValueType(function)))
      found = next;
  if (!found) {
    found = LLVMAddFunction(ir_module, symbol_named_by(bind), LLVMGlobalGetValueType(function));
    hmput(routines, found, directive);
  }
  return found;
}

RoutineLevel routine_level_named(const Directive *directive) {
  if (directive_find(directive, CLAUSE_GANG, ACCORD_ON_GPU))
    return ROUTINE_GANG;
  if (directive_find(directive, CLAUSE_WORKER, ACCORD_ON_GPU))
    return ROUTINE_WORKER;
  return directive_find(directive, CLAUSE_VECTOR, ACCORD_ON_GPU) ? ROUTINE_VECTOR : ROUTINE_SEQ;
}

// One that is bound to a function of this file stands for that, since a Fortran caller does not see
// the clause.
bool routine_is_exported(Value function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  if (!routine_of(function) || LLVMIsDeclaration(function) ||
      (linkage != LLVMExternalLinkage && linkage != LLVMWeakODRLinkage &&
       linkage != LLVMWeakAnyLinkage))
    return false;
  Value target = routine_bound(function);
  Type type = LLVMGlobalGetValueType(target);
  return target == function || (!LLVMIsDeclaration(target) && !LLVMIsFunctionVarArg(type) &&
                                type == LLVMGlobalGetValueType(function));
}

Value *routines_exported(void) {
  Value *exported = NULL;
  for (ptrdiff_t i = 0; i < hmlen(routines); i++) {
    Value function = routines[i].key;
    if (routine_is_exported(function))
      arrput(exported, function);
  }
  return exported;
}
