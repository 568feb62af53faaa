// Starts the checker, and hands the runtime's events to the parts that want them.
//
// The checker's folders are layers, and each uses only those before it: state (what it knows),
// words (how it speaks of that), output (where findings go), rules (what is a fault), and entries
// (what checked code and the runtime call). The header of most entries is abi/check.h.
#include "checker/entries/gpu.h"
#include "checker/entries/kernels.h"
#include "checker/entries/mappings.h"
#include "checker/entries/operands.h"
#include "checker/entries/transfers.h"
#include "checker/output/session.h"
#include "checker/rules/orphans.h"
#include "checker/rules/waits.h"
#include "checker/state/blocks.h"
#include "checker/state/lock.h"
#include "checker/state/uses.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"

static void on_wait(const AccordEvent *event) {
  if (event->queue->number == acc_async_sync)
    return;
  accord_lock_all();
  accord_timeline_wait(accord_timeline_of(event->queue));
  accord_host_uses_drop_ended();
  accord_unlock_all();
}

static void on_join(const AccordEvent *event) {
  if (event->queue->number == acc_async_sync)
    return;
  accord_lock_all();
  Timeline *later = accord_timeline_of(event->queue), *earlier = accord_timeline_of(event->other);
  if (earlier)
    accord_timeline_join(later, earlier);
  accord_unlock_all();
}

static void on_exit_begin(const AccordEvent *event) {
  accord_closing_site = event->cause.site;
}

static void on_exit_end(const AccordEvent *event) {
  accord_closing_site = NULL;
  accord_on_operands_done(event);
}

static void (*const handlers[ACCORD_EVENT_FINISH + 1])(const AccordEvent *event) = {
    [ACCORD_EVENT_STOP_END] = accord_on_stop,
    [ACCORD_EVENT_ENTER_BEGIN] = accord_on_operands,
    [ACCORD_EVENT_ENTER_END] = accord_on_operands_done,
    [ACCORD_EVENT_EXIT_BEGIN] = on_exit_begin,
    [ACCORD_EVENT_EXIT_END] = on_exit_end,
    [ACCORD_EVENT_ALLOCATE] = accord_on_allocate,
    [ACCORD_EVENT_FREE] = accord_on_free,
    [ACCORD_EVENT_MAP] = accord_on_map,
    [ACCORD_EVENT_UNMAP] = accord_on_unmap,
    [ACCORD_EVENT_MOVE] = accord_on_move,
    [ACCORD_EVENT_ATTACH] = accord_on_attach,
    [ACCORD_EVENT_DETACH] = accord_on_attach,
    [ACCORD_EVENT_UPLOAD_BEGIN] = accord_on_transfer,
    [ACCORD_EVENT_DOWNLOAD_BEGIN] = accord_on_transfer,
    [ACCORD_EVENT_COPY_BEGIN] = accord_on_transfer,
    [ACCORD_EVENT_WAIT_END] = on_wait,
    [ACCORD_EVENT_JOIN] = on_join,
    [ACCORD_EVENT_RUN_BEGIN] = accord_on_run_begin,
    [ACCORD_EVENT_RUN_END] = accord_on_run_end,
};

static void hear_watched(const AccordEvent *event) {
  if (!handlers[event->kind])
    return;
  accord_device_lock(event->device);
  handlers[event->kind](event);
  accord_device_unlock(event->device);
}

static void finish(void) {
  for (int i = 0; i < ACCORD_MAX_DEVICES && !accord_is_failing; i++) {
    AccordDevice *device = accord_device_started(i);
    if (!device || !device->operations->can_be_watched)
      continue;
    accord_device_lock(device);
    accord_orphans_warn_of_leftovers(device);
    accord_device_unlock(device);
  }
}

static void hear(const AccordEvent *event) {
  if (event->kind == ACCORD_EVENT_FINISH)
    finish();
  else if (event->kind == ACCORD_EVENT_ERROR)
    accord_session_report_deferred();
  else if (event->device && event->device->operations->can_be_watched)
    hear_watched(event);
  else if (event->device && event->device->operations->checks_by_table)
    accord_gpu_hear(event);
}

__attribute__((constructor(101))) static void start_listening(void) {
  static AccordListener listener = {.hear = hear};
  // A fork takes the locks in the reverse of this order.
  accord_blocks_survive_forks();
  accord_lock_survive_forks();
  accord_session_start();
  accord_events_listen(&listener);
}
