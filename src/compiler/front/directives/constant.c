// Integer constant expressions, as in `collapse(2 * RANK)`.
#include "front/directives/constant.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// Bounds the recursion, and the work on constants that are defined by one another.
enum { MOST_TERMS = 500, DECIMAL = 10 };

typedef struct Evaluator {
  const Names *names;
  Span rest;
  int terms;
  bool failed;
} Evaluator;

static long evaluate_all(Evaluator *evaluator, Span expression);

static long fail(Evaluator *evaluator) {
  evaluator->failed = true;
  evaluator->rest.first = evaluator->rest.end;
  return 0;
}

// No value is larger than -INT_MIN either way, so no operation on two of them overflows a long.
static long checked(Evaluator *evaluator, long value) {
  if (value < INT_MIN || value > INT_MAX)
    return fail(evaluator);
  return value;
}

static const Token *take(Evaluator *evaluator, const char *spellings) {
  if (span_is_empty(evaluator->rest) || !token_is_any(evaluator->rest.first, spellings))
    return NULL;
  return evaluator->rest.first++;
}

// A suffix gives the kind or the width of an integer; any other makes the number a real.
static long evaluate_number(Evaluator *evaluator, const Token *token) {
  char *suffix;
  if (token->language == LANGUAGE_FORTRAN) {
    long value = strtol(token_text(token), &suffix, DECIMAL);
    return !*suffix || *suffix == '_' ? checked(evaluator, value) : fail(evaluator);
  }
  long value = strtol(token_text(token), &suffix, 0);
  return !suffix[strspn(suffix, "uUlL")] ? checked(evaluator, value) : fail(evaluator);
}

static long evaluate_name(Evaluator *evaluator, const Token *name) {
  const char *text = evaluator->names->find(evaluator->names->context, token_name(name));
  if (!text)
    return fail(evaluator);
  return evaluate_all(evaluator, tokens_of(text, name->language));
}

// term: ("+" | "-") term | "(" sum ")" | number | name
static long evaluate_term(Evaluator *evaluator) {
  if (span_is_empty(evaluator->rest) || evaluator->terms++ > MOST_TERMS)
    return fail(evaluator);
  const Token *token = evaluator->rest.first;
  evaluator->rest.first = token_after(token);
  if (token_is(token, "+"))
    return evaluate_term(evaluator);
  if (token_is(token, "-"))
    return -evaluate_term(evaluator);
  if (token_opens(token, "("))
    return evaluate_all(evaluator, token_contents(token));
  if (token->kind == TOKEN_NUMBER)
    return evaluate_number(evaluator, token);
  if (token->kind == TOKEN_NAME)
    return evaluate_name(evaluator, token);
  return fail(evaluator);
}

// product: term (("*" | "/" | "%") term)*
static long evaluate_product(Evaluator *evaluator) {
  long value = evaluate_term(evaluator);
  for (const Token *sign; (sign = take(evaluator, "* / %"));) {
    long right = evaluate_term(evaluator);
    assert(MAX(labs(value), labs(right)) <= -(long)INT_MIN);
    if (token_is(sign, "*"))
      value = checked(evaluator, value * right);
    else if (right == 0)
      value = fail(evaluator);
    else if (token_is(sign, "/"))
      value /= right;
    else
      value %= right;
  }
  return value;
}

// sum: product (("+" | "-") product)*
static long evaluate_all(Evaluator *evaluator, Span expression) {
  Span outer = evaluator->rest;
  evaluator->rest = expression;
  long value = evaluate_product(evaluator);
  for (const Token *sign; (sign = take(evaluator, "+ -"));) {
    long right = evaluate_product(evaluator);
    value = checked(evaluator, token_is(sign, "+") ? value + right : value - right);
  }
  evaluator->failed |= !span_is_empty(evaluator->rest);
  evaluator->rest = outer;
  return value;
}

bool constant_evaluate(Span expression, const Names *names, long *value) {
  Evaluator evaluator = {.names = names};
  *value = evaluate_all(&evaluator, expression);
  return !evaluator.failed;
}
