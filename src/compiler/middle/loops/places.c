// Recognises a search for an extreme and its place, as in `if (a[i] > best) best = a[i], at = i`.
//
// Its variables are only kept or replaced, all at one site and under one condition, and every other
// choice in the loop treats them alike. Nothing looks at them but that condition, which compares a
// candidate with a rival. The rival is made of the variables and of what the loop does not change,
// and with their new values in their place it is the candidate: `best`, `fabs(best)` and `a[at]`
// are all rivals. So once a candidate has been taken, the next is taken only if it beats that one.
// At the end the variables thus belong to the best of those candidates that beat the rival which
// the loop started with: the first of them for `>`, and the last for `>=`. That does not depend on
// the order in which they are tried.
//
// A NaN beats nothing, and nothing beats it. Flang's `maxloc` adds two cases, which only let more
// candidates pass at the start: any number replaces a NaN, and anything replaces nothing. A NaN
// that is taken that way counts as the worst candidate.
#include "middle/loops/places.h"

#include "middle/flang.h"
#include "middle/loops/choices.h"
#include "middle/loops/conditions.h"
#include "middle/loops/invariants.h"

enum { DEEPEST_RIVAL = 12 }; // in operations

typedef struct Finder {
  const Loop *loop;
  Search search;
  int kept;               // the operand of the site that leaves the variable as it is
  Value condition;        // under which the site takes its other operand,
  bool is_negated;        // or else keeps this one
  Value branch;           // that decides, if the site is a phi
  Set *sites;             // of all variables
  ValueMap *replacements; // of what each site keeps, what it takes
  Value is_first;         // flang's flag, as the condition reads it
  Set *derived;           // what is computed from the variables
} Finder;

// ---- The first variable ----

static bool chooses_among(Value user, Value value) {
  return ir_is_choice(user) && (ir_is(user, LLVMPHI) || LLVMGetOperand(user, 0) != value);
}

static void follow_joins(Finder *finder, Value phi) {
  Search *search = &finder->search;
  set_add(&search->web, phi);
  arrput(search->joins, phi);
  FOR_EACH (join, search->joins)
    FOR_EACH_OF (user, ir_users(join))
      if (loop_has(finder->loop, user) && chooses_among(user, join) && set_add(&search->web, user))
        arrput(search->joins, user);
}

static bool is_start(const Finder *finder, Value join, int operand) {
  return join == finder->search.joins[0] &&
         LLVMGetIncomingBlock(join, operand) == finder->loop->preheader;
}

static bool find_site(Finder *finder) {
  Search *search = &finder->search;
  int count = 0;
  FOR_EACH (join, search->joins) {
    if (join_index && ir_block_of(join) == finder->loop->header)
      return false;
    for (int i = choice_first_operand(join); i < LLVMGetNumOperands(join); i++)
      if (!set_has(search->web, LLVMGetOperand(join, i)) && !is_start(finder, join, i)) {
        search->site = join;
        search->taken = i;
        count++;
      }
  }
  return count == 1 && search->site != search->joins[0];
}

static bool has_effects(Block block) {
  FOR_EACH_OF (instruction, ir_instructions(block))
    if (shim_has_effects(instruction))
      return true;
  return false;
}

// One way of the branch leads straight to the site, and the other through a block of its own.
static bool read_branch(Finder *finder) {
  Value site = finder->search.site;
  Block detour = LLVMGetIncomingBlock(site, finder->search.taken);
  Block *sources = ir_predecessors(detour);
  if (arrlen(sources) != 1 || arrlen(ir_successors(detour)) != 1 || has_effects(detour) ||
      !ir_incoming(site, sources[0]))
    return false;
  finder->branch = ir_terminator(sources[0]);
  finder->condition = condition_of_branch(finder->branch);
  finder->is_negated = LLVMGetSuccessor(finder->branch, 0) != detour;
  while (LLVMGetIncomingBlock(site, finder->kept) != sources[0])
    finder->kept++;
  return finder->condition;
}

static bool read_decision(Finder *finder) {
  if (ir_is(finder->search.site, LLVMPHI))
    return read_branch(finder);
  finder->condition = LLVMGetOperand(finder->search.site, 0);
  finder->is_negated = finder->search.taken == 2;
  finder->kept = 3 - finder->search.taken;
  return true;
}

// ---- The others ----

// Pairs each join with the value that another variable has there. A flag has no site, but is
// cleared whenever the site is reached.
static ValueMap *find_twins(const Finder *finder, Value phi) {
  const Search *search = &finder->search;
  ValueMap *twins = NULL;
  Value *pending = NULL;
  map_put(&twins, search->joins[0], phi);
  arrput(pending, search->joins[0]);
  FOR_EACH (join, pending) {
    Value twin = map_get(twins, join);
    if (join == search->site && twin == ir_bool(false))
      continue;
    if (!choice_is_twin(join, twin))
      return NULL;
    for (int i = choice_first_operand(join); i < LLVMGetNumOperands(join); i++) {
      Value own = LLVMGetOperand(join, i), its = choice_operand_beside(join, twin, i);
      if (!set_has(search->web, own))
        continue;
      if (!map_get(twins, own)) {
        map_put(&twins, own, its);
        arrput(pending, own);
      }
      if (map_get(twins, own) != its)
        return NULL;
    }
  }
  return hmlen(twins) == arrlen(search->joins) ? twins : NULL;
}

static bool fits_a_word(Value value) {
  return ir_is_pointer(value) || LLVMTypeOf(value) == ir_float || LLVMTypeOf(value) == ir_double ||
         (ir_is_integer(value) && ir_width_of(value) <= 64);
}

static void add_variable(Finder *finder, Value phi, ValueMap *twins, Set **web) {
  Search *search = &finder->search;
  Value site = map_get(twins, search->site);
  Value kept = map_get(twins, LLVMGetOperand(search->site, finder->kept));
  arrput(search->phis, phi);
  FOR_EACH (join, search->joins)
    if (LLVMIsAInstruction(map_get(twins, join)))
      set_add(web, map_get(twins, join));
  if (site == ir_bool(false)) {
    finder->is_first = kept;
    return;
  }
  set_add(&finder->sites, site);
  map_put(&finder->replacements, kept, choice_operand_beside(search->site, site, search->taken));
}

static bool is_flag(const Finder *finder, ValueMap *twins) {
  return map_get(twins, finder->search.site) == ir_bool(false);
}

static void find_variables(Finder *finder) {
  Set *web = NULL;
  FOR_EACH_OF (phi, ir_phis(finder->loop->header)) {
    ValueMap *twins = fits_a_word(phi) ? find_twins(finder, phi) : NULL;
    if (twins && !(finder->is_first && is_flag(finder, twins)))
      add_variable(finder, phi, twins, &web);
  }
  finder->search.web = web;
}

// ---- What depends on them ----

static bool depends(const Finder *finder, Value value) {
  return set_has(finder->search.web, value) || set_has(finder->derived, value);
}

// Whether a join takes nothing that depends on the variables but what it must.
static bool join_is_closed(const Finder *finder, Value join) {
  const Search *search = &finder->search;
  if (set_has(finder->sites, join))
    return !depends(finder, choice_operand_beside(search->site, join, search->taken));
  return ir_is(join, LLVMPHI) || !depends(finder, LLVMGetOperand(join, 0));
}

static bool is_steady(const Finder *finder, Value value) {
  return ir_is_pure(value) ||
         (instruction_is_plain_load(value) &&
          !memory_may_change(finder->loop->region, memory_accesses(finder->loop->blocks), value));
}

// False if anything but arithmetic and the decision depends on the variables.
static bool find_derived(Finder *finder) {
  const Search *search = &finder->search;
  Value *pending = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(finder->loop->blocks))
    if (set_has(search->web, instruction))
      arrput(pending, instruction);
  FOR_EACH (value, pending)
    FOR_EACH_OF (user, ir_users(value)) {
      bool is_after = !loop_has(finder->loop, user);
      if (is_after && !set_has(search->web, value))
        return false;
      if (is_after || depends(finder, user) || user == finder->branch)
        continue;
      if (!is_steady(finder, user))
        return false;
      set_add(&finder->derived, user);
      arrput(pending, user);
    }
  FOR_EACH (value, pending)
    if (set_has(search->web, value) && !join_is_closed(finder, value))
      return false;
  return true;
}

static bool branch_decides_only_sites(const Finder *finder) {
  const Search *search = &finder->search;
  if (!finder->branch)
    return true;
  FOR_EACH_OF (phi, ir_phis(ir_block_of(search->site)))
    if (!set_has(finder->sites, phi) && choice_operand_beside(search->site, phi, search->taken) !=
                                            choice_operand_beside(search->site, phi, finder->kept))
      return false;
  return true;
}

// ---- The condition ----

// Leaves out the operations that have more to them than their operands.
static bool are_alike(Value first, Value second) {
  if (!ir_is(second, LLVMGetInstructionOpcode(first)) || LLVMTypeOf(first) != LLVMTypeOf(second) ||
      LLVMGetNumOperands(first) != LLVMGetNumOperands(second))
    return false;
  if (ir_is(first, LLVMGetElementPtr))
    return LLVMGetGEPSourceElementType(first) == LLVMGetGEPSourceElementType(second);
  return ir_is(first, LLVMLoad) || ir_is(first, LLVMCall) || ir_is(first, LLVMFNeg) ||
         LLVMIsABinaryOperator(first) || LLVMIsACastInst(first);
}

// Whether it is the same in all iterations. What runs only under a guard may not have been hoisted.
static bool is_fixed(const Finder *finder, Value value, int depth) {
  if (!loop_has(finder->loop, value))
    return true;
  if (depth > DEEPEST_RIVAL || ir_is(value, LLVMPHI) || !is_steady(finder, value))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!is_fixed(finder, operand, depth + 1))
      return false;
  return true;
}

// Whether the rival, made of the new values, is the candidate.
static bool becomes(const Finder *finder, Value rival, Value candidate, int depth) {
  if (set_has(finder->search.web, rival))
    return map_get(finder->replacements, rival) == candidate;
  if (!depends(finder, rival))
    return rival == candidate && is_fixed(finder, rival, depth);
  if (depth > DEEPEST_RIVAL || !are_alike(rival, candidate))
    return false;
  for (int i = 0; i < LLVMGetNumOperands(rival); i++)
    if (!becomes(finder, LLVMGetOperand(rival, i), LLVMGetOperand(candidate, i), depth + 1))
      return false;
  return true;
}

// A guard only leaves candidates out.
static Value without_guards(const Finder *finder, Value condition) {
  bool is_choice = ir_is(condition, LLVMSelect) && LLVMGetOperand(condition, 2) == ir_bool(false);
  if (!is_choice && !ir_is(condition, LLVMAnd))
    return condition;
  for (int i = 0; i < 2; i++)
    if (!depends(finder, LLVMGetOperand(condition, i)))
      return without_guards(finder, LLVMGetOperand(condition, !i));
  return condition;
}

static bool read_reals(Finder *finder, Value test, bool is_swapped) {
  unsigned predicate = LLVMGetFCmpPredicate(test);
  if (finder->is_negated)
    predicate ^= LLVMRealPredicateTrue;
  unsigned order = predicate & ~LLVMRealOEQ;
  bool is_maximum = (order == LLVMRealOGT) != is_swapped;
  finder->search.code = reduction_code(is_maximum ? REDUCTION_MAX : REDUCTION_MIN, NUMBER_REAL);
  finder->search.keeps_first = order == predicate;
  return order == LLVMRealOGT || order == LLVMRealOLT;
}

static bool read_integers(Finder *finder, Value test, bool is_swapped) {
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  if (finder->is_negated)
    predicate = predicate_negated(predicate);
  bool is_maximum = predicate_is_greater(predicate) != is_swapped;
  finder->search.code =
      reduction_code(is_maximum ? REDUCTION_MAX : REDUCTION_MIN,
                     predicate_is_signed(predicate) ? NUMBER_SIGNED : NUMBER_UNSIGNED);
  finder->search.keeps_first = !predicate_includes_end(predicate);
  return predicate_is_ordered(predicate);
}

static bool read_comparison(Finder *finder, Value test) {
  if (!LLVMIsACmpInst(test))
    return false;
  bool is_swapped = depends(finder, LLVMGetOperand(test, 0));
  Value candidate = LLVMGetOperand(test, is_swapped), rival = LLVMGetOperand(test, !is_swapped);
  finder->search.candidate = candidate;
  if (depends(finder, candidate) || !depends(finder, rival) || !fits_a_word(candidate) ||
      ir_is_pointer(candidate) || !becomes(finder, rival, candidate, 0))
    return false;
  if (ir_is(test, LLVMFCmp))
    return read_reals(finder, test, is_swapped);
  return read_integers(finder, test, is_swapped);
}

static bool read_condition(Finder *finder) {
  Value test = finder->condition;
  if (finder->is_negated)
    return !finder->is_first && read_comparison(finder, test);
  if (!finder->is_first)
    test = without_guards(finder, test);
  else if (ir_operand_if(test, LLVMOr, 1) == finder->is_first)
    test = LLVMGetOperand(test, 0);
  else
    return false;
  Value exceeds = flang_exceeds_or_replaces_nan(test);
  if (exceeds)
    return !depends(finder, LLVMGetOperand(exceeds, 0)) && read_comparison(finder, exceeds);
  // Without that case, a NaN that came first would stay.
  bool may_keep_nan = finder->is_first && ir_is(test, LLVMFCmp) && !unit_options->fast_math;
  return !may_keep_nan && read_comparison(finder, test);
}

Search *search_find(const Loop *loop, Value phi) {
  assert(loop->trips && ir_block_of(phi) == loop->header);
  Finder finder = {loop};
  follow_joins(&finder, phi);
  if (!find_site(&finder) || !read_decision(&finder))
    return NULL;
  find_variables(&finder);
  if (!set_has(finder.search.web, phi) || !find_derived(&finder) ||
      !branch_decides_only_sites(&finder) || !read_condition(&finder))
    return NULL;
  Search *search = ARENA_NEW(Search);
  *search = finder.search;
  return search;
}
