// Lowers Fortran: follows the program units of a file, and places `routine` and `declare`.
#include "front/cuf.h"
#include "front/fortran_body.h"
#include "front/fortran_markers.h"
#include "front/fortran_modules.h"
#include "front/grammar.h"
#include "front/lower.h"
#include "support/list.h"
#include "support/text.h"

typedef struct Lowerer {
  Body body;
  Statement *statement;
  Directive **routines; // list of the unnamed ones that stand before their procedure
} Lowerer;

static const char *find_name(void *context, const char *name) {
  return scope_find(((Lowerer *)context)->body.scope, name).value;
}

static void open_scope(Lowerer *lowerer, Classified classified) {
  Scope *scope = lowerer->body.scope = scope_open(lowerer->body.scope, classified);
  scope->declarations = &lowerer->statement->after;
  if (scope->depth > LOWER_MAX_NESTING) {
    diagnose_error(lowerer->statement->line.location, "scopes are nested more than %d deep",
                   LOWER_MAX_NESTING);
    lowerer->body.nesting.too_deep = true;
  }
  if (classified.form != FORM_PROCEDURE)
    return;
  FOR_EACH (routine, lowerer->routines)
    routine->routine = scope->name;
  lowerer->routines = NULL;
}

// A main program needs no `program` statement.
static Scope *current_scope(Lowerer *lowerer) {
  if (!lowerer->body.scope) {
    open_scope(lowerer, (Classified){.form = FORM_MAIN, .start = ""});
    lowerer->body.scope->declarations = &lowerer->statement->before;
  }
  return lowerer->body.scope;
}

static void place_module_declares(Scope *module, Statement *end) {
  if (!module->declares)
    return;
  fortran_module_record_declares(module);
  if (!module->has_contains)
    arrput(end->before, ((Line){end->line.location, 0, "contains"}));
  FOR_EACH (declare, module->declares)
    fortran_markers_declare(&end->before, declare, module);
}

// The current statement is executable, or ends the part in which such statements may stand.
static void reach_executable(Lowerer *lowerer) {
  Scope *scope = current_scope(lowerer);
  if (scope->executable || (scope->form != FORM_PROCEDURE && scope->form != FORM_MAIN))
    return;
  scope->executable = true;
  FOR_EACH (declare, scope->declares)
    fortran_markers_begin(&lowerer->statement->before, declare, scope);
}

static bool is_interface_body(const Scope *scope) {
  return scope->parent && scope->parent->form == FORM_INTERFACE;
}

static const char *module_name(Scope *scope) {
  const Scope *module = scope_enclosing(scope, FORM_MODULE, FORM_MODULE);
  return module ? module->name : NULL;
}

// ---- Directives ----

static void lower_routine(Lowerer *lowerer, Directive *directive) {
  Scope *scope = lowerer->body.scope;
  directive->module = module_name(scope);
  nesting_add(&lowerer->body.nesting, directive);
  if (directive->routine)
    return;
  if (scope_position(scope) <= POSITION_CONTAINS)
    arrput(lowerer->routines, directive);
  else if (scope->form == FORM_PROCEDURE)
    directive->routine = scope->name;
}

static void lower_declare(Lowerer *lowerer, Directive *directive) {
  Scope *scope = current_scope(lowerer);
  if (is_interface_body(scope))
    return; // it describes the procedure's own body, which repeats it
  directive->module = module_name(scope);
  directive->global = scope->form == FORM_MODULE;
  nesting_add(&lowerer->body.nesting, directive);
  if (scope->form == FORM_BLOCK || scope->form == FORM_TYPE || scope->form == FORM_INTERFACE ||
      scope->is_block_data || (scope->executable && !directive->global)) {
    diagnose_error(directive->location,
                   "`declare` must stand among the declarations of a module or a procedure");
    diagnose_help("for a part of a procedure, use a `data` construct");
  } else
    arrput(scope->declares, directive);
}

static bool may_execute(const Scope *scope) {
  bool in_body = scope->form == FORM_PROCEDURE || scope->form == FORM_MAIN;
  return scope->form == FORM_BLOCK ||
         (in_body && !scope->has_contains && !scope->is_block_data && !is_interface_body(scope));
}

static void lower_directive(Lowerer *lowerer) {
  Line line = lowerer->statement->line;
  Names names = {find_name, lowerer};
  Parsed parsed = parse_directive(line.text, line.location, LANGUAGE_FORTRAN, &names);
  Directive *directive = parsed.directive;
  if (!directive)
    return;
  if (parsed.is_end && !directive_is(directive, ON_CONSTRUCT))
    diagnose_error(line.location, "`%s` has no `end` directive", directive_title(directive));
  else if (directive->kind == DIRECTIVE_ROUTINE)
    lower_routine(lowerer, directive);
  else if (directive->kind == DIRECTIVE_DECLARE)
    lower_declare(lowerer, directive);
  else if (!may_execute(current_scope(lowerer)))
    report_outside_procedure(directive);
  else {
    reach_executable(lowerer);
    body_directive(&lowerer->body, lowerer->statement, parsed);
  }
}

// ---- Statements ----

static void end_executable_part(Lowerer *lowerer) {
  reach_executable(lowerer);
  if (is_interface_body(lowerer->body.scope))
    return;
  body_finish(&lowerer->body);
  while (lowerer->body.scope->form == FORM_BLOCK)
    lowerer->body.scope = lowerer->body.scope->parent;
}

static void lower_executable(Lowerer *lowerer, Classified classified) {
  Scope *scope = current_scope(lowerer);
  if (classified.form == FORM_ASSIGNMENT && !scope->executable && scope->form != FORM_BLOCK &&
      !lowerer->body.waiting.directive && scope_is_statement_function(scope, classified.start))
    return;
  reach_executable(lowerer);
  body_statement(&lowerer->body, lowerer->statement, classified);
  if (classified.form == FORM_BLOCK)
    open_scope(lowerer, classified);
  else if (scope->form == FORM_BLOCK && classified.form == FORM_END_BLOCK)
    lowerer->body.scope = scope->parent;
}

static void lower_specification(Lowerer *lowerer, Classified classified) {
  Scope *scope = current_scope(lowerer);
  scope_declare(scope, classified);
  if (classified.form == FORM_PROLOGUE && !scope->executable)
    scope->declarations = &lowerer->statement->after;
}

static void close_scope(Lowerer *lowerer) {
  reach_executable(lowerer);
  Scope *scope = lowerer->body.scope;
  if (scope->form == FORM_MODULE)
    place_module_declares(scope, lowerer->statement);
  lowerer->body.scope = scope->parent;
}

static void lower_statement(Lowerer *lowerer) {
  Scope *scope = lowerer->body.scope;
  Classified classified = fortran_classify(lowerer->statement->squeezed, scope_position(scope));
  if (scope && scope->form == FORM_TYPE && classified.form != FORM_END_TYPE)
    return;
  switch (classified.form) {
  case FORM_INTERFACE:
  case FORM_TYPE:
    current_scope(lowerer);
    __attribute__((fallthrough));
  case FORM_MODULE:
  case FORM_MAIN:
  case FORM_PROCEDURE:
    open_scope(lowerer, classified);
    break;
  case FORM_CONTAINS:
    end_executable_part(lowerer);
    lowerer->body.scope->has_contains = true;
    break;
  case FORM_END_UNIT:
    end_executable_part(lowerer);
    __attribute__((fallthrough));
  case FORM_END_INTERFACE:
  case FORM_END_TYPE:
    close_scope(lowerer);
    break;
  case FORM_PROLOGUE:
  case FORM_ENTITIES:
  case FORM_PARAMETER:
  case FORM_COMMON:
  case FORM_SPECIFICATION:
    lower_specification(lowerer, classified);
    break;
  default:
    lower_executable(lowerer, classified);
  }
}

static void lower_foreign(Lowerer *lowerer) {
  const char *openmp = after_prefix(lowerer->statement->squeezed, "!$omp");
  if (openmp && lowerer->body.scope && !after_prefix(openmp, "declare") &&
      !after_prefix(openmp, "threadprivate") && !after_prefix(openmp, "requires"))
    reach_executable(lowerer);
}

static void finish_file(Body *body) {
  body_finish(body);
  for (const Scope *scope = body->scope; scope; scope = scope->parent)
    if (scope->declares && !scope->executable)
      diagnose_error(scope->declares[0]->location, "the program unit of this `declare` has no end");
}

static void check_routines(const Nesting *nesting) {
  FOR_EACH (directive, nesting->directives)
    if (directive->kind == DIRECTIVE_ROUTINE && !directive->routine) {
      diagnose_error(directive->location, "`routine` must stand in a subroutine or a function");
      diagnose_help("to mark a procedure that is defined elsewhere, write `routine(name)`");
    }
}

Lowered lower_fortran(const char *preprocessed, size_t length, const char *source_name,
                      const FortranOptions *options) {
  Statement *statements = fortran_source_read(preprocessed, length, source_name, options);
  if (!statements)
    return (Lowered){0};
  CufLowered cuda = options->cuda ? cuf_lower(statements, options) : (CufLowered){0};
  statements = options->cuda ? cuda.statements : statements;
  Lowerer lowerer = {0};
  for (ptrdiff_t i = 0; i < arrlen(statements) && !lowerer.body.nesting.too_deep; i++) {
    lowerer.statement = &statements[i];
    if (statements[i].kind == LINE_CODE)
      lower_statement(&lowerer);
    else if (statements[i].kind == LINE_OPENACC)
      lower_directive(&lowerer);
    else
      lower_foreign(&lowerer);
  }
  if (!lowerer.body.nesting.too_deep)
    finish_file(&lowerer.body);
  check_routines(&lowerer.body.nesting);
  Lowered lowered = {.directives = lowerer.body.nesting.directives, .needs_gpu = cuda.needs_gpu};
  cuf_mark_directives(&cuda, lowered.directives);
  lowered.text = fortran_source_write(statements, &lowered.length);
  return lowered;
}
