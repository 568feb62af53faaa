// The C and C++ text of the markers that front/markers.h describes.
#include "front/c/markers.h"

#include "front/directives/grammar.h"
#include "front/markers.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

#define PREFIX MARKER_PREFIX_C

static const char *const prototypes[] = {
    "open(int)",
    "value(int, int, long)",
    "operand(int, int, void *, void *, void *, long, int, ...)",
    "begin(int)",
    "body(int)",
    "end(int)",
    "atomic(int, void *)",
    "leave(int *)",
};

const char *c_marker_declarations(Language language) {
  Text text = {0};
  for (size_t i = 0; i < COUNT_OF(prototypes); i++)
    text_format(&text, "extern %svoid " PREFIX "%s __attribute__((__nothrow__)); ",
                language == LANGUAGE_CXX ? "\"C\" " : "", prototypes[i]);
  return text_finish(&text);
}

// Keeps a constexpr function constant. Clang folds the test away, so it leaves no branch.
static const char *guarded(const char *statements, Language language) {
  if (language != LANGUAGE_CXX)
    return statements;
  return arena_format("if (!__builtin_is_constant_evaluated()) { %s }", statements);
}

static const char *call(const char *marker, const Directive *directive, Language language) {
  return guarded(arena_format(PREFIX "%s(%u);", marker, directive->id), language);
}

static const char *located(const Directive *directive, const char *text) {
  return arena_format("%s%s", c_line_marker(directive->location), text);
}

// C++ may overload `&`.
static const char *address_of(const char *variable, Language language) {
  if (language == LANGUAGE_CXX)
    return arena_format("__builtin_addressof(%s)", variable);
  return arena_format("&(%s)", variable);
}

static bool has_address(const Operand *operand, Language language) {
  Span base = span_without_parentheses(tokens_of(operand->base, language));
  bool is_call = token_is(base.end - 1, ")") && !token_is(base.first, "*");
  return !is_call && !(language == LANGUAGE_CXX && span_is(base, "this"));
}

static void add_subscripts(Text *text, const Operand *operand) {
  Text element = {0};
  text_format(&element, "(%s)", operand->base);
  FOR_EACH (bounds, operand->bounds) {
    text_add_string(&element, "[0]");
    text_format(text, ", (long)(%s), (long)(%s), (long)sizeof(%s)",
                bounds.lower ? bounds.lower : "0", bounds.extent ? bounds.extent : "-1",
                text_finish(&element));
  }
}

static void add_operand(Text *text, const Directive *directive, unsigned k, Language language) {
  const Operand *operand = &directive->operands[k];
  const char *base = operand->base, *probe = arena_format(PREFIX "probe_%u_%u", directive->id, k);
  const char *address = "0", *origin = "0", *bytes = "-1L";
  if (has_address(operand, language))
    address = address_of(base, language);
  if (operand->bounds)
    origin = address_of(arena_format("(%s)[0]", base), language);
  if (!operand->bounds || !operand->bounds[0].extent)
    bytes = arena_format("(long)sizeof(%s)", base);
  text_format(text, "{ __typeof__(%s) *%s = 0; ", base, probe);
  text_format(text, PREFIX "operand(%u, %u, (void *)%s, (void *)&%s, (void *)%s, %s, %td",
              directive->id, k, address, probe, origin, bytes, arrlen(operand->bounds));
  add_subscripts(text, operand);
  text_add_string(text, "); } ");
}

static void add_value(Text *text, const Directive *directive, unsigned k, const char *value) {
  const char *conversion = value_is_condition(directive, k) ? "!!" : "";
  text_format(text, PREFIX "value(%u, %u, (long)%s(%s)); ", directive->id, k, conversion, value);
}

static const char *opening(const Directive *directive, Language language) {
  assert(!directive_is(directive, ON_ROUTINE | ON_CACHE | ON_ATOMIC));
  Text text = {0};
  text_format(&text, PREFIX "open(%u); ", directive->id);
  unsigned condition;
  bool conditional = directive_is_conditional(directive, &condition);
  if (conditional) {
    text_format(&text, "{ int " PREFIX "if = !!(%s); ", directive->values[condition].text);
    add_value(&text, directive, condition, PREFIX "if");
    text_add_string(&text, "if (" PREFIX "if) { ");
  }
  for (unsigned k = 0; k < arrlenu(directive->values); k++)
    if (!conditional || k != condition)
      add_value(&text, directive, k, directive->values[k].text);
  for (unsigned k = 0; k < arrlenu(directive->operands); k++)
    add_operand(&text, directive, k, language);
  if (conditional)
    text_add_string(&text, "} } ");
  text_format(&text, PREFIX "begin(%u);", directive->id);
  return guarded(text_finish(&text), language);
}

const char *c_markers_begin(const Directive *directive, Language language) {
  return located(directive, arena_format("{ %s", opening(directive, language)));
}

const char *c_markers_end(const Directive *directive, Language language) {
  if (!directive_is(directive, ON_CONSTRUCT))
    return located(directive, " }");
  return located(directive, arena_format("%s }", call("end", directive, language)));
}

const char *c_markers_body(const Directive *loop, Language language) {
  assert(loop->depth == arrlenu(loop->index_names));
  return located(loop, arena_format("{ %s", call("body", loop, language)));
}

const char *c_markers_body_end(const Directive *loop) {
  return located(loop, "}");
}

const char *c_markers_scope(const Directive *directive, Language language) {
  assert(directive->kind == DIRECTIVE_DECLARE && !directive->global);
  return located(directive,
                 arena_format("; int " PREFIX "scope_%u __attribute__((__cleanup__(" PREFIX
                              "leave))) = %u; { %s }",
                              directive->id, directive->id, opening(directive, language)));
}

const char *c_markers_startup(const Directive *directive, Language language) {
  assert(directive->global || directive->kind == DIRECTIVE_UPDATE);
  return located(directive,
                 arena_format("__attribute__((__used__)) static void " MARKER_DECLARE_FUNCTION
                              "%u(void) { %s }",
                              directive->id, opening(directive, language)));
}

const char *c_markers_routine(const Directive *directive) {
  return located(directive,
                 arena_format("__attribute__((__annotate__(\"" MARKER_ROUTINE_ANNOTATION "%u\")))",
                              directive->id));
}

const char *c_markers_named_routine(const Directive *directive) {
  return arena_format(" [[clang::annotate(\"" MARKER_ROUTINE_ANNOTATION "%u\")]]", directive->id);
}

const char *c_markers_bound(const Directive *directive, unsigned clause) {
  return arena_format(" [[clang::annotate(\"" MARKER_BIND_ANNOTATION "%u.%u\")]]", directive->id,
                      clause);
}

const char *c_markers_atomic(const Directive *directive, const CSource *source,
                             const Atomic *atomic, const Span *statements) {
  Language language = atomic->target.first->language;
  Text text = {0};
  const char *target = span_joined(atomic->target);
  text_format(&text, "%s{ __auto_type " PREFIX "x = %s; ",
              c_line_marker(c_source_location(source, atomic->target.first)),
              address_of(target, language));
  // The comma lets __auto_type take the value of a bit-field.
  for (ptrdiff_t i = 0; i < arrlen(atomic->early); i++)
    text_format(&text, "%s__auto_type " PREFIX "early_%td = ((void)0, %s); ",
                c_line_marker(c_source_location(source, atomic->early[i].first)), i,
                span_joined(atomic->early[i]));
  const char *marker = arena_format(PREFIX "atomic(%u, (void *)" PREFIX "x);", directive->id);
  text_add_string(&text, located(directive, guarded(marker, language)));
  FOR_EACH (statement, statements)
    text_format(&text, "%s%s;", c_line_marker(c_source_location(source, statement.first)),
                atomic_rewrite(atomic, statement, "(*" PREFIX "x)", PREFIX "early_"));
  text_add_string(&text, c_markers_end(directive, language));
  return text_finish(&text);
}
