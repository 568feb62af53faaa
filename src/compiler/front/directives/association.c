// The loops that a directive is associated with: what both lowerers do with them and say of them.
#include "front/directives/association.h"

#include "abi/abi.h"
#include "front/directives/clause.h"
#include "front/directives/grammar.h"
#include "support/list.h"

#include <assert.h>
#include <string.h>

void construct_privatize(Directive *construct, const char *index) {
  assert(directive_is(construct, ON_COMPUTE | ON_LOOP));
  FOR_EACH (operand, construct->operands)
    if ((clause_rule(construct->clauses[operand.clause].kind)->flags & RULE_PRIVATE) &&
        strcmp(operand.root, index) == 0)
      return;
  clause_add(construct, CLAUSE_PRIVATE);
  Operand operand = {.clause = (unsigned)arrlen(construct->clauses) - 1,
                     .text = index,
                     .base = index,
                     .root = index,
                     .implicit = true};
  arrput(construct->operands, operand);
}

bool loop_is_forced(const Directive *loop) {
  FOR_EACH (clause, loop->clauses)
    if (clause.force)
      return true;
  return false;
}

static const char *nest_clause(const Directive *loop) {
  assert(loop->depth > 1);
  bool tiled = directive_find(loop, CLAUSE_TILE, ACCORD_ON_ALL);
  return clause_spelling(tiled ? CLAUSE_TILE : CLAUSE_COLLAPSE);
}

void report_missing_loop(const Directive *loop) {
  size_t found = arrlenu(loop->index_names);
  assert(found < loop->depth);
  if (found == 0)
    diagnose_error(loop->location, "a loop must follow this directive");
  else
    diagnose_error(loop->location, "`%s` needs %u nested loops, but there %s only %zu",
                   nest_clause(loop), loop->depth, found == 1 ? "is" : "are", found);
}

void report_loose_nest(const Directive *loop, Location statement) {
  diagnose_error(loop->location, "the loops of `%s` must be tightly nested", nest_clause(loop));
  diagnose_note(statement, "this stands between them");
  diagnose_help("move it into the innermost loop, or allow it with `collapse(force:%u)`",
                loop->depth);
}

void report_second_loop_directive(const Directive *loop, Location second) {
  diagnose_error(second, "this loop already belongs to another directive");
  diagnose_note(loop->location, "`%s` takes %u loops here", nest_clause(loop), loop->depth);
}
