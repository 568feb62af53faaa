// A caller must know a routine's level to leave it the lanes, and flang's module files do not say.
// So a module gets a constant that lists those above `seq`, as in ",smooth:vector,sweep:gang,".
//
// A caller may reach a procedure by a generic name, or through a type, from a module that it never
// names. So it takes the lists of all modules that it depends on.
#include "front/fortran/routines.h"

#include "abi/abi.h"
#include "front/directives/clause.h"
#include "front/fortran/modules.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <string.h>

#define LEVELS_CONSTANT "accord_routines"

static const ClauseKind levels[] = {CLAUSE_GANG, CLAUSE_WORKER, CLAUSE_VECTOR};

// ---- This file's ----

// Modules, and the procedures that contain others, may each have a procedure of the same name.
static void find_definitions(FortranNames *names, FortranRoutine routine) {
  Directive *directive = routine.directive;
  FortranScope *scope = routine.scope;
  if (!routine.is_own)
    directive->definition_line = fortran_names_definition(names, scope, directive->routine);
  else if (scope_is_interface_body(scope))
    directive->definition_line = fortran_names_definition(names, scope->parent, directive->routine);
  else
    directive->definition_line = scope->line;
  for (ptrdiff_t i = 0; i < arrlen(directive->clauses); i++) {
    Clause *clause = &directive->clauses[i];
    if (clause->name && !clause->name_is_string)
      clause->definition_line = fortran_names_definition(names, scope, clause->name);
  }
}

// The symbol and the debug info know a procedure that has a binding label only by that.
static const char *outside_name(FortranNames *names, FortranRoutine routine) {
  const FortranScope *procedure = routine.scope;
  if (!routine.is_own)
    procedure = fortran_names_find(names, routine.scope, routine.directive->routine).procedure;
  return procedure && procedure->label ? procedure->label : routine.directive->routine;
}

// Null unless the procedure is among a module's own entities. Nothing uses a submodule.
static FortranScope *module_of(FortranRoutine routine) {
  FortranScope *home = routine.is_own ? routine.scope->parent : routine.scope;
  if (home && home->form == FORM_INTERFACE)
    home = home->parent;
  return home && home->form == FORM_MODULE && !home->ancestor ? home : NULL;
}

static const char *level_entry(const Directive *directive) {
  for (size_t i = 0; i < COUNT_OF(levels); i++)
    if (directive_find(directive, levels[i], ACCORD_ON_GPU))
      return arena_format("%s:%s", directive->routine, clause_spelling(levels[i]));
  return NULL;
}

typedef struct ModuleLevels {
  FortranScope *module;
  const char **entries; // list
} ModuleLevels;

static ModuleLevels *levels_of(ModuleLevels **all, FortranScope *module) {
  FOR_EACH (known, *all)
    if (known.module == module)
      return &(*all)[known_index];
  arrput(*all, ((ModuleLevels){module, NULL}));
  return &arrlast(*all);
}

void fortran_routines_settle(FortranNames *names, FortranRoutine *routines) {
  ModuleLevels *all = NULL;
  FOR_EACH (routine, routines) {
    find_definitions(names, routine);
    routine.directive->routine = outside_name(names, routine);
    const char *entry = level_entry(routine.directive);
    FortranScope *module = module_of(routine);
    if (!module || !entry)
      continue;
    ModuleLevels *own = levels_of(&all, module);
    arrput(own->entries, entry);
  }
  FOR_EACH (own, all)
    fortran_module_record(own.module, LEVELS_CONSTANT, own.entries, routines->directive->location);
}

// ---- Other files' ----

static void import_entry(Nesting *nesting, const char *module, const char *entry) {
  const char *colon = strrchr(entry, ':');
  for (size_t i = 0; colon && i < COUNT_OF(levels); i++) {
    if (!text_equals(colon + 1, clause_spelling(levels[i])))
      continue;
    Directive *directive = ARENA_NEW(Directive);
    *directive = (Directive){.kind = DIRECTIVE_ROUTINE,
                             .text = arena_format("routine %s", colon + 1),
                             .implicit = true,
                             .routine = arena_copy(entry, colon - entry),
                             .module = module};
    clause_add(directive, levels[i]);
    nesting_add(nesting, directive);
  }
}

typedef struct Modules {
  const char **pending; // list
  struct {
    const char *key;
    bool value;
  } *seen;
} Modules;

static void note_module(Modules *modules, const char *name) {
  if (!name || shget(modules->seen, name))
    return;
  shput(modules->seen, name, true);
  arrput(modules->pending, name);
}

// The file of a module that is defined here may be an old one.
void fortran_routines_import(const FortranOptions *options, FortranScope **scopes,
                             Nesting *nesting) {
  Modules modules = {0};
  FOR_EACH (scope, scopes)
    if (scope->form == FORM_MODULE)
      shput(modules.seen, scope->name, true);
  FOR_EACH (scope, scopes) {
    note_module(&modules, scope->ancestor);
    note_module(&modules, scope->parent_file);
    FOR_EACH (use, scope->uses)
      note_module(&modules, use.module);
  }
  FOR_EACH (module, modules.pending) {
    const char *text = fortran_module_text(options, module);
    FOR_EACH_OF (entry, fortran_module_list(text, LEVELS_CONSTANT))
      import_entry(nesting, module, entry);
    FOR_EACH_OF (used, fortran_module_uses(text))
      note_module(&modules, used);
  }
}
