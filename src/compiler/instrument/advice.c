// Says at compile time where a program departs from the standard or is surely wrong.
#include "abi/abi.h"
#include "instrument/instrument.h"
#include "instrument/naming.h"
#include "instrument/results.h"
#include "middle/clang.h"
#include "middle/intrinsics.h"

#include <assert.h>
#include <strings.h>

enum { MOST_NAMES = 4 };

static bool is_same_name(const char *first, const char *second) {
  if (!*first)
    return false;
  if (unit_is_fortran())
    return strcasecmp(first, second) == 0;
  return text_equals(first, second);
}

static void advise_on_index(const Construct *loop, const char *index) {
  for (const Construct *outer = loop->parent; outer; outer = outer->parent)
    FOR_EACH (operand, outer->directive->operands) {
      ClauseKind kind = outer->directive->clauses[operand.clause].kind;
      if (kind > CLAUSE_PRESENT || !is_same_name(index, operand.text))
        continue;
      AccordFinding finding = accord_finding_start(
          ACCORD_FINDING_RACE, diagnostic_place(outer->directive->location),
          "`%s` is a loop index, and so private: `%s(%s)` does not reach the loop", index,
          clause_spelling(kind), index);
      finding.is_warning = true;
      accord_finding_note(&finding, diagnostic_place(loop->directive->location),
                          "it is the index of this loop");
      accord_finding_help(&finding, "remove `%s` from the clause", index);
      diagnose_finding(&finding);
    }
}

void advise_on_clauses(Construct **constructs) {
  FOR_EACH (construct, constructs)
    FOR_EACH (index, construct->directive->index_names)
      if (construct_compute(construct))
        advise_on_index(construct, index);
}

// Where lanes share a scalar by the standard, and only have their own by custom.
static bool shares_scalars(const Region *region, const Construct *loop) {
  if (loop->directive->kind != DIRECTIVE_LOOP || construct_has(loop, CLAUSE_SEQ) ||
      construct_has(loop, CLAUSE_AUTO) || region_is(region, DIRECTIVE_SERIAL))
    return false;
  if (region_is(region, DIRECTIVE_KERNELS))
    return construct_has(loop, CLAUSE_INDEPENDENT) && !loop->directive->implicit;
  return construct_has(loop, CLAUSE_VECTOR) || construct_has(loop, CLAUSE_WORKER);
}

// A scalar that its first use in the loop sets is a temporary. Other kinds have their own advice.
static bool is_temporary_of(const Directive *loop, Value root) {
  Value first = NULL;
  unsigned first_line = loop->end_line + 1;
  FOR_EACH_OF (user, ir_users(root)) {
    if (ir_address_of(user) != root)
      continue;
    unsigned line = location_of(user).line;
    if (line > loop->location.line &&
        (line < first_line || (line == first_line && first && ir_is(user, LLVMLoad)))) {
      first = user;
      first_line = line;
    }
  }
  return ir_is(first, LLVMStore);
}

static const char *list_names(const char **names) {
  Text text = {0};
  for (ptrdiff_t i = 0; i < arrlen(names) && i < MOST_NAMES; i++)
    text_format(&text, "%s%s", i ? ", " : "", names[i]);
  if (arrlen(names) > MOST_NAMES)
    text_add_string(&text, ", ...");
  return text_finish(&text);
}

static void advise_on_temporaries(const Region *region, const Directive *loop, Set **told) {
  const char **temporaries = NULL;
  FOR_EACH (capture, region->captures)
    if (capture.kind == CAPTURE_SCALAR && capture.is_written &&
        is_temporary_of(loop, capture.root) && set_add(told, capture.root))
      arrput(temporaries, capture.variable.name);
  if (!temporaries || loop->is_cuda)
    return;
  const char *names = list_names(temporaries);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_RACE, diagnostic_place(loop->location),
      "the iterations share `%s` by the standard, and have their own copies only "
      "because this compiler is generous",
      names);
  finding.is_warning = true;
  accord_finding_help(&finding, "add `private(%s)` to this loop", names);
  diagnose_finding(&finding);
}

void advise_on_scalars(const Region *region, Construct **all) {
  assert(region->stage == REGION_CAPTURED);
  Set *told = NULL;
  results_find(region);
  for (ptrdiff_t i = arrlen(all); i--;)
    if (construct_compute(all[i]) == region->construct && shares_scalars(region, all[i]))
      advise_on_temporaries(region, all[i]->directive, &told);
}

static void warn_of_reduction(const Loop *loop, const char *operation, const char *name) {
  if (loop->directive->is_cuda)
    return;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_RACE, diagnostic_place(loop->directive->location),
      "`%s` is in no `reduction` clause, and is reduced only because this compiler is "
      "generous",
      name);
  finding.is_warning = true;
  accord_finding_help(&finding, "add `reduction(%s:%s)` to this loop", operation, name);
  diagnose_finding(&finding);
}

static bool reduces_part_of(const Directive *directive, const char *name) {
  FOR_EACH (operand, directive->operands)
    if (directive->clauses[operand.clause].kind == CLAUSE_REDUCTION &&
        is_same_name(name, operand.root))
      return true;
  return false;
}

static bool has_clause_for(const Loop *loop, const char *name) {
  for (; loop; loop = loop->parent)
    if (loop->directive && reduces_part_of(loop->directive, name))
      return true;
  return false;
}

static Value reader_of(const Loop *loop, Value phi) {
  Value next = ir_incoming(phi, loop->latch), values[] = {phi, next};
  for (size_t i = 0; i < COUNT_OF(values); i++)
    FOR_EACH_OF (user, ir_users(values[i]))
      if (loop_has(loop, user) && user != next && user != phi && !ir_is_annotation(user))
        return user;
  return NULL;
}

static bool is_index(const Loop *loop, const char *name) {
  FOR_EACH (index, loop->directive->index_names)
    if (!*index || is_same_name(name, index))
      return true;
  return !loop->directive->index_names;
}

// The schedule computes such a scalar from the index, which the standard does not promise.
static void advise_on_induction(const Loop *loop, const Induction *induction) {
  const char *name = naming_stem(induction->phi);
  if (!*name || clang_is_reserved_name(name) || is_index(loop, name) || has_clause_for(loop, name))
    return;
  Value reader = reader_of(loop, induction->phi);
  if (!reader) {
    warn_of_reduction(loop, "+", name);
    return;
  }
  Value step = ir_incoming(induction->phi, loop->latch);
  Value change = LLVMIsAInstruction(step) ? step : reader;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_RACE, diagnostic_place(location_of(change)),
      "`%s` carries its value from one iteration to the next, but the iterations are "
      "declared independent",
      name);
  accord_finding_note(&finding, diagnostic_place(location_of(reader)), "it is read here");
  accord_finding_help(&finding,
                      "compute `%s` from the loop index, or mark the loop at line %u `seq`", name,
                      loop->directive->location.line);
  diagnose_finding(&finding);
}

// A store to shared memory whose value or address rests on a reduction's running result.
static Value use_of_partial_result(const Loop *loop, Value phi) {
  Value *values = NULL;
  Set *seen = NULL;
  arrput(values, phi);
  FOR_EACH (value, values)
    FOR_EACH_OF (user, ir_users(value)) {
      if (!loop_has(loop, user) || !set_add(&seen, user))
        continue;
      if (ir_is(user, LLVMStore) && !memory_is_local(memory_base(ir_address_of(user))))
        return user;
      if ((ir_is_pure(user) && LLVMTypeOf(user) != ir_i1) || ir_is(user, LLVMPHI))
        arrput(values, user);
    }
  return NULL;
}

static const Clause *reduction_of(const Loop *loop, const char *name) {
  FOR_EACH (operand, loop->directive->operands)
    if (loop->directive->clauses[operand.clause].kind == CLAUSE_REDUCTION &&
        is_same_name(name, operand.text))
      return &loop->directive->clauses[operand.clause];
  return NULL;
}

static bool is_arithmetic(ReductionOperator operation) {
  return operation == REDUCTION_ADD || operation == REDUCTION_MULTIPLY ||
         operation == REDUCTION_MAX || operation == REDUCTION_MIN;
}

// An integer may be a flag, of which only whether it is zero counts.
static void advise_on_operator(const Recurrence *recurrence, ReductionOperator declared) {
  if (!recurrence->web || !recurrence->code)
    return;
  ReductionOperator used = reduction_operator(recurrence->code);
  bool may_be_flag = ir_is_integer(recurrence->phi) &&
                     (used == REDUCTION_ADD || used == REDUCTION_MAX) &&
                     (declared == REDUCTION_ADD || declared == REDUCTION_MAX);
  if (used == declared || may_be_flag || !is_arithmetic(used) || !is_arithmetic(declared))
    return;
  const char *name = recurrence_name(recurrence);
  Location directive = recurrence->loop->directive->location;
  Location where = recurrence->reader ? location_of(recurrence->reader) : directive;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_RACE, diagnostic_place(where),
      "`%s` is combined with `%s` here, but the lanes' parts are combined with `%s`", name,
      reduction_spelling(used), reduction_spelling(declared));
  accord_finding_note(&finding, diagnostic_place(directive), "the `reduction` clause is here");
  accord_finding_help(&finding, "change it to `reduction(%s:%s)`", reduction_spelling(used), name);
  diagnose_finding(&finding);
}

static void advise_on_reduction(const Loop *loop, Value phi, const char *name) {
  Value store = use_of_partial_result(loop, phi);
  if (!store)
    return;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_RACE, diagnostic_place(location_of(store)),
      "`%s` is used here, where it holds only one lane's part of its reduction", name);
  accord_finding_note(&finding, diagnostic_place(loop->directive->location),
                      "it is complete only after this loop");
  accord_finding_help(&finding,
                      "mark the loop `seq`, or share `%s` with `copy(%s)` and `%s atomic capture`",
                      name, name, unit_is_fortran() ? "!$acc" : "#pragma acc");
  diagnose_finding(&finding);
}

static void advise_on_reductions(const Loop *loop, Recurrence *recurrences) {
  FOR_EACH (recurrence, recurrences) {
    const Clause *clause = reduction_of(loop, recurrence_name(&recurrence));
    if (recurrence.kind != RECURRENCE_DECLARED || !clause)
      continue;
    advise_on_operator(&recurrence, clause->reduction);
    advise_on_reduction(loop, recurrence.phi, recurrence_name(&recurrence));
  }
  FOR_EACH (induction, loop->inductions)
    if (reduction_of(loop, naming_stem(induction.phi)))
      advise_on_reduction(loop, induction.phi, naming_stem(induction.phi));
}

void advise_on_loops(const Planner *planner) {
  FOR_EACH (loop, planner->forest->loops) {
    const Plan *plan = plan_of(planner, loop);
    if (!plan->is_asserted || !plan->proof.condition)
      continue;
    FOR_EACH (recurrence, plan->recurrences)
      if (recurrence.kind == RECURRENCE_REDUCTION &&
          !has_clause_for(loop, recurrence_name(&recurrence)))
        warn_of_reduction(loop, reduction_spelling(reduction_operator(recurrence.code)),
                          recurrence_name(&recurrence));
    FOR_EACH (induction, loop->inductions)
      advise_on_induction(loop, &induction);
    advise_on_reductions(loop, plan->recurrences);
  }
}
