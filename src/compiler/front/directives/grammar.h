// What OpenACC 3.3 allows: which clause stands on which directive, with what, and beside what.
#ifndef ACCORD_FRONT_DIRECTIVES_GRAMMAR_H
#define ACCORD_FRONT_DIRECTIVES_GRAMMAR_H

#include "front/directives/token.h"

// Sets of directive kinds.
#define AS_DIRECTIVE_BIT(name, spelling) ON_##name = 1 << DIRECTIVE_##name,
enum {
  DIRECTIVE_KINDS(AS_DIRECTIVE_BIT) ON_COMPUTE = ON_PARALLEL | ON_SERIAL | ON_KERNELS,
  ON_CONSTRUCT = ON_COMPUTE | ON_LOOP | ON_DATA | ON_HOST_DATA | ON_ATOMIC,
  ON_DATA_DIRECTIVE = ON_DATA | ON_ENTER_DATA | ON_EXIT_DATA | ON_HOST_DATA | ON_UPDATE,
  ON_DEVICE_CHOICE = ON_INIT | ON_SHUTDOWN | ON_SET,
  ON_STANDALONE = ON_ENTER_DATA | ON_EXIT_DATA | ON_UPDATE | ON_WAIT | ON_DEVICE_CHOICE,
};

typedef enum ArgumentForm {
  ARGUMENT_NONE,
  ARGUMENT_VARIABLES,
  ARGUMENT_REDUCTION,
  ARGUMENT_CONDITION,
  ARGUMENT_INTEGER,
  ARGUMENT_GANG_COUNTS,
  ARGUMENT_QUEUES,
  ARGUMENT_DEFAULT,
  ARGUMENT_DEVICES,
  ARGUMENT_COLLAPSE,
  ARGUMENT_TILE,
  ARGUMENT_LEVEL,
  ARGUMENT_BIND,
} ArgumentForm;

enum {
  RULE_BARE = 1,       // the argument may be left out
  RULE_ONCE = 2,       // at most one for each device
  RULE_PER_DEVICE = 4, // may follow device_type
  RULE_ZERO = 8,       // the modifiers that it takes
  RULE_READONLY = 16,
  RULE_PRIVATE = 32, // gives its variables copies of their own
};

typedef struct ClauseRule {
  ArgumentForm argument;
  unsigned directives; // where it may stand
  unsigned flags;
  unsigned satisfies; // the directives that need a clause and are content with this one
} ClauseRule;

bool directive_is(const Directive *directive, unsigned kinds);
// The name as the user wrote it: `parallel loop` for the compute half of that.
const char *directive_title(const Directive *directive);
// Whether the values and operands of the directive are evaluated only if values[*condition] holds.
bool directive_is_conditional(const Directive *directive, unsigned *condition);
bool value_is_condition(const Directive *directive, unsigned value);

const ClauseRule *clause_rule(ClauseKind kind);
// The clause that `name` means on one of `directives`, or failing that elsewhere.
bool clause_named(const Token *name, unsigned directives, ClauseKind *kind);
// The spelling that `name` is closest to, or null.
const char *clause_guess(const Token *name, unsigned directives);
bool clauses_conflict(const Directive *directive, ClauseKind one, ClauseKind other);
// Reports repeated, conflicting and missing clauses.
// Needs: clauses whose devices are resolved, so that those for different devices do not clash.
// Spoils: nothing.
void clauses_check(const Directive *directive);

#endif
