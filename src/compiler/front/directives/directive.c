// The names of directives and clauses, and the search for a clause.
#include "front/directives/directive.h"

#include "support/list.h"

#define AS_SPELLING(name, spelling) spelling,

const char *directive_spelling(DirectiveKind kind) {
  static const char *const spellings[] = {DIRECTIVE_KINDS(AS_SPELLING)};
  return spellings[kind];
}

const char *clause_spelling(ClauseKind kind) {
  static const char *const spellings[] = {CLAUSE_KINDS(AS_SPELLING)};
  return spellings[kind];
}

const Clause *directive_find(const Directive *directive, ClauseKind kind, unsigned devices) {
  for (ptrdiff_t i = 0; i < arrlen(directive->clauses); i++) {
    const Clause *clause = &directive->clauses[i];
    // The devices of a kept device_type clause are its argument, and may be none.
    if (clause->kind == kind && ((clause->devices & devices) || kind == CLAUSE_DEVICE_TYPE))
      return clause;
  }
  return NULL;
}

const char *const reduction_spellings[REDUCTION_NEQV + 1][2] = {
    [REDUCTION_ADD] = {"+", "+"},        [REDUCTION_MULTIPLY] = {"*", "*"},
    [REDUCTION_MAX] = {"max", "max"},    [REDUCTION_MIN] = {"min", "min"},
    [REDUCTION_BIT_AND] = {"&", "iand"}, [REDUCTION_BIT_OR] = {"|", "ior"},
    [REDUCTION_BIT_XOR] = {"^", "ieor"}, [REDUCTION_AND] = {"&&", ".and."},
    [REDUCTION_OR] = {"||", ".or."},     [REDUCTION_EQV] = {"", ".eqv."},
    [REDUCTION_NEQV] = {"", ".neqv."},
};
