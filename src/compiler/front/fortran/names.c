// Finds a Fortran name through host and use association, in this file and in module files.
#include "front/fortran/names.h"

#include "front/fortran/modules.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <string.h>

// Gives the scope that the next statement is in.
static FortranScope *read_statement(FortranScope *scope, const Statement *statement) {
  Classified classified = fortran_classify(statement->squeezed, scope_position(scope));
  Form form = classified.form;
  if (!scope)
    return form == FORM_MODULE ? scope_open(NULL, classified) : NULL;
  if (scope->form == FORM_TYPE)
    return form == FORM_END_TYPE ? scope->parent : scope;
  if (form == FORM_PROCEDURE || form == FORM_INTERFACE || form == FORM_TYPE)
    return scope_open(scope, classified);
  if (scope->parent && (form == FORM_END_UNIT || form == FORM_END_INTERFACE))
    return scope->parent;
  scope->has_contains |= form == FORM_CONTAINS;
  scope_declare(scope, classified);
  return scope;
}

// A module's file is Fortran: its declarations, one to a line.
static FortranScope *read_module(const char *text) {
  FortranScope *scope = NULL;
  for (const char *at = text; *at; at = line_end(at) + (*line_end(at) != '\0'))
    FOR_EACH_OF (statement, fortran_source_parse(arena_copy(at, line_end(at) - at), NOWHERE))
      if (statement.kind == LINE_CODE)
        scope = read_statement(scope, &statement);
  return scope_enclosing(scope, FORM_MODULE, FORM_MODULE);
}

static FortranScope *module_named(FortranNames *names, const char *name) {
  if (shgeti(names->modules, name) < 0)
    shput(names->modules, name, read_module(fortran_module_text(names->options, name)));
  return shget(names->modules, name);
}

static Entity find_in(FortranNames *names, FortranScope *scope, const char *name);

// Remembering the answers keeps the search linear, and ends it if stale files use each other.
static Entity find_in_module(FortranNames *names, const char *module, const char *name) {
  const char *key = arena_format("%s %s", module, name);
  if (shgeti(names->exported, key) < 0) {
    shputs(names->exported, ((Entity){.key = key}));
    FortranScope *scope = module_named(names, module);
    Entity found = {0};
    if (scope)
      found = find_in(names, scope, name);
    found.key = key;
    shputs(names->exported, found);
  }
  return shgets(names->exported, key);
}

static bool is_private(FortranScope *module, const char *name) {
  if (shgeti(module->access, name) >= 0)
    return shget(module->access, name);
  return module->is_private;
}

// The module's own name for `local`, or null if the statement does not bring that name in.
static const char *imported_as(UseStatement use, const char *local) {
  bool is_hidden = use.is_only;
  FOR_EACH_OF (item, span_split(use.items, ",")) {
    if (!span_is_empty(item) && token_is(item.first, local))
      return token_name(item.end - 1);
    is_hidden |= !span_is_empty(item) && token_is(item.end - 1, local);
  }
  return is_hidden ? NULL : local;
}

static Entity find_through(FortranNames *names, UseStatement use, const char *name) {
  if (!use.module)
    return (Entity){0};
  const char *own = imported_as(use, name);
  if (!own)
    return (Entity){0};
  FortranScope *module = module_named(names, use.module);
  if (!module || is_private(module, own))
    return (Entity){0};
  return find_in_module(names, use.module, own);
}

static Entity find_in(FortranNames *names, FortranScope *scope, const char *name) {
  if (shgeti(scope->entities, name) >= 0)
    return shgets(scope->entities, name);
  FOR_EACH (use, scope->uses) {
    Entity found = find_through(names, use, name);
    if (found.owner)
      return found;
  }
  if (scope->ancestor)
    return find_in_module(names, scope->parent_file, name);
  return (Entity){0};
}

Entity fortran_names_find(FortranNames *names, FortranScope *scope, const char *name) {
  for (; scope; scope = scope->parent) {
    Entity found = find_in(names, scope, name);
    if (found.owner)
      return found;
  }
  return (Entity){0};
}

// `module procedure` takes its dummies from its interface.
static void inherit_dummies(FortranNames *names, FortranScope *procedure) {
  const FortranScope *interface =
      fortran_names_find(names, procedure->parent, procedure->name).procedure;
  for (ptrdiff_t i = 0; interface && i < shlen(interface->entities); i++)
    shputs(procedure->entities, interface->entities[i]);
}

static const char *file_name(const FortranScope *module) {
  if (module->ancestor)
    return arena_format("%s-%s", module->ancestor, module->name);
  return module->name;
}

void fortran_names_add(FortranNames *names, FortranScope *scope) {
  if (scope->form == FORM_MODULE)
    shput(names->modules, file_name(scope), scope);
  if (scope->form != FORM_PROCEDURE || scope_is_interface_body(scope))
    return;
  arrput(names->procedures, scope);
  if (scope->is_separate)
    inherit_dummies(names, scope);
}

// The module whose procedure this is, or null for an external or internal one.
static const char *home_of(const FortranScope *owner) {
  if (!owner || owner->form != FORM_MODULE)
    return NULL;
  return owner->ancestor ? owner->ancestor : owner->name;
}

// Without a definition in sight, it is an external procedure or the body of a separate one.
unsigned fortran_names_definition(FortranNames *names, FortranScope *scope, const char *name) {
  Entity entity = fortran_names_find(names, scope, name);
  if (entity.procedure && !scope_is_interface_body(entity.procedure))
    return entity.procedure->line;
  const char *home = home_of(entity.owner);
  FOR_EACH (procedure, names->procedures) {
    const char *own_home = home_of(procedure->parent);
    if (text_equals(procedure->name, name) &&
        (!procedure->parent ||
         (entity.procedure && home && own_home && text_equals(home, own_home))))
      return procedure->line;
  }
  return 0;
}

bool fortran_names_is_statement_function(FortranNames *names, FortranScope *scope,
                                         const char *assignment) {
  const Token *name = tokens_of(assignment, LANGUAGE_FORTRAN).first, *arguments = name + 1;
  if (!token_opens(arguments, "(") || !token_is(token_after(arguments), "="))
    return false;
  for (const Token *at = arguments + 1; at < arguments + arguments->partner; at++)
    if (at->kind != TOKEN_NAME && !token_is(at, ","))
      return false;
  Entity entity = fortran_names_find(names, scope, token_name(name));
  return !entity.array && !entity.procedure;
}
