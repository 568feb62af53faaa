// As much of the syntax of C and C++ as can be told from tokens alone, without knowing the types.
#include "front/c/syntax.h"

#include "front/c/source.h"
#include "front/directives/grammar.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

enum { DEEPEST_STATEMENT = 2000, DEEPEST_SCOPE = 100, LONGEST_HEAD = 500 };

// What a name stands for at a token.
typedef struct Meaning {
  int key; // its index
  Span value;
} Meaning;

struct ConstantSearch {
  const char *key;
  Meaning *value;
};

static const char attribute_words[] = "__attribute__ __attribute alignas _Alignas __declspec";

CSyntax c_syntax_of(Span tokens) {
  size_t count = (size_t)(tokens.end - tokens.first) + 1;
  CSyntax syntax = {.tokens = tokens,
                    .statement_ends = (const Token **)arena_allocate(count * sizeof(Token *)),
                    .braces = (const Token **)arena_allocate(count * sizeof(Token *))};
  const Token *brace = NULL;
  for (const Token *at = tokens.first; at < tokens.end; at++) {
    if (brace && at == brace + brace->partner)
      brace = syntax.braces[brace - tokens.first];
    syntax.braces[at - tokens.first] = brace;
    if (token_opens(at, "{"))
      brace = at;
  }
  return syntax;
}

// ---- Statements ----

// The token after a group that `bracket` opens at `at`, or null.
static const Token *after_group(const Token *at, const char *bracket) {
  return at && token_opens(at, bracket) ? token_after(at) : NULL;
}

// The token after `wanted`, if that stands at `at`; otherwise null.
static const Token *after_token(const Token *at, const char *wanted) {
  return at && token_is(at, wanted) ? at + 1 : NULL;
}

// The token after the next `wanted` in this group, or null.
static const Token *after_next(const Token *at, const char *wanted) {
  for (; at->kind != TOKEN_EDGE && at->partner >= 0; at = token_after(at))
    if (token_is(at, wanted))
      return at + 1;
  return NULL;
}

static const Token *after_case_label(const Token *at) {
  const Token *end = at;
  while (end->kind != TOKEN_EDGE && end->partner >= 0 && end - at < LONGEST_HEAD)
    end = token_after(end);
  const Token *colon = span_find_colon((Span){at, end});
  return colon ? colon + 1 : NULL;
}

const Token *c_skip_labels(const Token *first) {
  while (first->kind == TOKEN_NAME && token_is(first + 1, ":"))
    first += 2;
  return first;
}

static const Token *skip_attributes(const Token *at) {
  while (true) {
    if (token_is_any(at, attribute_words) && token_opens(at + 1, "("))
      at = token_after(at + 1);
    else if (token_opens(at, "[") && token_opens(at + 1, "["))
      at = token_after(at);
    else
      return at;
  }
}

// Other directives are statements themselves.
static bool precedes_statement(const Token *directive) {
  const char *text = skip_blanks(c_directive_text(directive));
  for (DirectiveKind kind = 0; kind < DIRECTIVE_KIND_COUNT; kind++) {
    if (!after_prefix(text, directive_spelling(kind)))
      continue;
    if (kind == DIRECTIVE_CACHE || kind == DIRECTIVE_ROUTINE)
      return directive[1].partner >= 0;
    return (1U << kind) & ON_CONSTRUCT;
  }
  return false;
}

static const Token *directive_end(CSyntax *syntax, const Token *directive) {
  if (precedes_statement(directive) || token_is(directive + 1, ";"))
    return c_statement_end(syntax, directive + 1);
  return directive + 1;
}

// if: "if" ("constexpr"? group | "!"? "consteval") statement ("else" statement)?
// A chain of `else if` is followed without recursion.
static const Token *if_end(CSyntax *syntax, const Token *at) {
  do {
    at += 1 + token_is(at + 1, "constexpr") + token_is(at + 1, "!");
    at = c_statement_end(syntax, token_is(at, "consteval") ? at + 1 : after_group(at, "("));
    if (!at || !token_is(at, "else"))
      return at;
  } while (token_is(++at, "if"));
  return c_statement_end(syntax, at);
}

// do: "do" statement "while" group ";"
static const Token *do_end(CSyntax *syntax, const Token *first) {
  const Token *condition = after_token(c_statement_end(syntax, first + 1), "while");
  return after_token(after_group(condition, "("), ";");
}

// try: "try" block ("catch" group block)*
static const Token *try_end(const Token *first) {
  const Token *at = token_after(first + 1);
  while (at && token_is(at, "catch"))
    at = after_group(after_group(at + 1, "("), "{");
  return at;
}

static const Token *find_statement_end(CSyntax *syntax, const Token *first) {
  const Token *bare = skip_attributes(c_skip_labels(first));
  if (bare != first && bare->partner < 0) // a label may end a block
    return bare;
  if (bare != first)
    return c_statement_end(syntax, bare);
  if (first->kind == TOKEN_DIRECTIVE)
    return directive_end(syntax, first);
  if (token_opens(first, "{"))
    return token_after(first);
  if (token_is(first, "if"))
    return if_end(syntax, first);
  if (token_is_any(first, "for while switch"))
    return c_statement_end(syntax, after_group(first + 1, "("));
  if (token_is(first, "do"))
    return do_end(syntax, first);
  if (token_is(first, "try") && token_opens(first + 1, "{"))
    return try_end(first);
  if (token_is(first, "case"))
    return c_statement_end(syntax, after_case_label(first));
  if (token_is(first, "else"))
    return NULL;
  return after_next(first, ";");
}

// A statement is never empty, so its own first token can stand in the table for "none starts here".
const Token *c_statement_end(CSyntax *syntax, const Token *first) {
  if (!first || syntax->depth > DEEPEST_STATEMENT)
    return NULL;
  assert(first >= syntax->tokens.first && first <= syntax->tokens.end);
  const Token **known = &syntax->statement_ends[first - syntax->tokens.first];
  if (!*known) {
    syntax->depth++;
    const Token *end = find_statement_end(syntax, first);
    syntax->depth--;
    assert(!end || end > first);
    *known = end ? end : first;
  }
  return *known == first ? NULL : *known;
}

// Where the name stands in a loop's first clause, which `stop` ends or continues with a value.
static const Token *index_position(Span head, const Token *stop) {
  if (stop == head.first) // `; i < n`
    return stop + 1;
  if (!token_is(stop - 1, ")") || stop[-1].partner >= 0)
    return stop - 1;
  const Token *opener = token_before(stop);
  if (opener == head.first) // `(i) = 0`
    return stop - 2;
  return opener - 1; // `int i(0)`
}

static void find_index(Span head, CLoop *loop) {
  const Token *stop = span_find(head, "= : ; { ,");
  if (!stop)
    return;
  const Token *name = index_position(head, stop);
  if (name->kind != TOKEN_NAME || token_is_any(name - 1, ". -> ::"))
    return;
  loop->index = name;
  Span assigned = span_without_parentheses((Span){head.first, stop});
  loop->index_is_outside = token_is(stop, "=") && assigned.first + 1 == assigned.end;
}

bool c_parse_loop(CSyntax *syntax, const Token *first, CLoop *loop) {
  first = skip_attributes(first);
  if (!token_is_any(first, "for while do") || !c_statement_end(syntax, first))
    return false;
  const Token *body = token_is(first, "do") ? first + 1 : token_after(first + 1);
  *loop = (CLoop){.head_end = body - 1, .body = {body, c_statement_end(syntax, body)}};
  if (token_is(first, "for") && token_opens(first + 1, "("))
    find_index(token_contents(first + 1), loop);
  return loop->body.end;
}

bool c_is_lone_body(const Token *token) {
  const Token *previous = token - 1;
  if (token_is(previous, ")") && previous->partner < 0)
    return token_is_any(previous + previous->partner - 1, "if constexpr for while switch");
  return token_is_any(previous, "else do");
}

// ---- Declarations ----

// The start of the declaration that `token` is in.
static const Token *declaration_start(const Token *token) {
  const Token *at = token;
  while (at[-1].kind != TOKEN_EDGE && at[-1].kind != TOKEN_DIRECTIVE && at[-1].partner <= 0 &&
         !token_is_any(at - 1, "; }") && token - at < LONGEST_HEAD)
    at = token_before(at);
  return at;
}

// Attributes and `decltype` have brackets that are no function's parameters.
static const Token *after_specifier(const Token *at, const Token *end) {
  const Token *bare = skip_attributes(at);
  if (bare != at)
    return bare;
  if (token_is(at, "decltype"))
    at++;
  return token_after_term(at, end);
}

bool c_is_in_function(const CSyntax *syntax, const Token *token) {
  const Token *brace = syntax->braces[token - syntax->tokens.first];
  if (!brace || brace[-1].kind == TOKEN_STRING)
    return false;
  bool is_class = false;
  for (const Token *at = declaration_start(brace); at < brace;) {
    if (token_is(at, "namespace") && at->language == LANGUAGE_CXX)
      return false;
    is_class = token_is_any(at, "struct class union") || (is_class && !token_opens(at, "("));
    at = after_specifier(at, brace);
  }
  return !is_class;
}

bool c_declares(Span span, const Token *name) {
  for (const Token *at = span.first; at < span.end; at = token_after(at)) {
    if (!token_equals(at, name))
      continue;
    const Token *start = declaration_start(at);
    Span *declarators = span_split((Span){start, at}, ",");
    if (start < at && start->kind == TOKEN_NAME && !token_is_any(start, "if else do for while") &&
        (start[1].kind == TOKEN_NAME || token_is_any(start + 1, ":: < * &")) &&
        !span_find(arrlast(declarators), "="))
      return true;
  }
  return false;
}

// The parameters come before any initialiser or trailing type that uses them.
const Token *c_find_parameter(const Token *brace, const char *name) {
  for (const Token *at = declaration_start(brace); at < brace; at = token_after(at))
    if (token_opens(at, "(")) {
      const Token *found = span_find(token_contents(at), name);
      if (found || token_is_any(token_after(at), ": -> noexcept"))
        return found;
    }
  return NULL;
}

// primary: name ("<" ... ">")? | group
static const Token *after_primary(const Token *at, const Token *end) {
  if (token_is(at + 1, "<")) {
    const Token *after = token_after_angles(at + 1, end);
    if (after)
      return after;
  }
  return token_after(at);
}

// requires: "requires" primary (("&&" | "||") primary)*
static const Token *skip_requires(const Token *at, const Token *end) {
  while (at < end && token_is_any(at, "requires && || :: !")) {
    at++;
    if (token_is(at, "::"))
      at++;
    if (at < end && !token_is_any(at, "requires !"))
      at = after_primary(at, end);
  }
  return at;
}

// What must come before a declaration's attributes: linkage, template heads and other directives.
static const Token *skip_declaration_head(const Token *at, const Token *end) {
  while (at && at < end) {
    if (at->kind == TOKEN_DIRECTIVE || token_is(at, "__extension__"))
      at++;
    else if (token_is(at, "extern") && at[1].kind == TOKEN_STRING)
      at += token_is(at + 2, "{") ? 3 : 2;
    else if (token_is(at, "template") && token_is(at + 1, "<"))
      at = token_after_angles(at + 1, end);
    else if (token_is(at, "requires") && at->language == LANGUAGE_CXX)
      at = skip_requires(at, end);
    else
      return skip_attributes(at);
  }
  return NULL;
}

const char *c_path_of(Span name) {
  Text path = {0};
  for (const Token *at = name.first; at < name.end; at = token_after_term(at, name.end))
    if (at->kind == TOKEN_NAME)
      text_format(&path, "%s::", token_text(at));
  return text_finish(&path);
}

// head: ... ("namespace" | "struct" | "class" | "union") attributes (name ("::" name)*)? ...
static CScope scope_opened_by(const CSyntax *syntax, const Token *brace) {
  const Token *start = skip_declaration_head(declaration_start(brace), brace);
  if (!start)
    return (CScope){"", false};
  const Token *key = span_find((Span){start, brace}, "namespace struct class union");
  if (!key || c_is_in_function(syntax, brace + 1))
    return (CScope){"", false};
  const Token *first = skip_attributes(key + 1), *end = first;
  while (end->kind == TOKEN_NAME && token_is(end + 1, "::"))
    end += 2;
  end += end->kind == TOKEN_NAME;
  return (CScope){c_path_of((Span){first, end}), !token_is(key, "namespace")};
}

CScope c_scope_of(const CSyntax *syntax, const Token *token) {
  const Token *brace = syntax->braces[token - syntax->tokens.first];
  CScope scope = {"", brace && scope_opened_by(syntax, brace).is_class};
  for (int depth = 0; brace && depth < DEEPEST_SCOPE; depth++) {
    scope.path = arena_format("%s%s", scope_opened_by(syntax, brace).path, scope.path);
    brace = syntax->braces[brace - syntax->tokens.first];
  }
  return scope;
}

// Only specifiers and a type stand before such a name.
bool c_declares_function(const CSyntax *syntax, const Token *name) {
  const Token *start = declaration_start(name);
  if (!token_opens(name + 1, "(") || token_is_any(name - 1, ":: . -> ~ , < operator") ||
      token_is_any(start - 1, "( [") || c_is_in_function(syntax, name))
    return false;
  while (token_is_any(start, "public protected private") && token_is(start + 1, ":"))
    start += 2;
  start = skip_declaration_head(start, name + 1);
  return start && start <= name && !span_find((Span){start, name}, "= : friend typedef using");
}

// lambda: captures ("<" ... ">")? parameters? ...
static const Token *after_lambda_parameters(const Token *captures, const Token *end) {
  const Token *at = token_after(captures);
  if (token_is(at, "<"))
    at = token_after_angles(at, end);
  if (at && token_opens(at, "("))
    at = token_after(at);
  return at;
}

const Token *c_attribute_position(const CSyntax *syntax, const Token *first) {
  const Token *end = syntax->tokens.end, *start = skip_declaration_head(first, end);
  if (start && token_opens(start, "["))
    return after_lambda_parameters(start, end);
  for (const Token *at = start; at && at < end && at - start < LONGEST_HEAD;
       at = token_after_term(at, end)) {
    if (token_is(at, "=") && token_opens(at + 1, "["))
      return after_lambda_parameters(at + 1, end);
    if (token_is_any(at, "( operator"))
      return start;
    if (token_is_any(at, "= ; { } if for while return"))
      break;
  }
  return NULL;
}

static Span initialiser_of(const Token *name) {
  if (token_opens(name + 1, "{"))
    return token_contents(name + 1);
  const Token *end = name + 2;
  while (end->kind != TOKEN_EDGE && end->partner >= 0 && !token_is_any(end, ", ;"))
    end = token_after(end);
  return (Span){name + 2, end};
}

// The `{` of an enumeration that ends at `closer`, or null.
static const Token *enumeration_before(const Token *closer) {
  if (!token_is(closer, "}") || closer->partner >= 0)
    return NULL;
  const Token *opener = closer + closer->partner;
  bool is_named = opener[-1].kind == TOKEN_NAME && token_is(opener - 2, "enum");
  return is_named || token_is(opener - 1, "enum") ? opener : NULL;
}

// Looks at what stands just before `at`, on the way back from `use`. True if that decides `name`.
static bool declares_constant(const Token *at, const Token *use, const char *name, Span *value) {
  const Token *enumeration = enumeration_before(at - 1), *previous = token_before(at);
  if (token_opens(at, "{") && at + at->partner > use && at[-1].partner < 0)
    return span_find(token_contents(previous), name); // a parameter
  const Token *found = enumeration ? span_find(token_contents(enumeration), name) : previous;
  if (!found || !token_is(found, name))
    return false;
  if (!token_is_any(found + 1, "= {") || found[2].kind == TOKEN_EDGE)
    return found[-1].kind == TOKEN_NAME && !token_is(found - 1, "return"); // it has no value
  if (enumeration || span_find((Span){declaration_start(found), found}, "const constexpr"))
    *value = initialiser_of(found);
  return true;
}

// Walks back through the enclosing scopes, until it meets the path of an earlier search.
Span c_find_constant(CSyntax *syntax, const Token *token, const char *name) {
  Meaning *known = shget(syntax->searches, name);
  const Token *first = syntax->tokens.first;
  int *path = NULL, at = (int)(token - first);
  Span value = {0};
  for (; at > 0 && hmgeti(known, at) < 0; at = (int)(token_before(first + at) - first)) {
    if (first[at].kind == TOKEN_DIRECTIVE || token_opens(first + at, "("))
      arrput(path, at);
    if (declares_constant(first + at, token, name, &value))
      break;
  }
  if (hmgeti(known, at) >= 0)
    value = hmget(known, at);
  FOR_EACH (step, path)
    hmput(known, step, value);
  shput(syntax->searches, name, known);
  arrfree(path);
  return value;
}
