// The directives of one file, and the rules for how they nest. Shared by the two lowerers.
#include "front/directives/nesting.h"

#include "abi/abi.h"
#include "front/directives/clause.h"
#include "front/directives/grammar.h"
#include "front/directives/limits.h"
#include "support/list.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

// Outermost first.
static const struct {
  ClauseKind level, size;
} levels[] = {
    {CLAUSE_GANG, CLAUSE_NUM_GANGS},
    {CLAUSE_WORKER, CLAUSE_NUM_WORKERS},
    {CLAUSE_VECTOR, CLAUSE_VECTOR_LENGTH},
};

Directive *nesting_compute(const Nesting *nesting) {
  FOR_EACH (construct, nesting->open)
    if (directive_is(construct, ON_COMPUTE))
      return construct;
  return NULL;
}

static unsigned gang_dimension(const Clause *clause) {
  return MAX(clause->dimension, 1);
}

// The level of `outer` that leaves no room for levels[level] inside it, or null.
static const Clause *blocking_level(const Directive *outer, const Clause *inner, size_t level) {
  for (size_t i = level; i < COUNT_OF(levels); i++) {
    const Clause *clause = directive_find(outer, levels[i].level, inner->devices);
    if (clause && (clause->kind != CLAUSE_GANG || gang_dimension(clause) <= gang_dimension(inner)))
      return clause;
  }
  return NULL;
}

static bool check_levels_within(const Directive *loop, const Directive *outer) {
  for (size_t level = 0; level < COUNT_OF(levels); level++) {
    const Clause *inner = directive_find(loop, levels[level].level, ACCORD_ON_ALL);
    if (!inner)
      continue;
    const Clause *blocking = blocking_level(outer, inner, level);
    if (!blocking)
      continue;
    const char *spelling = clause_spelling(blocking->kind);
    diagnose_error(loop->location, "a `%s` loop cannot stand inside a `%s` loop",
                   clause_spelling(inner->kind), spelling);
    diagnose_note(outer->location, "the `%s` loop is here", spelling);
    diagnose_help("from the outside in, the order is gang, worker, vector");
    return false;
  }
  return true;
}

// In `kernels`, programs repeat `gang vector` on nested loops to ask for a grid of two dimensions.
static void check_levels(const Nesting *nesting, const Directive *loop, const Directive *compute) {
  if (compute && compute->kind == DIRECTIVE_KERNELS)
    return;
  FOR_EACH (outer, nesting->open)
    if (outer->kind == DIRECTIVE_LOOP && !check_levels_within(loop, outer))
      return;
}

static bool is_literal(const char *text) {
  return text[strspn(text, "0123456789")] == '\0';
}

static void hand_over_sizes(const Directive *loop, Directive *compute) {
  FOR_EACH (clause, loop->clauses)
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
      ClauseKind size = levels[i].size;
      if (clause.kind != levels[i].level || !clause.size || !is_literal(clause.size) ||
          clause.dimension > 1 || !clause.devices ||
          directive_find(compute, size, clause.devices) ||
          !directive_is(compute, clause_rule(size)->directives))
        continue;
      clause_add(compute, size)->devices = clause.devices;
      clause_add_value(compute, (Expression){.text = clause.size});
    }
}

static void check_placement(const Nesting *nesting, const Directive *directive,
                            Directive *compute) {
  if (compute && !directive_is(directive, ON_LOOP | ON_ATOMIC | ON_CACHE | ON_ROUTINE)) {
    diagnose_error(directive->location, "`%s` cannot stand inside a compute construct",
                   directive_title(directive));
    diagnose_note(compute->location, "the `%s` construct starts here", directive_title(compute));
  }
  if (directive->kind == DIRECTIVE_LOOP)
    check_levels(nesting, directive, compute);
}

void nesting_add(Nesting *nesting, Directive *directive) {
  directive->id = (unsigned)arrlen(nesting->directives);
  arrput(nesting->directives, directive);
  Directive *compute = nesting_compute(nesting);
  check_placement(nesting, directive, compute);
  if (compute && directive->kind == DIRECTIVE_LOOP)
    hand_over_sizes(directive, compute);
  if (!directive_is(directive, ON_CONSTRUCT))
    return;
  arrput(nesting->open, directive);
  if (arrlen(nesting->open) > LOWER_MAX_NESTING && !nesting->too_deep) {
    diagnose_error(directive->location, "constructs are nested more than %d deep",
                   LOWER_MAX_NESTING);
    nesting->too_deep = true;
  }
}

void nesting_close(Nesting *nesting, unsigned end_line) {
  assert(arrlen(nesting->open) > 0);
  arrpop(nesting->open)->end_line = end_line;
}

void report_outside_procedure(const Directive *directive) {
  diagnose_error(directive->location, "`%s` must stand among executable statements",
                 directive_title(directive));
}
