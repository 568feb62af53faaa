// Integer constant expressions, as in `collapse(2 * RANK)`.
#include "front/directives/constant.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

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

// Values stay within `int`, so that no operation on two of them overflows.
static long checked(Evaluator *evaluator, long value) {
  return value < INT_MIN || value > INT_MAX ? fail(evaluator) : value;
}

static const Token *take(Evaluator *evaluator, const char *spellings) {
  bool found = !span_is_empty(evaluator->rest) && token_is_any(evaluator->rest.first, spellings);
  return found ? evaluator->rest.first++ : NULL;
}

static long evaluate_number(Evaluator *evaluator, const Token *token) {
  bool fortran = token->language == LANGUAGE_FORTRAN;
  char *suffix;
  long value = strtol(token_text(token), &suffix, fortran ? DECIMAL : 0);
  bool is_integer = fortran ? !*suffix || *suffix == '_' : !suffix[strspn(suffix, "uUlL")];
  return is_integer ? checked(evaluator, value) : fail(evaluator);
}

// term: ("+" | "-") term | "(" sum ")" | number | name
static long evaluate_term(Evaluator *evaluator) {
  if (span_is_empty(evaluator->rest) || evaluator->terms++ > MOST_TERMS)
    return fail(evaluator);
  const Token *token = evaluator->rest.first;
  evaluator->rest.first = token_after(token);
  if (token_is_any(token, "+ -"))
    return token_is(token, "-") ? -evaluate_term(evaluator) : evaluate_term(evaluator);
  if (token_opens(token, "("))
    return evaluate_all(evaluator, token_contents(token));
  if (token->kind == TOKEN_NUMBER)
    return evaluate_number(evaluator, token);
  const Names *names = evaluator->names;
  const char *text =
      token->kind == TOKEN_NAME ? names->find(names->context, token_name(token)) : NULL;
  return text ? evaluate_all(evaluator, tokens_of(text, token->language)) : fail(evaluator);
}

// product: term (("*" | "/" | "%") term)*
static long evaluate_product(Evaluator *evaluator) {
  long value = evaluate_term(evaluator);
  for (const Token *sign; (sign = take(evaluator, "* / %"));) {
    long right = evaluate_term(evaluator);
    if (token_is(sign, "*"))
      value = checked(evaluator, value * right);
    else if (right == 0)
      value = fail(evaluator);
    else
      value = token_is(sign, "/") ? value / right : value % right;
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
