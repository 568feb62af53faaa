// What the fuzzers hold the front to, beyond not crashing.
#include "check.h"

#include "front/directives/grammar.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <string.h>

void check_directive(const Directive *directive) {
  if (!directive || diagnostic_error_count() > 0)
    return;
  FOR_EACH (operand, directive->operands) {
    assert(operand.clause < arrlenu(directive->clauses));
    assert(operand.text && operand.base && operand.root);
  }
  FOR_EACH (value, directive->values) {
    assert(value.clause < arrlenu(directive->clauses) && value.text);
    assert(value.position < directive->clauses[value.clause].value_count);
  }
}

// A directive that is accepted has its markers: none is dropped in silence.
static void check_markers(const Directive *directive, const char *text) {
  if (directive_is(directive, ON_ROUTINE | ON_CACHE))
    return;
  const char *first = directive->kind == DIRECTIVE_ATOMIC ? "atomic" : "begin";
  assert(strstr(text, arena_format("_%s(%u", first, directive->id)));
  if (directive_is(directive, ON_CONSTRUCT))
    assert(strstr(text, arena_format("_end(%u", directive->id)));
  if (directive->kind == DIRECTIVE_LOOP)
    assert(strstr(text, arena_format("_body(%u", directive->id)));
}

void check_lowered(Lowered lowered) {
  if (!lowered.text || diagnostic_error_count() > 0)
    return;
  assert(strlen(lowered.text) == lowered.length);
  for (unsigned id = 0; id < arrlenu(lowered.directives); id++) {
    const Directive *directive = lowered.directives[id];
    assert(directive->id == id && directive->depth == arrlenu(directive->index_names));
    check_directive(directive);
    check_markers(directive, lowered.text);
  }
}

void finish_run(void) {
  arena_release();
  diagnostic_reset();
}
