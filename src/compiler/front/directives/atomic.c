// The statements of an atomic construct: which part of them is `x`, and which is `expr` (2.12).
#include "front/directives/atomic.h"

#include "abi/abi.h"
#include "front/directives/operand.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

typedef enum Change { CHANGE_NONE, CHANGE_STEP, CHANGE_COMPOUND, CHANGE_ASSIGN } Change;

typedef struct Assignment {
  Change change;
  Span target, value;
} Assignment;

static const char assignment_operators[] = "= += -= *= /= %= &= |= ^= <<= >>=";

// The operators that bind least come first. The operands of the first group must stay in place.
static const char *const c_precedence[] = {
    ", ? || && = == != < > <= >= <=>", "|", "^", "&", "<< >>", "+ -", "* / %"};

static const struct {
  ClauseKind kind;
  const char *forms;
} forms[] = {
    {CLAUSE_READ, "`v = x`"},
    {CLAUSE_WRITE, "`x = expr`"},
    {CLAUSE_CAPTURE, "`v = x`, before or after an update of the same `x`"},
    {CLAUSE_UPDATE, "an update such as `x = x + expr`, with `x` spelt the same both times"},
};

static Assignment parse_step(Span span) {
  if (token_is_any(span.first, "++ --"))
    return (Assignment){CHANGE_STEP, {span.first + 1, span.end}, {span.end, span.end}};
  if (token_is_any(span.end - 1, "++ --") && !token_is(span.first, "*"))
    return (Assignment){CHANGE_STEP, {span.first, span.end - 1}, {span.end, span.end}};
  return (Assignment){0};
}

static Assignment parse_assignment(Span span) {
  span = span_without_parentheses(span);
  if (span_is_empty(span) ||
      (span.first->language != LANGUAGE_FORTRAN && span_find(span, ", ; if for while do return")))
    return (Assignment){0};
  const Token *sign = span_find(span, assignment_operators);
  Assignment result = parse_step(span);
  if (sign)
    result = (Assignment){token_is(sign, "=") ? CHANGE_ASSIGN : CHANGE_COMPOUND,
                          {span.first, sign},
                          span_without_parentheses((Span){sign + 1, span.end})};
  result.target = span_without_parentheses(result.target);
  if (span_is_empty(result.target) || (sign && span_is_empty(result.value)))
    return (Assignment){0};
  return result;
}

static bool ends_operand(const Token *token) {
  bool closes_group = token->partner < 0;
  return closes_group || (token->kind != TOKEN_PUNCTUATION && token->kind != TOKEN_EDGE);
}

// Whether `wanted` stands at `at` as a whole, and not as a part of a longer variable.
static bool stands_at(Span span, const Token *at, Span wanted) {
  ptrdiff_t length = wanted.end - wanted.first;
  if (span.end - at < length || !span_equals((Span){at, at + length}, wanted))
    return false;
  const Token *next = at + length;
  if (next < span.end && (operand_selects_member(next) || token_is(next, "(") ||
                          (at->language != LANGUAGE_FORTRAN && token_is(next, "["))))
    return false;
  if (at == span.first)
    return true;
  if (at->language == LANGUAGE_FORTRAN && token_is_any(at - 1, "( ,") && token_is(next, "="))
    return false; // the keyword of an argument
  return !operand_selects_member(at - 1) && (at->kind == TOKEN_NAME || !ends_operand(at - 1));
}

static bool mentions(Span span, Span wanted) {
  for (const Token *at = span.first; at < span.end; at++)
    if (stands_at(span, at, wanted))
      return true;
  return false;
}

static bool is_update(Assignment assignment) {
  if (assignment.change == CHANGE_ASSIGN)
    return mentions(assignment.value, assignment.target);
  return assignment.change != CHANGE_NONE;
}

// ---- What may be evaluated first ----
//
// Only the access to x is atomic, so `expr` may run before it, and then what stands between the
// markers is a plain operation on x. That keeps the meaning for a part of the right side that is
// always evaluated and does not mention x, nor a v that has been assigned by then. A right side
// that mentions them is split into such parts only if tokens alone can tell them, and no operator
// such as `&&` may skip one.

// Without types, `(name) - y` may be a difference or a cast.
static bool may_follow_cast(const Token *sign) {
  const Token *opener = sign - 1 + sign[-1].partner;
  if (!token_is_any(sign, "+ - * &") || !token_opens(opener, "(") || opener[-1].kind == TOKEN_NAME)
    return false;
  return sign[-2].kind == TOKEN_NAME || token_is_any(sign - 2, "* & >");
}

static const Token *next_binary(Span span, const Token *from, const char *operators) {
  for (const Token *at = from; (at = span_find((Span){at, span.end}, operators)); at++)
    if (at > span.first && (ends_operand(at - 1) || token_is_any(at - 1, "++ -- >")))
      return at;
  return NULL;
}

// The operands of the operators that bind least, or null if that cannot be told for certain.
static Span *split_operands(Span value) {
  size_t level = 0;
  while (level < COUNT_OF(c_precedence) && !next_binary(value, value.first, c_precedence[level]))
    level++;
  if (level == 0 || level == COUNT_OF(c_precedence))
    return NULL;
  Span *operands = NULL;
  const Token *start = value.first;
  for (const Token *sign; (sign = next_binary(value, start, c_precedence[level]));
       start = sign + 1) {
    if (may_follow_cast(sign))
      return NULL;
    arrput(operands, ((Span){start, sign}));
  }
  arrput(operands, ((Span){start, value.end}));
  return operands;
}

static bool is_free(const Atomic *atomic, Span span, Span captured) {
  return !mentions(span, atomic->target) && (span_is_empty(captured) || !mentions(span, captured));
}

// A literal stays, since a copy of `0` would no longer convert to a pointer.
static void evaluate_early(Atomic *atomic, Span span) {
  assert(!atomic->early || arrlast(atomic->early).end <= span.first); // atomic_rewrite counts on it
  Span bare = span_without_parentheses(span);
  bool literal =
      bare.first + 1 == bare.end && (bare.first->kind != TOKEN_NAME || span_is(bare, "__null"));
  if (!span_is_empty(bare) && !literal)
    arrput(atomic->early, span);
}

// `captured` is v if it is assigned before `value` is evaluated, and otherwise empty.
static void find_early(Atomic *atomic, Span value, Span captured) {
  if (span_is_empty(value) || value.first->language == LANGUAGE_FORTRAN)
    return;
  if (is_free(atomic, value, captured)) {
    evaluate_early(atomic, value);
    return;
  }
  Span *operands = split_operands(value);
  ptrdiff_t leading = 0; // the operators group from the left, so these form one expression
  while (leading < arrlen(operands) && is_free(atomic, operands[leading], captured))
    leading++;
  if (leading > 0)
    evaluate_early(atomic, (Span){value.first, operands[leading - 1].end});
  for (ptrdiff_t i = leading; i < arrlen(operands); i++)
    if (is_free(atomic, operands[i], captured))
      evaluate_early(atomic, operands[i]);
}

// ---- The forms ----

static bool changes(Atomic *atomic, Assignment assignment, Span captured) {
  atomic->target = assignment.target;
  find_early(atomic, assignment.value, captured);
  return true;
}

static bool analyse_one(ClauseKind kind, Assignment only, Atomic *atomic) {
  Span none = {0};
  if (kind == CLAUSE_UPDATE)
    return is_update(only) && changes(atomic, only, none);
  if (only.change != CHANGE_ASSIGN)
    return false;
  if (kind == CLAUSE_WRITE)
    return changes(atomic, only, none);
  atomic->target = only.value;
  Assignment inner = parse_assignment(only.value);
  if (kind == CLAUSE_READ)
    return inner.change == CHANGE_NONE;
  return is_update(inner) && changes(atomic, inner, none);
}

static bool captures(Assignment reading, Assignment change) {
  return reading.change == CHANGE_ASSIGN && change.change != CHANGE_NONE &&
         span_equals(reading.value, change.target);
}

static bool analyse_pair(Assignment first, Assignment second, Atomic *atomic) {
  if (captures(first, second))
    return changes(atomic, second, first.target);
  return captures(second, first) && changes(atomic, first, (Span){0});
}

static bool analyse(ClauseKind kind, const Span *statements, Atomic *atomic) {
  if (arrlen(statements) == 1)
    return analyse_one(kind, parse_assignment(statements[0]), atomic);
  return kind == CLAUSE_CAPTURE && arrlen(statements) == 2 &&
         analyse_pair(parse_assignment(statements[0]), parse_assignment(statements[1]), atomic);
}

bool atomic_analyse(const Directive *directive, const Span *statements, Atomic *atomic) {
  assert(directive->kind == DIRECTIVE_ATOMIC);
  size_t form = 0;
  while (form + 1 < COUNT_OF(forms) && !directive_find(directive, forms[form].kind, ACCORD_ON_ALL))
    form++;
  *atomic = (Atomic){0};
  // C's compiler refuses to take the address of what is no variable; Fortran's would make a copy.
  if (analyse(forms[form].kind, statements, atomic) &&
      (atomic->target.first->language != LANGUAGE_FORTRAN || operand_is_variable(atomic->target)))
    return true;
  diagnose_error(directive->location, "`atomic %s` must be followed by %s",
                 clause_spelling(forms[form].kind), forms[form].forms);
  return false;
}

const char *atomic_rewrite(const Atomic *atomic, Span span, const char *target, const char *early) {
  assert(!span_is_empty(atomic->target)); // or the loop would not advance
  Text text = {0};
  ptrdiff_t next = 0;
  while (next < arrlen(atomic->early) && atomic->early[next].first < span.first)
    next++;
  for (const Token *at = span.first; at < span.end;) {
    if (at > span.first && at->language != LANGUAGE_FORTRAN)
      text_add_string(&text, " ");
    if (next < arrlen(atomic->early) && atomic->early[next].first == at) {
      text_format(&text, "%s%td", early, next);
      at = atomic->early[next++].end;
    } else if (stands_at(span, at, atomic->target)) {
      text_add_string(&text, target);
      at += atomic->target.end - atomic->target.first;
    } else {
      text_add(&text, at->text, at->length);
      at++;
    }
  }
  return text_finish(&text);
}
