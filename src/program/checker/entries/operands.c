// Hands each operand of a directive to the rules that judge one.
#include "checker/entries/operands.h"

#include "checker/rules/generosity.h"
#include "checker/rules/orphans.h"
#include "checker/rules/sections.h"
#include "checker/state/shadow.h"
#include "checker/words/operands.h"
#include "runtime/lifetime.h"

#include <assert.h>

void accord_on_operands(const AccordEvent *event) {
  const AccordConstruct *construct = event->construct;
  assert(accord_device_is_locked(construct->request.device));
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    accord_sections_check(construct, item);
    accord_orphans_check(construct, item);
    accord_generosity_check_update(construct, item);
  }
}

// The shadow of an explicit operand whose mapping is still there. One that has ended is zeroed.
static Shadow *shadow_of_clause(const AccordItem *item) {
  if (item->is_implicit || !item->mapping || !item->mapping->end)
    return NULL;
  return shadow_of(item->mapping);
}

static bool is_shared(const AccordMapping *mapping) {
  return mapping->counts[ACCORD_STRUCTURED] + mapping->counts[ACCORD_DYNAMIC] > 1;
}

void accord_on_operands_done(const AccordEvent *event) {
  const AccordConstruct *construct = event->construct;
  assert(construct->request.device->operations->can_be_watched);
  bool is_exit =
      event->kind == ACCORD_EVENT_EXIT_END || event->cause.site->kind == ACCORD_SITE_EXIT_DATA;
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    Shadow *shadow = shadow_of_clause(item);
    if (!shadow)
      continue;
    AccordCause cause = accord_item_cause(construct, item);
    bool is_copy = item->action == ACCORD_COPY;
    if (is_exit && (is_copy || item->action == ACCORD_COPYOUT))
      shadow->idle_download = cause;
    else if (!is_exit && (is_copy || item->action == ACCORD_COPYIN) && is_shared(item->mapping))
      shadow->idle_upload = cause;
  }
}
