// Finds the places of accesses, and remembers which have been reported.
#include "checker/state/access.h"

#include "runtime/explanations/reporting.h"

#include <assert.h>

static AccordPlace place_of(const AccordCheckSite *site, const AccordCheckFrame *frame) {
  return (AccordPlace){frame->file, site->folder, (uint32_t)frame->line, 0};
}

AccordPlace accord_source_place(const AccordCheckSite *site) {
  if (!site || !site->frame_count)
    return (AccordPlace){0};
  return place_of(site, site->frames);
}

AccordPlace accord_frame_place(const AccordCheckSite *site, int64_t number) {
  assert(number < site->frame_count);
  return place_of(site, &site->frames[number]);
}

AccordPlace accord_actor_place(const Actor *actor) {
  AccordPlace place = accord_source_place(actor->site);
  return place.file ? place : accord_cause_place(&actor->cause);
}

bool accord_access_is_news(const Access *access, AccordFindingKind kind) {
  if (!access->actor.site)
    return !accord_finding_is_repeat(kind, false, accord_actor_place(&access->actor));
  SiteState *state = site_state(access->actor.site);
  _Static_assert(ACCORD_FINDING_KIND_COUNT < 8 * sizeof state->reported, "each kind has a bit");
  bool is_news = !(state->reported >> kind & 1);
  state->reported |= 1U << kind;
  return is_news;
}
