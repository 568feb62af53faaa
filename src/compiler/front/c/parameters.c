// Gives a parameter that is declared as an array its declared size in data clauses.
//
// C makes `double a[N][M]` a pointer, and no type keeps the `N`. Those who write `copy(a)` mean the
// array, so it becomes `a[0:N]`, with the value that `N` had on entry to the function. Where the
// tokens leave a doubt, the name stays a pointer like any other.
#include "front/c/parameters.h"

#include "front/markers.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

// The others mean a pointer's target already, or make a private copy of the pointer.
static bool needs_size(ClauseKind kind) {
  return kind == CLAUSE_COPY || kind == CLAUSE_COPYIN || kind == CLAUSE_COPYOUT ||
         kind == CLAUSE_CREATE || kind == CLAUSE_NO_CREATE || kind == CLAUSE_DELETE ||
         kind == CLAUSE_DEVICE_RESIDENT || kind == CLAUSE_HOST || kind == CLAUSE_DEVICE;
}

static bool is_inner_block(const Token *brace) {
  return brace[-1].kind == TOKEN_DIRECTIVE || token_is_any(brace - 1, "; { } : try") ||
         c_is_lone_body(brace);
}

// The `{` of the function or lambda around `use`. Null if a block between them declares the name.
static const Token *body_around(const CSyntax *syntax, const Token *use, const Token *name) {
  const Token *brace = syntax->braces[use - syntax->tokens.first];
  for (; brace && is_inner_block(brace); brace = syntax->braces[brace - syntax->tokens.first]) {
    if (c_declares((Span){brace + 1, use}, name) ||
        (token_is(brace - 1, ")") && c_declares(token_contents(token_before(brace)), name)))
      return NULL;
  }
  return brace && c_is_in_function(syntax, brace + 1) ? brace : NULL;
}

// Exchanging it for another pointer, as in `a = b;`, still leaves it at the start of an array.
static bool may_move(Span body, const Token *name) {
  for (const Token *at = body.first; at < body.end; at++) {
    if (!token_equals(at, name) || token_is_any(at - 1, ". ->") || token_is(at + 1, "["))
      continue;
    bool is_assigned = token_is_any(at + 1, "= += -=") && !token_is(at - 1, "*");
    bool is_exchanged = token_is(at + 1, "=") && token_is_any(at + 3, "; ,");
    bool runs_over_range = token_is(at + 1, ":") && !token_is(at - 1, "?");
    if (token_is_any(at - 1, "++ --") || token_is_any(at + 1, "++ --") ||
        (is_assigned && !is_exchanged) || runs_over_range)
      return true;
  }
  return false;
}

// Null if it has none. Old programs write `a[1]` for an array of any size.
static const char *declared_length(const Token *parameter) {
  if (!parameter || !token_opens(parameter + 1, "["))
    return NULL;
  Span length = token_contents(parameter + 1);
  while (token_is_any(length.first, "static const volatile restrict __restrict __restrict__"))
    length.first++;
  if (span_is_empty(length) || span_is(length, "0") || span_is(length, "1"))
    return NULL;
  for (const Token *at = length.first; at < length.end; at++)
    if (token_is_any(at, "++ -- = [") ||
        (at->kind == TOKEN_NAME && token_is(at + 1, "(") && !token_is(at, "sizeof")))
      return NULL; // it may not be safe to work out twice
  return span_joined(length);
}

void c_parameters_size(CSource *source, const CSyntax *syntax, const Token *token,
                       Directive *directive) {
  FOR_EACH (operand, directive->operands) {
    if (!needs_size(directive->clauses[operand.clause].kind) ||
        !text_equals(operand.text, operand.root))
      continue;
    const Token *name = tokens_of(operand.root, token->language).first;
    const Token *body = body_around(syntax, token, name);
    const char *length = body ? declared_length(c_find_parameter(body, operand.root)) : NULL;
    if (!length || may_move(token_contents(body), name))
      continue;
    const char *saved = arena_format(MARKER_PREFIX_C "length_%td_%td", token - body, operand_index);
    c_insert_after(source, body, arena_format("const long %s = (long)(%s);", saved, length));
    arrput(directive->operands[operand_index].bounds, ((Bounds){"0", saved}));
    directive->operands[operand_index].has_declared_size = true;
  }
}
