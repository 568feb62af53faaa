// The variables, members and sections in a clause.
#include "front/directives/operand.h"

#include "front/directives/grammar.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>

bool operand_selects_member(const Token *token) {
  if (token->language == LANGUAGE_FORTRAN)
    return token_is(token, "%");
  return token_is_any(token, ". -> ::");
}

// variable: ("*" | "::")* (name | group) (group | ("." | "->" | "::" | "%") name)*
bool operand_is_variable(Span span) {
  const Token *at = span.first;
  bool fortran = at->language == LANGUAGE_FORTRAN;
  while (at < span.end && !fortran && token_is_any(at, "* ::"))
    at++;
  if (at >= span.end || (at->kind != TOKEN_NAME && (fortran || !token_opens(at, "("))))
    return false;
  for (at = token_after_term(at, span.end); at < span.end; at = token_after_term(at, span.end)) {
    if (operand_selects_member(at) && at[1].kind == TOKEN_NAME)
      at++;
    else if (!token_opens(at, "(") && (fortran || !token_opens(at, "[")))
      return false;
  }
  return at == span.end;
}

static const Token *first_name(Span span) {
  for (const Token *at = span.first; at < span.end; at++)
    if (at->kind == TOKEN_NAME)
      return at;
  return NULL;
}

// The opener of the group that ends just before `end`, or null.
static const Token *group_before(const Token *end, const char *bracket) {
  const Token *opener = token_before(end);
  return end[-1].partner < 0 && token_opens(opener, bracket) ? opener : NULL;
}

// subscript: index | lower? ":" upper? (":" stride)?
static Bounds fortran_bounds(Span subscript) {
  const Token *colon = span_find(subscript, ": ::");
  if (!colon)
    return (Bounds){span_text(subscript), span_text(subscript)};
  Bounds bounds = {.lower = span_text((Span){subscript.first, colon})};
  if (token_is(colon, ":"))
    bounds.extent = span_text(span_split((Span){colon + 1, subscript.end}, ":")[0]);
  return bounds;
}

static void parse_fortran_section(Operand *operand, Span span) {
  const Token *opener = group_before(span.end, "(");
  if (!opener)
    return;
  operand->base = span_text((Span){span.first, opener});
  FOR_EACH_OF (subscript, span_split(token_contents(opener), ","))
    arrput(operand->bounds, fortran_bounds(subscript));
}

static const Token *first_c_section(Span span) {
  for (const Token *at = span.first; at < span.end; at = token_after(at))
    if (token_opens(at, "[") && span_find_colon(token_contents(at)))
      return at;
  return span.end;
}

// subscript: index | lower? ":" length?
static bool add_c_bounds(const Directive *directive, Operand *operand, Span subscript) {
  const Token *colon = span_find_colon(subscript);
  if (span_is_empty(subscript) || (colon && span_find_colon((Span){colon + 1, subscript.end}))) {
    diagnose_error(directive->location, "`%s` is not a section", operand->text);
    diagnose_help("a section is written [lower:length], and has no stride");
    return false;
  }
  Bounds bounds = {span_text(subscript), "1"};
  if (colon)
    bounds = (Bounds){span_text((Span){subscript.first, colon}),
                      span_text((Span){colon + 1, subscript.end})};
  arrput(operand->bounds, bounds);
  return true;
}

static bool parse_c_section(const Directive *directive, Operand *operand, Span span) {
  const Token *trailing = span.end, *section = first_c_section(span);
  while (trailing > span.first && group_before(trailing, "["))
    trailing = group_before(trailing, "[");
  if (section < trailing) {
    diagnose_error(directive->location, "only subscripts may follow the section in `%s`",
                   operand->text);
    diagnose_help("name the array here, and the members of its elements one by one in a loop");
    return false;
  }
  if (clause_rule(arrlast(directive->clauses).kind)->flags & RULE_PRIVATE)
    section = trailing;
  operand->base = span_text((Span){span.first, section});
  for (; section < span.end; section = token_after(section))
    if (!add_c_bounds(directive, operand, token_contents(section)))
      return false;
  return true;
}

static void report_not_variable(const Directive *directive, Span span) {
  const char *clause = clause_spelling(arrlast(directive->clauses).kind);
  if (span_is_empty(span))
    diagnose_error(directive->location, "a variable is missing in `%s`", clause);
  else
    diagnose_error(directive->location, "`%s` takes variables, and `%s` is not one", clause,
                   span_text(span));
}

static void parse_operand(Directive *directive, Span span) {
  const Token *root = first_name(span);
  if (!root || !operand_is_variable(span)) {
    report_not_variable(directive, span);
    return;
  }
  Operand operand = {.clause = (unsigned)arrlen(directive->clauses) - 1,
                     .text = span_text(span),
                     .base = span_text(span),
                     .root = token_name(root)};
  if (root->language == LANGUAGE_CXX && token_is(root, "this") && root + 1 == span.end) {
    operand.base = operand.root;
    arrput(operand.bounds, ((Bounds){"0", "1"}));
  } else if (root->language == LANGUAGE_FORTRAN)
    parse_fortran_section(&operand, span);
  else if (!parse_c_section(directive, &operand, span))
    return;
  arrput(directive->operands, operand);
}

static bool is_common_block(Span span) {
  return span.end - span.first == 3 && span.first->language == LANGUAGE_FORTRAN &&
         token_is(span.first, "/") && token_is(span.first + 2, "/");
}

static void parse_common_block(Directive *directive, const Token *name, const Names *names) {
  const char *block = arena_format("/%s/", token_name(name));
  const char *members = names->find(names->context, block);
  if (!members) {
    diagnose_error(directive->location, "no `common` statement for `%s` comes before this", block);
    diagnose_help("if the block is declared in a module, name its members instead");
    return;
  }
  ptrdiff_t first = arrlen(directive->operands);
  FOR_EACH_OF (variable, span_split(tokens_of(members, LANGUAGE_FORTRAN), ","))
    parse_operand(directive, variable);
  for (ptrdiff_t i = first; i < arrlen(directive->operands); i++)
    directive->operands[i].common = token_name(name);
}

void operands_parse(Directive *directive, Span list, const Names *names) {
  ArgumentForm form = clause_rule(arrlast(directive->clauses).kind)->argument;
  assert(form == ARGUMENT_VARIABLES || form == ARGUMENT_REDUCTION);
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (is_common_block(item))
      parse_common_block(directive, item.first + 1, names);
    else
      parse_operand(directive, item);
  }
}
