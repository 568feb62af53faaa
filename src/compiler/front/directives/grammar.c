// What OpenACC 3.3 allows: which clause stands on which directive, with what, and beside what.
#include "front/directives/grammar.h"

#include "abi/abi.h"
#include "front/directives/guess.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

enum {
  ON_REGION = ON_COMPUTE | ON_DATA,
  ON_MAPPING = ON_REGION | ON_DECLARE,
  ON_QUEUED = ON_REGION | ON_ENTER_DATA | ON_EXIT_DATA | ON_UPDATE,
  ON_PRIVATE = ON_PARALLEL | ON_SERIAL,
  ON_SIZED = ON_PARALLEL | ON_KERNELS,
  ON_LEVELLED = ON_LOOP | ON_ROUTINE,
  RULE_TUNING = RULE_ONCE | RULE_PER_DEVICE,
};

static const ClauseRule rules[CLAUSE_KIND_COUNT] = {
    [CLAUSE_COPY] = {ARGUMENT_VARIABLES, ON_MAPPING, 0, ON_DECLARE},
    [CLAUSE_COPYIN] = {ARGUMENT_VARIABLES, ON_MAPPING | ON_ENTER_DATA, RULE_READONLY,
                       ON_DECLARE | ON_ENTER_DATA},
    [CLAUSE_COPYOUT] = {ARGUMENT_VARIABLES, ON_MAPPING | ON_EXIT_DATA, RULE_ZERO,
                        ON_DECLARE | ON_EXIT_DATA},
    [CLAUSE_CREATE] = {ARGUMENT_VARIABLES, ON_MAPPING | ON_ENTER_DATA, RULE_ZERO,
                       ON_DECLARE | ON_ENTER_DATA},
    [CLAUSE_NO_CREATE] = {ARGUMENT_VARIABLES, ON_REGION, 0, 0},
    [CLAUSE_PRESENT] = {ARGUMENT_VARIABLES, ON_MAPPING, 0, ON_DECLARE},
    [CLAUSE_DEVICEPTR] = {ARGUMENT_VARIABLES, ON_MAPPING, 0, ON_DECLARE},
    [CLAUSE_ATTACH] = {ARGUMENT_VARIABLES, ON_REGION | ON_ENTER_DATA, 0, ON_ENTER_DATA},
    [CLAUSE_DETACH] = {ARGUMENT_VARIABLES, ON_EXIT_DATA, 0, ON_EXIT_DATA},
    [CLAUSE_DELETE] = {ARGUMENT_VARIABLES, ON_EXIT_DATA, 0, ON_EXIT_DATA},
    [CLAUSE_DEVICE_RESIDENT] = {ARGUMENT_VARIABLES, ON_DECLARE, 0, ON_DECLARE},
    [CLAUSE_LINK] = {ARGUMENT_VARIABLES, ON_DECLARE, 0, ON_DECLARE},
    [CLAUSE_USE_DEVICE] = {ARGUMENT_VARIABLES, ON_HOST_DATA, 0, ON_HOST_DATA},
    [CLAUSE_HOST] = {ARGUMENT_VARIABLES, ON_UPDATE, 0, ON_UPDATE},
    [CLAUSE_DEVICE] = {ARGUMENT_VARIABLES, ON_UPDATE, 0, ON_UPDATE},
    [CLAUSE_PRIVATE] = {ARGUMENT_VARIABLES, ON_PRIVATE | ON_LOOP, RULE_PRIVATE, 0},
    [CLAUSE_FIRSTPRIVATE] = {ARGUMENT_VARIABLES, ON_PRIVATE, RULE_PRIVATE, 0},
    [CLAUSE_REDUCTION] = {ARGUMENT_REDUCTION, ON_PRIVATE | ON_LOOP, RULE_PRIVATE, 0},
    [CLAUSE_CACHE] = {ARGUMENT_VARIABLES, 0, RULE_READONLY, 0},
    [CLAUSE_IF] = {ARGUMENT_CONDITION, ON_REGION | ON_HOST_DATA | ON_ATOMIC | ON_STANDALONE,
                   RULE_ONCE, 0},
    [CLAUSE_SELF] = {ARGUMENT_CONDITION, ON_COMPUTE, RULE_BARE | RULE_ONCE, 0},
    [CLAUSE_ASYNC] = {ARGUMENT_INTEGER, ON_QUEUED | ON_WAIT, RULE_BARE | RULE_TUNING, 0},
    [CLAUSE_WAIT] = {ARGUMENT_QUEUES, ON_QUEUED, RULE_BARE | RULE_PER_DEVICE, 0},
    [CLAUSE_NUM_GANGS] = {ARGUMENT_GANG_COUNTS, ON_SIZED, RULE_TUNING, 0},
    [CLAUSE_NUM_WORKERS] = {ARGUMENT_INTEGER, ON_SIZED, RULE_TUNING, 0},
    [CLAUSE_VECTOR_LENGTH] = {ARGUMENT_INTEGER, ON_SIZED, RULE_TUNING, 0},
    [CLAUSE_DEFAULT] = {ARGUMENT_DEFAULT, ON_REGION, RULE_ONCE, 0},
    [CLAUSE_FINALIZE] = {ARGUMENT_NONE, ON_EXIT_DATA, RULE_BARE, 0},
    [CLAUSE_IF_PRESENT] = {ARGUMENT_NONE, ON_HOST_DATA | ON_UPDATE, RULE_BARE, 0},
    [CLAUSE_DEVICE_TYPE] = {ARGUMENT_DEVICES,
                            ON_REGION | ON_LEVELLED | ON_UPDATE | ON_DEVICE_CHOICE, RULE_PER_DEVICE,
                            ON_SET},
    [CLAUSE_DEVICE_NUM] = {ARGUMENT_INTEGER, ON_DEVICE_CHOICE, RULE_ONCE, ON_SET},
    [CLAUSE_DEFAULT_ASYNC] = {ARGUMENT_INTEGER, ON_SET, RULE_ONCE, ON_SET},
    [CLAUSE_COLLAPSE] = {ARGUMENT_COLLAPSE, ON_LOOP, RULE_TUNING, 0},
    [CLAUSE_TILE] = {ARGUMENT_TILE, ON_LOOP, RULE_TUNING, 0},
    [CLAUSE_GANG] = {ARGUMENT_LEVEL, ON_LEVELLED, RULE_BARE | RULE_TUNING, 0},
    [CLAUSE_WORKER] = {ARGUMENT_LEVEL, ON_LEVELLED, RULE_BARE | RULE_TUNING, 0},
    [CLAUSE_VECTOR] = {ARGUMENT_LEVEL, ON_LEVELLED, RULE_BARE | RULE_TUNING, 0},
    [CLAUSE_SEQ] = {ARGUMENT_NONE, ON_LEVELLED, RULE_BARE | RULE_PER_DEVICE, 0},
    [CLAUSE_INDEPENDENT] = {ARGUMENT_NONE, ON_LOOP, RULE_BARE | RULE_PER_DEVICE, 0},
    [CLAUSE_AUTO] = {ARGUMENT_NONE, ON_LOOP, RULE_BARE | RULE_PER_DEVICE, 0},
    [CLAUSE_BIND] = {ARGUMENT_BIND, ON_ROUTINE, RULE_TUNING, 0},
    [CLAUSE_NOHOST] = {ARGUMENT_NONE, ON_ROUTINE, RULE_BARE, 0},
    [CLAUSE_READ] = {ARGUMENT_NONE, ON_ATOMIC, RULE_BARE | RULE_ONCE, 0},
    [CLAUSE_WRITE] = {ARGUMENT_NONE, ON_ATOMIC, RULE_BARE | RULE_ONCE, 0},
    [CLAUSE_UPDATE] = {ARGUMENT_NONE, ON_ATOMIC, RULE_BARE | RULE_ONCE, 0},
    [CLAUSE_CAPTURE] = {ARGUMENT_NONE, ON_ATOMIC, RULE_BARE | RULE_ONCE, 0},
};

static const char *const other_spellings[CLAUSE_KIND_COUNT] = {
    [CLAUSE_COPY] = "pcopy present_or_copy",
    [CLAUSE_COPYIN] = "pcopyin present_or_copyin",
    [CLAUSE_COPYOUT] = "pcopyout present_or_copyout",
    [CLAUSE_CREATE] = "pcreate present_or_create",
    [CLAUSE_HOST] = "self",
    [CLAUSE_DEVICE_TYPE] = "dtype",
};

static const struct {
  unsigned directives;
  ClauseKind one, other;
} conflicts[] = {
    {ON_LEVELLED, CLAUSE_SEQ, CLAUSE_GANG},     {ON_LEVELLED, CLAUSE_SEQ, CLAUSE_WORKER},
    {ON_LEVELLED, CLAUSE_SEQ, CLAUSE_VECTOR},   {ON_LOOP, CLAUSE_SEQ, CLAUSE_INDEPENDENT},
    {ON_LOOP, CLAUSE_SEQ, CLAUSE_AUTO},         {ON_LOOP, CLAUSE_INDEPENDENT, CLAUSE_AUTO},
    {ON_ROUTINE, CLAUSE_GANG, CLAUSE_WORKER},   {ON_ROUTINE, CLAUSE_GANG, CLAUSE_VECTOR},
    {ON_ROUTINE, CLAUSE_WORKER, CLAUSE_VECTOR}, {ON_ATOMIC, CLAUSE_READ, CLAUSE_WRITE},
    {ON_ATOMIC, CLAUSE_READ, CLAUSE_UPDATE},    {ON_ATOMIC, CLAUSE_READ, CLAUSE_CAPTURE},
    {ON_ATOMIC, CLAUSE_WRITE, CLAUSE_UPDATE},   {ON_ATOMIC, CLAUSE_WRITE, CLAUSE_CAPTURE},
};

bool directive_is(const Directive *directive, unsigned kinds) {
  return (1U << directive->kind) & kinds;
}

const char *directive_title(const Directive *directive) {
  const char *spelling = directive_spelling(directive->kind);
  if (directive->combined && directive->kind != DIRECTIVE_LOOP)
    return arena_format("%s loop", spelling);
  return spelling;
}

const ClauseRule *clause_rule(ClauseKind kind) {
  return &rules[kind];
}

bool clause_named(const Token *name, unsigned directives, ClauseKind *kind) {
  bool found = false;
  for (ClauseKind each = 0; each < CLAUSE_KIND_COUNT; each++) {
    const char *others = other_spellings[each];
    if (!token_is(name, clause_spelling(each)) && !(others && token_is_any(name, others)))
      continue;
    *kind = each;
    found = true;
    if (rules[each].directives & directives)
      break;
  }
  return found;
}

const char *clause_guess(const Token *name, unsigned directives) {
  Guess guess = {0};
  const char *word = token_text(name);
  for (ClauseKind each = 0; each < CLAUSE_KIND_COUNT; each++)
    if (rules[each].directives & directives)
      guess_consider(&guess, word, clause_spelling(each));
  if (directives & ON_UPDATE)
    guess_consider(&guess, word, clause_spelling(CLAUSE_SELF));
  if ((directives & ON_COMPUTE) && !(directives & ON_LOOP) && name[-1].kind == TOKEN_EDGE)
    guess_consider(&guess, word, directive_spelling(DIRECTIVE_LOOP));
  return guess.best;
}

bool clauses_conflict(const Directive *directive, ClauseKind one, ClauseKind other) {
  for (size_t i = 0; i < COUNT_OF(conflicts); i++)
    if (directive_is(directive, conflicts[i].directives) &&
        ((conflicts[i].one == one && conflicts[i].other == other) ||
         (conflicts[i].one == other && conflicts[i].other == one)))
      return true;
  return false;
}

static void check_combinations(const Directive *directive) {
  unsigned seen[CLAUSE_KIND_COUNT] = {0};
  FOR_EACH (clause, directive->clauses) {
    assert(!(clause.devices & ~ACCORD_ON_ALL));
    if ((rules[clause.kind].flags & RULE_ONCE) && (seen[clause.kind] & clause.devices))
      diagnose_error(directive->location, "`%s` appears more than once",
                     clause_spelling(clause.kind));
    seen[clause.kind] |= clause.devices;
  }
  for (size_t i = 0; i < COUNT_OF(conflicts); i++)
    if (directive_is(directive, conflicts[i].directives) &&
        (seen[conflicts[i].one] & seen[conflicts[i].other]))
      diagnose_error(directive->location, "`%s` and `%s` cannot stand together",
                     clause_spelling(conflicts[i].one), clause_spelling(conflicts[i].other));
}

static void check_required(const Directive *directive) {
  Text choices = {0};
  for (ClauseKind each = 0; each < CLAUSE_KIND_COUNT; each++) {
    if (!directive_is(directive, rules[each].satisfies))
      continue;
    if (directive_find(directive, each, ~0U))
      return;
    text_format(&choices, "%s`%s`", text_length(&choices) ? ", " : "", clause_spelling(each));
  }
  if (directive->kind == DIRECTIVE_UPDATE) // existing programs have it bare
    diagnose_warning(directive->location, "`update` does nothing without `self` or `device`");
  else if (text_length(&choices))
    diagnose_error(directive->location, "`%s` needs one of these clauses: %s",
                   directive_title(directive), text_finish(&choices));
}

// A variable cannot have two kinds of private copy.
static void check_private(const Directive *directive) {
  struct {
    const char *key;
    ClauseKind value;
  } *named = NULL;
  FOR_EACH (operand, directive->operands) {
    ClauseKind kind = directive->clauses[operand.clause].kind;
    if (!(rules[kind].flags & RULE_PRIVATE))
      continue;
    ptrdiff_t earlier = shgeti(named, operand.text);
    if (earlier >= 0 && (named[earlier].value != kind || kind == CLAUSE_REDUCTION))
      diagnose_error(directive->location, "`%s` appears in `%s` and again in `%s`", operand.text,
                     clause_spelling(named[earlier].value), clause_spelling(kind));
    shput(named, operand.text, kind);
  }
  shfree(named);
}

void clauses_check(const Directive *directive) {
  check_combinations(directive);
  check_required(directive);
  check_private(directive);
}

bool directive_is_conditional(const Directive *directive, unsigned *condition) {
  for (*condition = 0; *condition < arrlenu(directive->values); ++*condition)
    if (directive->clauses[directive->values[*condition].clause].kind == CLAUSE_IF)
      return directive_is(directive, ON_DATA_DIRECTIVE);
  return false;
}

bool value_is_condition(const Directive *directive, unsigned value) {
  ClauseKind kind = directive->clauses[directive->values[value].clause].kind;
  return clause_rule(kind)->argument == ARGUMENT_CONDITION;
}
