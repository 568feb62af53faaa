// Chooses the neighbouring nests that are to have a fused copy.
//
// A nest joins a run only if all that the test at launch needs of it can be foreseen at the start
// of the route, and its body can be built there. Each access must be one that the test can follow,
// or else one that the language keeps apart from the other nests'. No nest may overwrite what the
// host reads between them, since the copy changes the order of those.
//
// The rest is a matter of gain. Nests that use the same elements go in step, which also spares
// loads. Others go side by side, unless they are all but sure to depend on each other.
#include "middle/fusion/group.h"

#include "abi/fusion.h"

typedef struct PartnerByLoop {
  const Loop *key;
  Partner *value;
} PartnerByLoop;

// ---- Runs ----

bool group_must_test(const Group *group, const Partner *partner, const Footprint *footprint) {
  FOR_EACH (other, group->partners)
    FOR_EACH (its, other->footprints)
      if (other != partner && footprints_may_conflict(group->route.forest->region, footprint, &its))
        return true;
  return false;
}

static bool can_foresee_all(const Route *route, Value *values) {
  FOR_EACH (value, values)
    if (!route_can_foresee(route, value))
      return false;
  return true;
}

static bool can_be_tested(const Group *run) {
  ptrdiff_t count = 0;
  FOR_EACH (partner, run->partners)
    FOR_EACH (footprint, partner->footprints) {
      count++;
      if (group_must_test(run, partner, &footprint) &&
          !(footprint.address && route_can_foresee(&run->route, footprint.address) &&
            can_foresee_all(&run->route, footprint.strides)))
        return false;
    }
  return count <= ACCORD_MOST_FOOTPRINTS;
}

static bool can_be_copied(const Route *route, const Partner *partner) {
  FOR_EACH_OF (input, partner_inputs(partner))
    if (!route_can_rebuild(route, input))
      return false;
  return route_can_foresee(route, partner->condition) &&
         can_foresee_all(route, ir_operands(partner->nest.share)) &&
         can_foresee_all(route, partner->trips);
}

static bool leaves_loads_alone(const Group *run) {
  Access *accesses = NULL;
  FOR_EACH (partner, run->partners)
    FOR_EACH (footprint, partner->footprints)
      arrput(accesses, footprint.site.access);
  FOR_EACH (load, run->route.loads)
    if (memory_may_change(run->route.forest->region, accesses, load))
      return false;
  return true;
}

static bool try_to_add(Group *run, Partner *partner) {
  if (!partner || partner->is_taken || arrlen(run->partners) == ACCORD_MOST_FUSED_NESTS)
    return false;
  partner->turns = arrlen(run->route.turns);
  arrput(run->partners, partner);
  if (can_be_copied(&run->route, partner) && can_be_tested(run) && leaves_loads_alone(run))
    return true;
  (void)arrpop(run->partners);
  return false;
}

static Group find_longest_run(const Forest *forest, PartnerByLoop *partners, const Loop *loop) {
  Group run = {route_begin(forest, loop)};
  while (loop && try_to_add(&run, hmget(partners, loop)))
    loop = route_extend(&run.route, loop);
  return run;
}

// ---- Gain ----

static bool holds_with_any(Partner **earlier, ptrdiff_t count, const Partner *partner,
                           bool (*relation)(const Partner *, const Partner *)) {
  for (ptrdiff_t i = 0; i < count; i++)
    if (relation(earlier[i], partner))
      return true;
  return false;
}

static bool seem_out_of_step(const Partner *first, const Partner *second) {
  return !partners_seem_in_step(first, second);
}

// How many go in step, from the first: as far as the last that shares elements with one before it.
static ptrdiff_t count_in_step(Partner **partners, ptrdiff_t count) {
  ptrdiff_t taken = 0;
  for (ptrdiff_t i = 1; i < count && !holds_with_any(partners, i, partners[i], seem_out_of_step);
       i++)
    if (holds_with_any(partners, i, partners[i], partners_seem_to_share))
      taken = i + 1;
  return taken;
}

static bool is_known_to_be_large(const Partner *partner) {
  int64_t total;
  return ir_constant_of(LLVMGetOperand(partner->nest.share, SHARE_TOTAL), &total) &&
         total > ACCORD_MOST_SIDE_ITERATIONS / 2;
}

// It stops before nests that can go in step.
static ptrdiff_t count_side_by_side(Partner **partners, ptrdiff_t count) {
  ptrdiff_t taken = 0;
  while (taken < count && !is_known_to_be_large(partners[taken]) &&
         !holds_with_any(partners, taken, partners[taken], partners_seem_dependent) &&
         !count_in_step(partners + taken, count - taken))
    taken++;
  return taken;
}

static void add_group_from(const Forest *forest, PartnerByLoop *partners, const Loop *loop,
                           Group **groups) {
  Group group = find_longest_run(forest, partners, loop);
  ptrdiff_t count = count_in_step(group.partners, arrlen(group.partners));
  group.is_in_step = count > 0;
  if (!group.is_in_step)
    count = count_side_by_side(group.partners, arrlen(group.partners));
  if (count < 2)
    return;
  arrsetlen(group.partners, count);
  FOR_EACH (partner, group.partners)
    partner->is_taken = true;
  arrput(*groups, group);
}

Group *groups_find(const Forest *forest, Nest *nests) {
  PartnerByLoop *partners = NULL;
  Group *groups = NULL;
  FOR_EACH (nest, nests) {
    Partner *partner = partner_describe(forest, nest);
    if (partner)
      hmput(partners, (const Loop *)partner->loops[0], partner);
  }
  FOR_EACH (loop, forest->loops)
    if (hmget(partners, (const Loop *)loop))
      add_group_from(forest, partners, loop, &groups);
  return groups;
}
