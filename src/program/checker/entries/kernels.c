// Follows a kernel from start to end: its private variables and its calls.
#include "checker/entries/kernels.h"

#include "checker/entries/iterations.h"
#include "checker/output/progress.h"
#include "checker/output/session.h"
#include "checker/rules/races.h"
#include "checker/rules/unset.h"
#include "checker/state/clock.h"
#include "checker/state/launch.h"
#include "checker/state/shape.h"

#include <assert.h>
#include <string.h>

void accord_on_run_begin(const AccordEvent *event) {
  accord_launch_begin(event->launch, event->queue);
  accord_is_in_kernel = true;
  accord_iterations_begin_launch();
  accord_progress_launch(event->launch->site);
}

void accord_on_run_end(const AccordEvent *event) {
  assert(event->launch == accord_running.launch);
  accord_launch_end();
  accord_session_report_deferred();
  accord_is_in_kernel = false;
}

void accord_check_shape(uint64_t key, const void *shape) {
  accord_shape_capture(key, shape);
}

// A variable that is declared again in the same place keeps its shadow.
static Shadow *private_shadow(char *address, size_t bytes) {
  Shadow *shadow = accord_shadow_overlap(SHADOW_PRIVATE, address, bytes);
  if (shadow && shadow->address == address && shadow->bytes == bytes)
    return shadow;
  if (shadow)
    accord_launch_drop_shadows(SHADOW_PRIVATE, address, bytes);
  return accord_shadow_add(SHADOW_PRIVATE, address, bytes, &(AccordCause){0});
}

// The levels that each have their own instance. Nothing races in the compiler's own memory.
static uint32_t depth_of(AccordCheckOwner owner) {
  if (owner == ACCORD_OWNER_COMPILER)
    return UINT32_MAX;
  return owner == ACCORD_OWNER_ITERATION ? accord_clock.depth + 1 : accord_clock.depth;
}

void accord_check_private(AccordCheckSite *site, char *address, int64_t bytes, uint32_t owner) {
  if (!accord_is_in_kernel || bytes <= 0)
    return;
  Shadow *shadow = private_shadow(address, bytes);
  uint32_t depth = depth_of(owner);
  if (shadow->declaration && shadow->depth != depth)
    accord_launch_forget_sites(shadow);
  shadow->declaration = site;
  shadow->depth = depth;
  shadow->has_values = owner == ACCORD_OWNER_COMPILER;
  if (shadow->has_values) {
    memset(shadow->marks, STATE_SHARED, bytes);
  } else {
    memset(shadow->marks, STATE_UNSET, bytes);
    memset(address, ACCORD_CHECK_JUNK, bytes);
  }
}

void accord_check_unset(AccordCheckSite *site, uint32_t is_unset) {
  if (is_unset && accord_is_in_kernel)
    accord_unset_report_private(site);
}

void accord_check_carried(AccordCheckSite *site, uint32_t is_carried) {
  if (is_carried && accord_is_in_kernel)
    accord_races_report_carried(site);
}

void accord_check_call(const AccordCheckSite *site) {
  if (accord_is_in_kernel && accord_running.call_depth++ < MOST_CALLS)
    accord_running.calls[accord_running.call_depth - 1] = site;
}

void accord_check_return(void) {
  if (accord_is_in_kernel && accord_running.call_depth)
    accord_running.call_depth--;
}
