// The arguments of clauses.
#include "front/directives/clause.h"

#include "abi/abi.h"
#include "front/directives/grammar.h"
#include "front/directives/limits.h"
#include "front/directives/operand.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <sys/param.h>

enum { GANG_DIMENSIONS = 3 };

static const struct {
  const char *spellings;
  unsigned devices;
} device_types[] = {
    {"nvidia acc_device_nvidia", ACCORD_ON_GPU},
    {"multicore acc_device_multicore", ACCORD_ON_MULTICORE},
    {"host acc_device_host", ACCORD_ON_HOST},
    {"sim acc_device_sim", ACCORD_ON_SIM},
    {"default acc_device_default", DEVICES_DEFAULT},
    {"*", DEVICES_WILDCARD},
};

Clause *clause_add(Directive *directive, ClauseKind kind) {
  arrput(directive->clauses, ((Clause){.kind = kind, .devices = ACCORD_ON_ALL}));
  return &arrlast(directive->clauses);
}

void clause_add_value(Directive *directive, Expression value) {
  assert(arrlen(directive->clauses) > 0);
  value.clause = (unsigned)arrlen(directive->clauses) - 1;
  value.position = arrlast(directive->clauses).value_count++;
  arrput(directive->values, value);
}

static const char *last_spelling(const Directive *directive) {
  return clause_spelling(arrlast(directive->clauses).kind);
}

static void expected(const Directive *directive, const char *what, Span found) {
  if (span_is_empty(found))
    diagnose_error(directive->location, "`%s` needs %s", last_spelling(directive), what);
  else
    diagnose_error(directive->location, "`%s` needs %s, not `%s`", last_spelling(directive), what,
                   span_text(found));
}

static bool check_expression(const Directive *directive, Span span) {
  bool valid = !span_is_empty(span) && !span_find(span, ",") && !span_find_colon(span);
  if (!valid)
    expected(directive, "one expression", span);
  return valid;
}

static void parse_value(Directive *directive, Span span, bool is_devnum) {
  if (check_expression(directive, span))
    clause_add_value(directive, (Expression){.text = span_text(span), .is_devnum = is_devnum});
}

static void parse_values(Directive *directive, Span list) {
  FOR_EACH_OF (item, span_split(list, ","))
    parse_value(directive, item, false);
}

// Returns 1 after an error.
static unsigned parse_count(const Directive *directive, Span span, const Names *names, long most) {
  long value;
  if (!constant_evaluate(span, names, &value)) {
    expected(directive, "a constant", span);
    diagnose_help("use numbers, macros and named constants, with + - * /");
    return 1;
  }
  if (value >= 1 && value <= most)
    return (unsigned)value;
  expected(directive, arena_format("a number from 1 to %ld", most), span);
  return 1;
}

// variables: (("zero" | "readonly") ":")? operand ("," operand)*
static void parse_variables(Directive *directive, Span list, const Names *names) {
  Clause *clause = &arrlast(directive->clauses);
  unsigned flags = clause_rule(clause->kind)->flags;
  clause->zero = (flags & RULE_ZERO) && span_take_keyword(&list, "zero");
  clause->readonly = (flags & RULE_READONLY) && span_take_keyword(&list, "readonly");
  const Token *colon = span_find_colon(list);
  if (colon && colon > list.first)
    diagnose_error(directive->location, "`%s` has no modifier `%s`", last_spelling(directive),
                   span_text((Span){list.first, colon}));
  else
    operands_parse(directive, list, names);
}

// reduction: operator ":" operand ("," operand)*
static void parse_reduction(Directive *directive, Span list, const Names *names) {
  const Token *sign = list.first;
  bool fortran = sign->language == LANGUAGE_FORTRAN;
  if (span_find_colon(list) != sign + 1) {
    expected(directive, "an operator, a colon and variables", list);
    return;
  }
  for (ReductionOperator each = 0; each < COUNT_OF(reduction_spellings); each++)
    if (token_is_any(sign, reduction_spellings[each][fortran]) ||
        (each == REDUCTION_ADD && token_is_any(sign, "-"))) {
      arrlast(directive->clauses).reduction = each;
      operands_parse(directive, (Span){sign + 2, list.end}, names);
      return;
    }
  diagnose_error(directive->location, "`%s` is not a reduction operator", token_text(sign));
}

static void parse_gang_counts(Directive *directive, Span list) {
  parse_values(directive, list);
  if (arrlast(directive->clauses).value_count > GANG_DIMENSIONS)
    expected(directive, "at most three values", list);
}

// queues: ("devnum" ":" expression ":")? ("queues" ":")? expression ("," expression)*
static void parse_queues(Directive *directive, Span list) {
  if (span_take_keyword(&list, "devnum")) {
    const Token *colon = span_find_colon(list);
    if (!colon) {
      parse_value(directive, list, true);
      return;
    }
    parse_value(directive, (Span){list.first, colon}, true);
    list.first = colon + 1;
  }
  span_take_keyword(&list, "queues");
  parse_values(directive, list);
}

static void parse_default(Directive *directive, Span word) {
  arrlast(directive->clauses).default_none = span_is(word, "none");
  if (!span_is(word, "none") && !span_is(word, "present"))
    expected(directive, "`none` or `present`", word);
}

unsigned clause_parse_devices(const Directive *directive, Span list) {
  unsigned devices = 0;
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (item.first + 1 != item.end || (item.first->kind != TOKEN_NAME && !span_is(item, "*"))) {
      diagnose_error(directive->location, "`device_type` needs names of device types, or `*`");
      return DEVICES_DEFAULT;
    }
    Token name = *item.first;
    name.language = LANGUAGE_FORTRAN; // these names have no letter case in any language
    for (size_t i = 0; i < COUNT_OF(device_types); i++)
      if (token_is_any(&name, device_types[i].spellings))
        devices |= device_types[i].devices;
  }
  return devices;
}

// The device_type of init, shutdown and set.
static void parse_chosen_devices(Directive *directive, Span list) {
  unsigned devices = clause_parse_devices(directive, list);
  arrlast(directive->clauses).devices = devices & ACCORD_ON_ALL;
  if (directive->kind == DIRECTIVE_SET && span_find(list, ","))
    expected(directive, "one device type on `set`", list);
  if (devices)
    return;
  diagnose_error(directive->location, "there is no device of type `%s`", span_text(list));
  diagnose_help("the types are nvidia, multicore, host, sim and default");
}

static void associate_loops(Directive *directive, unsigned depth) {
  assert(directive->kind == DIRECTIVE_LOOP); // and not the compute half of a combined construct
  directive->depth = MAX(directive->depth, depth);
}

// collapse: ("force" ":")? constant
static void parse_collapse(Directive *directive, Span count, const Names *names) {
  arrlast(directive->clauses).force = span_take_keyword(&count, "force");
  associate_loops(directive, parse_count(directive, count, names, LOWER_MAX_LOOP_DEPTH));
}

// tile: ("*" | expression) ("," ("*" | expression))*
static void parse_tile(Directive *directive, Span list, const Names *names) {
  Span *sizes = span_split(list, ",");
  FOR_EACH (size, sizes) {
    long value;
    bool is_known = check_expression(directive, size) && constant_evaluate(size, names, &value);
    arrput(arrlast(directive->clauses).tile_sizes, is_known && value > 0 ? value : 0);
  }
  if (arrlen(sizes) > LOWER_MAX_LOOP_DEPTH)
    diagnose_error(directive->location, "`tile` takes at most %d sizes", LOWER_MAX_LOOP_DEPTH);
  else
    associate_loops(directive, (unsigned)arrlen(sizes));
}

// gang:   ("num" ":")? expression | "dim" ":" constant | "static" ":" ("*" | expression)
// worker: ("num" ":")? expression
// vector: ("length" ":")? expression
static void parse_level_item(Directive *directive, Span item, const Names *names) {
  Clause *clause = &arrlast(directive->clauses);
  bool gang = clause->kind == CLAUSE_GANG;
  if (gang && !clause->dimension && span_take_keyword(&item, "dim"))
    clause->dimension = parse_count(directive, item, names, GANG_DIMENSIONS);
  else if (directive->kind == DIRECTIVE_ROUTINE)
    diagnose_error(directive->location, "`%s` takes no size on `routine`",
                   last_spelling(directive));
  else if (gang && span_take_keyword(&item, "static"))
    clause->has_chunks = check_expression(directive, item) && !span_is(item, "*");
  else if (clause->size)
    diagnose_error(directive->location, "`%s` takes one size", last_spelling(directive));
  else {
    span_take_keyword(&item, clause->kind == CLAUSE_VECTOR ? "length" : "num");
    if (check_expression(directive, item))
      clause->size = span_text(item);
  }
}

static void parse_level(Directive *directive, Span list, const Names *names) {
  FOR_EACH_OF (item, span_split(list, ","))
    parse_level_item(directive, item, names);
}

// bind: name | string
static void parse_bind(Directive *directive, Span span) {
  Clause *clause = &arrlast(directive->clauses);
  const Token *first = span.first;
  bool single = first + 1 == span.end;
  clause->name_is_string = single && first->kind == TOKEN_STRING && first->length > 2;
  if (clause->name_is_string)
    clause->name = arena_copy(first->text + 1, first->length - 2);
  else if (operand_is_variable(span))
    clause->name = span_name(span);
  else
    expected(directive, "a name or a string", span);
}

void clause_parse_argument(Directive *directive, Span argument, const Names *names) {
  assert(arrlen(directive->clauses) > 0);
  switch (clause_rule(arrlast(directive->clauses).kind)->argument) {
  case ARGUMENT_NONE:
    diagnose_error(directive->location, "`%s` takes no argument", last_spelling(directive));
    break;
  case ARGUMENT_VARIABLES:
    parse_variables(directive, argument, names);
    break;
  case ARGUMENT_REDUCTION:
    parse_reduction(directive, argument, names);
    break;
  case ARGUMENT_CONDITION:
  case ARGUMENT_INTEGER:
    parse_value(directive, argument, false);
    break;
  case ARGUMENT_GANG_COUNTS:
    parse_gang_counts(directive, argument);
    break;
  case ARGUMENT_QUEUES:
    parse_queues(directive, argument);
    break;
  case ARGUMENT_DEFAULT:
    parse_default(directive, argument);
    break;
  case ARGUMENT_DEVICES:
    parse_chosen_devices(directive, argument);
    break;
  case ARGUMENT_COLLAPSE:
    parse_collapse(directive, argument, names);
    break;
  case ARGUMENT_TILE:
    parse_tile(directive, argument, names);
    break;
  case ARGUMENT_LEVEL:
    parse_level(directive, argument, names);
    break;
  case ARGUMENT_BIND:
    parse_bind(directive, argument);
    break;
  }
}
