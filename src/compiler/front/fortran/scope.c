// Fortran's scopes, and the little that the lowerer must know of the names declared in them.
#include "front/fortran/scope.h"

#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

static Entity *entity_of(FortranScope *scope, const char *name) {
  if (shgeti(scope->entities, name) < 0)
    shputs(scope->entities, ((Entity){.key = name, .owner = scope}));
  return shgetp(scope->entities, name);
}

// entities: name shape? ("*" length)? ("=" value)? ("," entities)?
static void declare_entities(FortranScope *scope, Span list, Span attributes, bool is_constant) {
  bool optional = span_find(attributes, "optional"), array = span_find(attributes, "dimension");
  const Token *access = span_find(attributes, "public private");
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (span_is_empty(item) || item.first->kind != TOKEN_NAME)
      continue;
    if (access)
      shput(scope->access, token_name(item.first), token_is(access, "private"));
    Entity *entity = entity_of(scope, token_name(item.first));
    entity->optional |= optional;
    entity->array |= array || token_is(item.first + 1, "(");
    if (is_constant && token_is(item.first + 1, "="))
      entity->value = span_text((Span){item.first + 2, item.end});
  }
}

static void declare_list(FortranScope *scope, Classified statement) {
  Span whole = tokens_of(statement.start, LANGUAGE_FORTRAN);
  const Token *colons = span_find(whole, "::");
  if (colons) {
    Span attributes = {whole.first, colons};
    declare_entities(scope, (Span){colons + 1, whole.end}, attributes,
                     span_find(attributes, "parameter"));
    return;
  }
  declare_entities(scope, tokens_of(fortran_skip_selector(statement.rest), LANGUAGE_FORTRAN),
                   tokens_of(fortran_keyword(statement), LANGUAGE_FORTRAN), false);
}

// common: ("/" name? "/" entities ","?)*
static void declare_common(FortranScope *scope, Span list) {
  Span *parts = span_split(list, "/");
  for (ptrdiff_t i = 0; i < arrlen(parts); i += 2) {
    declare_entities(scope, parts[i], (Span){0}, false);
    if (i == 0 || span_is_empty(parts[i - 1]))
      continue;
    Entity *block = entity_of(scope, arena_format("/%s/", span_text(parts[i - 1])));
    Text members = {0};
    if (block->value) // an earlier statement named the block too
      text_add_string(&members, block->value);
    FOR_EACH_OF (item, span_split(parts[i], ","))
      if (!span_is_empty(item))
        text_format(&members, "%s%s", text_length(&members) ? "," : "", token_name(item.first));
    block->value = text_finish(&members);
  }
}

// The names may be those of other modules, so they are not declared here.
static void declare_access(FortranScope *scope, Span list, bool is_private) {
  scope->is_private |= is_private && span_is_empty(list);
  list.first += token_is(list.first, "::");
  FOR_EACH_OF (item, span_split(list, ","))
    if (item.first + 1 == item.end)
      shput(scope->access, token_name(item.first), is_private);
}

void scope_declare(FortranScope *scope, Classified statement) {
  bool is_private = after_prefix(statement.start, "private");
  if (statement.form == FORM_SPECIFICATION &&
      (is_private || after_prefix(statement.start, "public")))
    declare_access(scope, tokens_of(statement.rest, LANGUAGE_FORTRAN), is_private);
  else if (statement.form == FORM_ENTITIES)
    declare_list(scope, statement);
  else if (statement.form == FORM_COMMON)
    declare_common(scope, tokens_of(statement.rest, LANGUAGE_FORTRAN));
  else if (statement.form == FORM_PARAMETER)
    declare_entities(scope, span_without_parentheses(tokens_of(statement.rest, LANGUAGE_FORTRAN)),
                     (Span){0}, true);
  else if (statement.form == FORM_PROLOGUE && after_prefix(statement.start, "use"))
    arrput(scope->uses, fortran_parse_use(statement.rest));
}

// associations: (name "=>")? selector ("," associations)?
static void declare_associations(FortranScope *scope, Span list, bool selects_type) {
  FOR_EACH_OF (item, span_split(list, ","))
    if (!span_is_empty(item) && (token_is(item.first + 1, "=>") || selects_type))
      entity_of(scope, token_name(item.first));
}

// submodule: "submodule" "(" ancestor (":" parent)? ")" name
static void note_ancestry(FortranScope *scope, const char *start) {
  const Token *opener = tokens_of(start, LANGUAGE_FORTRAN).first + 1;
  if (!after_prefix(start, "submodule(") || !token_opens(opener, "("))
    return;
  scope->ancestor = scope->parent_file = token_name(opener + 1);
  if (token_is(opener + 2, ":"))
    scope->parent_file = arena_format("%s-%s", scope->ancestor, token_name(opener + 3));
}

// suffix: ... "bind" "(" "c" ("," "name" "=" string)? ")" ...
static const char *binding_label(Span header) {
  for (const Token *at = header.first + 1; at < header.end; at = token_after(at)) {
    if (!token_is(at, "bind") || !token_opens(at + 1, "("))
      continue;
    const Token *last = token_contents(at + 1).end - 1;
    if (last->kind == TOKEN_STRING && token_is(last - 1, "="))
      return arena_copy(last->text + 1, last->length - 2);
  }
  return NULL;
}

static void declare_procedure(FortranScope *procedure, Span header) {
  procedure->label = binding_label(header);
  FortranScope *owner = procedure->parent;
  if (scope_is_interface_body(procedure))
    owner = owner->parent;
  if (owner && !procedure->is_separate)
    entity_of(owner, procedure->name)->procedure = procedure;
}

FortranScope *scope_open(FortranScope *parent, Classified statement) {
  assert(statement.form == FORM_BLOCK ||
         (statement.form >= FORM_MODULE && statement.form <= FORM_TYPE));
  FortranScope *scope = ARENA_NEW(FortranScope);
  *scope = (FortranScope){.form = statement.form, .parent = parent};
  if (parent)
    scope->depth = parent->depth + 1;
  Span header = tokens_of(statement.rest, LANGUAGE_FORTRAN);
  scope->name = token_name(header.first);
  scope->is_block_data = after_prefix(statement.start, "blockdata");
  scope->is_block = statement.form == FORM_BLOCK && text_equals(statement.start, "block");
  scope->is_separate = after_prefix(statement.start, "moduleprocedure");
  if (statement.form == FORM_MODULE)
    note_ancestry(scope, statement.start);
  if (statement.form == FORM_PROCEDURE)
    declare_procedure(scope, header);
  if (statement.form == FORM_PROCEDURE && !span_is_empty(header) &&
      token_opens(header.first + 1, "("))
    declare_entities(scope, token_contents(header.first + 1), (Span){0}, false);
  if (statement.form == FORM_BLOCK && token_opens(header.first, "("))
    declare_associations(scope, token_contents(header.first),
                         !after_prefix(statement.start, "selectcase"));
  return scope;
}

FortranScope *scope_declaring(FortranScope *scope, const char *name) {
  while (scope && shgeti(scope->entities, name) < 0)
    scope = scope->parent;
  return scope;
}

Entity scope_find(FortranScope *scope, const char *name) {
  scope = scope_declaring(scope, name);
  if (!scope)
    return (Entity){0};
  return shgets(scope->entities, name);
}

FortranScope *scope_enclosing(FortranScope *scope, Form one, Form other) {
  while (scope && scope->form != one && scope->form != other)
    scope = scope->parent;
  return scope;
}

bool scope_is_interface_body(const FortranScope *scope) {
  return scope->parent && scope->parent->form == FORM_INTERFACE;
}

Position scope_position(const FortranScope *scope) {
  if (!scope)
    return POSITION_FILE;
  if (scope->form == FORM_INTERFACE)
    return POSITION_INTERFACE;
  if (scope->form == FORM_BLOCK)
    return POSITION_BLOCK;
  if (scope->has_contains)
    return POSITION_CONTAINS;
  return POSITION_BODY;
}
