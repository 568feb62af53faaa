// Decides, from their addresses, which of some neighbouring nests may share a launch.
//
// The end of a launch is all that orders one nest's iterations before the next one's. So two nests
// can go side by side if no access of one meets an access of the other, unless both read. They can
// run in step if such accesses meet only in the same iteration, where the lane keeps their order.
//
// Two accesses never meet if their ranges lie apart, or if their remainders do, modulo some period.
// Strides that are multiples of the period then add nothing, which separates a row from a column.
// They meet only in the same iteration if both move alike, and no two iterations share a byte of
// the element that holds both.
#include "abi/fusion.h"

#include "runtime/constructs/construct.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// An access behind a condition may be said to reach anywhere. Below this, no sum overflows.
static const int64_t farthest_reach = (int64_t)1 << 56;

// A footprint that runs upwards from `first`.
typedef struct Reach {
  const AccordFootprint *footprint;
  int64_t first, end;
  // For each loop: its stride's magnitude, and that of all its steps. Both are 0 for one iteration.
  int64_t steps[ACCORD_MOST_FUSED_LOOPS], sweeps[ACCORD_MOST_FUSED_LOOPS];
} Reach;

static bool is_near(int64_t number) {
  return -farthest_reach < number && number < farthest_reach;
}

// False if it reaches too far to reckon with.
static bool measure(Reach *reach, const AccordFootprint *footprint, const int64_t *trips) {
  *reach = (Reach){.footprint = footprint, .first = footprint->address, .end = footprint->address};
  if (!is_near(footprint->address))
    return false;
  reach->end += footprint->bytes;
  for (int loop = 0; loop < ACCORD_MOST_FUSED_LOOPS; loop++) {
    int64_t sweep;
    if (trips[loop] < 2)
      continue;
    if (__builtin_mul_overflow(footprint->strides[loop], trips[loop] - 1, &sweep) ||
        !is_near(sweep))
      return false;
    reach->first += MIN(sweep, 0);
    reach->end += MAX(sweep, 0);
    reach->steps[loop] = llabs(footprint->strides[loop]);
    reach->sweeps[loop] = llabs(sweep);
  }
  return true;
}

static int64_t width_within(const Reach *reach, int64_t period) {
  int64_t width = reach->footprint->bytes;
  for (int loop = 0; loop < ACCORD_MOST_FUSED_LOOPS; loop++)
    if (reach->steps[loop] && reach->steps[loop] % period)
      width += reach->sweeps[loop];
  return width;
}

static bool have_remainders_apart(const Reach *one, const Reach *other, int64_t period) {
  if (period < one->footprint->bytes + other->footprint->bytes)
    return false;
  int64_t distance = (other->first - one->first) % period;
  if (distance < 0)
    distance += period;
  return width_within(one, period) <= distance && distance + width_within(other, period) <= period;
}

static bool never_meet(const Reach *one, const Reach *other) {
  if (one->end <= other->first || other->end <= one->first)
    return true;
  for (int loop = 0; loop < ACCORD_MOST_FUSED_LOOPS; loop++)
    if (have_remainders_apart(one, other, one->steps[loop]) ||
        have_remainders_apart(one, other, other->steps[loop]))
      return true;
  return false;
}

// Each loop must step over the element, and over all that the loops with no larger steps cover.
static bool has_distinct_elements(const Reach *reach, const int64_t *trips, int64_t element) {
  for (int loop = 0; loop < ACCORD_MOST_FUSED_LOOPS; loop++) {
    int64_t covered = element;
    for (int inner = 0; inner < ACCORD_MOST_FUSED_LOOPS; inner++)
      if (inner != loop && reach->steps[inner] <= reach->steps[loop])
        covered += reach->sweeps[inner];
    if (trips[loop] > 1 && reach->steps[loop] < covered)
      return false;
  }
  return true;
}

static bool meet_only_in_step(const Reach *one, const Reach *other, const int64_t *trips) {
  const AccordFootprint *own = one->footprint, *its = other->footprint;
  for (int loop = 0; loop < ACCORD_MOST_FUSED_LOOPS; loop++)
    if (trips[loop] > 1 && own->strides[loop] != its->strides[loop])
      return false;
  int64_t end = MAX(own->address + own->bytes, its->address + its->bytes);
  return has_distinct_elements(one, trips, end - MIN(own->address, its->address));
}

static bool must_follow(const AccordFusion *fusion, const Reach *earlier, const Reach *later) {
  if (earlier->footprint->nest == later->footprint->nest ||
      !(earlier->footprint->writes || later->footprint->writes))
    return false;
  if (fusion->is_in_step && meet_only_in_step(earlier, later, fusion->trips[0]))
    return false;
  return !never_meet(earlier, later);
}

static bool have_same_trips(const AccordFusion *fusion) {
  for (int nest = 1; nest < fusion->nest_count; nest++)
    if (memcmp(fusion->trips[nest], fusion->trips[0], sizeof fusion->trips[0]) != 0)
      return false;
  return true;
}

static bool have_few_iterations(const AccordFusion *fusion) {
  int64_t room = ACCORD_MOST_SIDE_ITERATIONS;
  for (int nest = 0; nest < fusion->nest_count; nest++) {
    int64_t total = 1;
    for (int loop = 0; loop < ACCORD_MOST_FUSED_LOOPS; loop++)
      if (__builtin_mul_overflow(total, fusion->trips[nest][loop], &total))
        return false;
    if (total > room)
      return false;
    room -= total;
  }
  return true;
}

// On the host's memory a small launch is only a call, and a nest of its own is vectorised.
static bool suits_its_form(const AccordConstruct *construct, const AccordFusion *fusion) {
  if (fusion->is_in_step)
    return have_same_trips(fusion);
  return construct->request.queue && have_few_iterations(fusion);
}

// Gives each nest the first round after those that it must follow. Returns their count, or 0.
static int assign_rounds(const AccordFusion *fusion, int *rounds) {
  Reach reaches[ACCORD_MOST_FOOTPRINTS];
  int count = 1;
  for (int i = 0; i < fusion->footprint_count; i++) {
    int64_t nest = fusion->footprints[i].nest;
    if (!measure(&reaches[i], &fusion->footprints[i], fusion->trips[nest]))
      return 0;
    for (int j = 0; j < i; j++) {
      int earlier = rounds[fusion->footprints[j].nest];
      if (rounds[nest] <= earlier && must_follow(fusion, &reaches[j], &reaches[i]))
        rounds[nest] = earlier + 1;
    }
    count = MAX(count, rounds[nest] + 1);
  }
  return count;
}

uint64_t accord_plan_fusion(const AccordConstruct *construct, const AccordFusion *fusion) {
  int rounds[ACCORD_MOST_FUSED_NESTS] = {0};
  int count = suits_its_form(construct, fusion) ? assign_rounds(fusion, rounds) : 0;
  if (!count || count > (fusion->is_in_step ? 1 : fusion->nest_count - 1))
    return 0;
  uint64_t plan = count;
  for (int nest = 0; nest < fusion->nest_count; nest++)
    plan |= (uint64_t)rounds[nest] << (nest + 1) * ACCORD_ROUND_BITS;
  return plan;
}
