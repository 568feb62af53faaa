// Fortran's scopes, and the little that the lowerer must know of the names declared in them.
#include "front/fortran_scope.h"

#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

static Entity *entity_of(Scope *scope, const char *name) {
  if (shgeti(scope->entities, name) < 0)
    shputs(scope->entities, ((Entity){.key = name}));
  return shgetp(scope->entities, name);
}

// entities: name shape? ("*" length)? ("=" value)? ("," entities)?
static void declare_entities(Scope *scope, Span list, Span attributes, bool is_constant) {
  bool optional = span_find(attributes, "optional"), array = span_find(attributes, "dimension");
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (span_is_empty(item) || item.first->kind != TOKEN_NAME)
      continue;
    Entity *entity = entity_of(scope, token_name(item.first));
    entity->optional |= optional;
    entity->array |= array || token_is(item.first + 1, "(");
    if (is_constant && token_is(item.first + 1, "="))
      entity->value = span_text((Span){item.first + 2, item.end});
  }
}

static void declare_list(Scope *scope, Classified statement) {
  Span whole = tokens_of(statement.start, LANGUAGE_FORTRAN);
  const Token *colons = span_find(whole, "::");
  if (colons) {
    Span attributes = {whole.first, colons};
    declare_entities(scope, (Span){colons + 1, whole.end}, attributes,
                     span_find(attributes, "parameter"));
    return;
  }
  const char *keyword = arena_copy(statement.start, (size_t)(statement.rest - statement.start));
  declare_entities(scope, tokens_of(fortran_skip_selector(statement.rest), LANGUAGE_FORTRAN),
                   tokens_of(keyword, LANGUAGE_FORTRAN), false);
}

// common: ("/" name? "/" entities ","?)*
static void declare_common(Scope *scope, Span list) {
  Span *parts = span_split(list, "/");
  for (ptrdiff_t i = 0; i < arrlen(parts); i += 2) {
    declare_entities(scope, parts[i], (Span){0}, false);
    if (i == 0 || span_is_empty(parts[i - 1]))
      continue;
    Entity *block = entity_of(scope, arena_format("/%s/", span_text(parts[i - 1])));
    Text members = {0};
    text_add_string(&members, block->value ? block->value : "");
    FOR_EACH_OF (item, span_split(parts[i], ","))
      if (!span_is_empty(item))
        text_format(&members, "%s%s", text_length(&members) ? "," : "", token_name(item.first));
    block->value = text_finish(&members);
  }
}

void scope_declare(Scope *scope, Classified statement) {
  if (statement.form == FORM_ENTITIES)
    declare_list(scope, statement);
  else if (statement.form == FORM_COMMON)
    declare_common(scope, tokens_of(statement.rest, LANGUAGE_FORTRAN));
  else if (statement.form == FORM_PARAMETER)
    declare_entities(scope, span_without_parentheses(tokens_of(statement.rest, LANGUAGE_FORTRAN)),
                     (Span){0}, true);
  else if (statement.form == FORM_PROLOGUE)
    scope->has_use |= !after_prefix(statement.start, "imp");
}

// associations: (name "=>")? selector ("," associations)?
static void declare_associations(Scope *scope, Span list, bool selects_type) {
  FOR_EACH_OF (item, span_split(list, ","))
    if (!span_is_empty(item) && (token_is(item.first + 1, "=>") || selects_type))
      entity_of(scope, token_name(item.first));
}

Scope *scope_open(Scope *parent, Classified statement) {
  Scope *scope = ARENA_NEW(Scope);
  *scope =
      (Scope){.form = statement.form, .parent = parent, .depth = parent ? parent->depth + 1 : 0};
  Span header = tokens_of(statement.rest ? statement.rest : "", LANGUAGE_FORTRAN);
  scope->name = token_name(header.first);
  scope->is_block_data = after_prefix(statement.start, "blockdata");
  scope->is_submodule = after_prefix(statement.start, "submodule(");
  if (statement.form == FORM_PROCEDURE && !span_is_empty(header) &&
      token_opens(header.first + 1, "("))
    declare_entities(scope, token_contents(header.first + 1), (Span){0}, false);
  if (statement.form == FORM_BLOCK && token_opens(header.first, "("))
    declare_associations(scope, token_contents(header.first),
                         !after_prefix(statement.start, "selectcase"));
  return scope;
}

Scope *scope_declaring(Scope *scope, const char *name) {
  while (scope && shgeti(scope->entities, name) < 0)
    scope = scope->parent;
  return scope;
}

Entity scope_find(Scope *scope, const char *name) {
  scope = scope_declaring(scope, name);
  return scope ? shgets(scope->entities, name) : (Entity){0};
}

Scope *scope_enclosing(Scope *scope, Form one, Form other) {
  while (scope && scope->form != one && scope->form != other)
    scope = scope->parent;
  return scope;
}

bool scope_is_statement_function(Scope *scope, const char *assignment) {
  const Token *name = tokens_of(assignment, LANGUAGE_FORTRAN).first, *arguments = name + 1;
  if (!token_opens(arguments, "(") || !token_is(token_after(arguments), "="))
    return false;
  for (const Token *at = arguments + 1; at < arguments + arguments->partner; at++)
    if (at->kind != TOKEN_NAME && !token_is(at, ","))
      return false;
  const Scope *declaring = scope_declaring(scope, token_name(name));
  for (const Scope *each = scope; each != declaring; each = each->parent)
    if (each->has_use)
      return false; // it may be a module's array
  return !scope_find(scope, token_name(name)).array;
}

Position scope_position(const Scope *scope) {
  if (!scope)
    return POSITION_FILE;
  if (scope->form == FORM_INTERFACE)
    return POSITION_INTERFACE;
  if (scope->form == FORM_BLOCK)
    return POSITION_BLOCK;
  return scope->has_contains ? POSITION_CONTAINS : POSITION_BODY;
}
