// Lowers Fortran: follows the program units of a file, and places `routine` and `declare`.
#include "front/fortran/lower.h"

#include "front/directives/grammar.h"
#include "front/directives/limits.h"
#include "front/fortran/body.h"
#include "front/fortran/markers.h"
#include "front/fortran/modules.h"
#include "front/fortran/names.h"
#include "front/fortran/routines.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

typedef struct Lowerer {
  Body body;
  Statement *statement;
  FortranNames names;
  FortranScope **scopes;    // list of all so far
  FortranRoutine *routines; // list
  Directive **waiting;      // list of the unnamed ones that stand before their procedure
} Lowerer;

static bool has_name(const char *text) {
  Span tokens = tokens_of(text, LANGUAGE_FORTRAN);
  for (const Token *at = tokens.first; at < tokens.end; at++)
    if (at->kind == TOKEN_NAME)
      return true;
  return false;
}

// The names in a value from a module in use would be sought in the wrong scope.
static const char *find_name(void *context, const char *name) {
  Lowerer *lowerer = context;
  Entity entity = fortran_names_find(&lowerer->names, lowerer->body.scope, name);
  bool is_own = entity.owner == scope_declaring(lowerer->body.scope, name);
  if (!is_own && entity.value && has_name(entity.value))
    return NULL;
  return entity.value;
}

static void open_scope(Lowerer *lowerer, Classified classified) {
  FortranScope *scope = lowerer->body.scope = scope_open(lowerer->body.scope, classified);
  scope->declarations = &lowerer->statement->after;
  scope->line = lowerer->statement->line.location.line;
  fortran_names_add(&lowerer->names, scope);
  arrput(lowerer->scopes, scope);
  if (scope->depth > LOWER_MAX_NESTING) {
    diagnose_error(lowerer->statement->line.location, "scopes are nested more than %d deep",
                   LOWER_MAX_NESTING);
    lowerer->body.nesting.too_deep = true;
  }
  if (classified.form != FORM_PROCEDURE)
    return;
  FOR_EACH (directive, lowerer->waiting) {
    directive->routine = scope->name;
    arrput(lowerer->routines, ((FortranRoutine){directive, scope, true}));
  }
  lowerer->waiting = NULL;
}

// A main program needs no `program` statement.
static FortranScope *current_scope(Lowerer *lowerer) {
  if (!lowerer->body.scope) {
    open_scope(lowerer, UNNAMED_MAIN);
    lowerer->body.scope->declarations = &lowerer->statement->before;
  }
  return lowerer->body.scope;
}

static void place_module_declares(FortranScope *module, Statement *end) {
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
  FortranScope *scope = current_scope(lowerer);
  if (scope->executable ||
      (scope->form != FORM_PROCEDURE && scope->form != FORM_MAIN && !scope->is_block))
    return;
  scope->executable = true;
  FOR_EACH (declare, scope->declares)
    fortran_markers_begin(&lowerer->statement->before, declare, scope);
}

static const char *module_name(FortranScope *scope) {
  const FortranScope *module = scope_enclosing(scope, FORM_MODULE, FORM_MODULE);
  return module ? module->name : NULL;
}

// ---- Directives ----

static void lower_routine(Lowerer *lowerer, Directive *directive) {
  FortranScope *scope = lowerer->body.scope;
  directive->module = module_name(scope);
  nesting_add(&lowerer->body.nesting, directive);
  if (!directive->routine && scope_position(scope) <= POSITION_CONTAINS) {
    arrput(lowerer->waiting, directive);
    return;
  }
  bool in_procedure = scope && scope->form == FORM_PROCEDURE;
  if (!directive->routine && in_procedure)
    directive->routine = scope->name;
  if (!directive->routine)
    return;
  bool is_own = in_procedure && text_equals(directive->routine, scope->name);
  arrput(lowerer->routines, ((FortranRoutine){directive, scope, is_own}));
}

// In a `block` it is a data construct around the executable part.
static void make_data_construct(Directive *declare) {
  declare->kind = DIRECTIVE_DATA;
  for (ptrdiff_t i = 0; i < arrlen(declare->clauses); i++)
    if (declare->clauses[i].kind == CLAUSE_DEVICE_RESIDENT)
      declare->clauses[i].kind = CLAUSE_CREATE;
}

static bool may_declare(const FortranScope *scope, const Directive *directive) {
  if (scope->is_block)
    return !scope->executable && !directive_find(directive, CLAUSE_LINK, ~0U);
  return scope->form == FORM_MODULE ||
         (!scope->executable && !scope->is_block_data &&
          (scope->form == FORM_PROCEDURE || scope->form == FORM_MAIN));
}

static void lower_declare(Lowerer *lowerer, Directive *directive) {
  FortranScope *scope = current_scope(lowerer);
  if (scope_is_interface_body(scope))
    return; // it describes the procedure's own body, which repeats it
  directive->module = module_name(scope);
  directive->global = scope->form == FORM_MODULE;
  nesting_add(&lowerer->body.nesting, directive);
  if (!may_declare(scope, directive)) {
    diagnose_error(
        directive->location,
        "`declare` must stand among the declarations of a module, a procedure or a `block`");
    diagnose_help("for a part of a procedure, use a `data` construct");
    return;
  }
  if (scope->is_block)
    make_data_construct(directive);
  arrput(scope->declares, directive);
}

static bool may_execute(const FortranScope *scope) {
  bool in_body = scope->form == FORM_PROCEDURE || scope->form == FORM_MAIN;
  return scope->form == FORM_BLOCK || (in_body && !scope->has_contains && !scope->is_block_data &&
                                       !scope_is_interface_body(scope));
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
    if (directive_find(directive, CLAUSE_IF, ~0U) || directive_find(directive, CLAUSE_SELF, ~0U))
      lowerer->body.scope->hides_merge =
          fortran_names_find(&lowerer->names, lowerer->body.scope, "merge").key;
    body_directive(&lowerer->body, lowerer->statement, parsed);
  }
}

// ---- Statements ----

static void end_executable_part(Lowerer *lowerer) {
  reach_executable(lowerer);
  if (scope_is_interface_body(lowerer->body.scope))
    return;
  body_finish(&lowerer->body);
  while (lowerer->body.scope->form == FORM_BLOCK)
    lowerer->body.scope = lowerer->body.scope->parent;
}

static void end_block(Lowerer *lowerer, FortranScope *block) {
  assert(block == lowerer->body.scope && block->parent);
  Line *end = &lowerer->statement->line;
  if (block->declares)
    statement_move_label(lowerer->statement, &lowerer->statement->before);
  for (ptrdiff_t i = arrlen(block->declares) - 1; i >= 0; i--) {
    block->declares[i]->end_line = end->location.line;
    fortran_markers_end(&lowerer->statement->before, block->declares[i]);
  }
  lowerer->body.scope = block->parent;
}

static void lower_executable(Lowerer *lowerer, Classified classified) {
  FortranScope *scope = current_scope(lowerer);
  if (classified.form == FORM_ASSIGNMENT && !scope->executable && scope->form != FORM_BLOCK &&
      !lowerer->body.waiting.directive &&
      fortran_names_is_statement_function(&lowerer->names, scope, classified.start))
    return;
  reach_executable(lowerer);
  body_statement(&lowerer->body, lowerer->statement, classified);
  if (classified.form == FORM_BLOCK)
    open_scope(lowerer, classified);
  else if (scope->form == FORM_BLOCK && classified.form == FORM_END_BLOCK)
    end_block(lowerer, scope);
}

static void lower_specification(Lowerer *lowerer, Classified classified) {
  FortranScope *scope = current_scope(lowerer);
  scope_declare(scope, classified);
  if (classified.form == FORM_PROLOGUE && !scope->executable)
    scope->declarations = &lowerer->statement->after;
}

static void close_scope(Lowerer *lowerer) {
  reach_executable(lowerer);
  FortranScope *scope = lowerer->body.scope;
  if (scope->form == FORM_MODULE)
    place_module_declares(scope, lowerer->statement);
  lowerer->body.scope = scope->parent;
}

static void lower_statement(Lowerer *lowerer) {
  FortranScope *scope = lowerer->body.scope;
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
  for (const FortranScope *scope = body->scope; scope; scope = scope->parent)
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

Directive **fortran_lower(Statement *statements, const FortranOptions *options) {
  Lowerer lowerer = {.names.options = options};
  for (ptrdiff_t i = 0; i < arrlen(statements) && !lowerer.body.nesting.too_deep; i++) {
    assert(!statements[i].before && !statements[i].after);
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
  // A procedure may be defined after the directive that names it.
  fortran_routines_settle(&lowerer.names, lowerer.routines);
  if (lowerer.body.nesting.directives)
    fortran_routines_import(options, lowerer.scopes, &lowerer.body.nesting);
  return lowerer.body.nesting.directives;
}
