// Hands the runtime's events on sim to the parts of the checker that want them.
#include "checker/clauses.h"
#include "checker/launch.h"
#include "checker/session.h"
#include "checker/transfers.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"

static void on_wait(const AccordEvent *event) {
  if (event->queue->number == acc_async_sync)
    return;
  accord_lock_all();
  if (event->kind == ACCORD_EVENT_JOIN)
    accord_queues_join(event->queue, event->other);
  else
    accord_queues_wait(event->queue);
  accord_unlock_all();
}

static void on_run_begin(const AccordEvent *event) {
  accord_launch_begin(event->launch, event->queue);
}

static void on_run_end(const AccordEvent *event) {
  (void)event;
  accord_launch_end();
}

static void on_exit_begin(const AccordEvent *event) {
  accord_closing_site = event->cause.site;
}

static void on_exit_end(const AccordEvent *event) {
  accord_closing_site = NULL;
  accord_on_operands_done(event);
}

static void (*const handlers[ACCORD_EVENT_FINISH])(const AccordEvent *event) = {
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
    [ACCORD_EVENT_JOIN] = on_wait,
    [ACCORD_EVENT_RUN_BEGIN] = on_run_begin,
    [ACCORD_EVENT_RUN_END] = on_run_end,
};

static void finish(void) {
  for (int i = 0; i < ACCORD_MAX_DEVICES && !accord_is_failing; i++) {
    AccordDevice *device = accord_device_started(i);
    if (!device || !device->operations->can_be_watched)
      continue;
    accord_device_lock(device);
    accord_warn_of_leftovers(device);
    accord_device_unlock(device);
  }
}

static void hear(const AccordEvent *event) {
  if (event->kind == ACCORD_EVENT_FINISH) {
    finish();
  } else if (event->kind == ACCORD_EVENT_ERROR) {
    accord_session_report_deferred();
  } else if (handlers[event->kind] && event->device && event->device->operations->can_be_watched) {
    accord_device_lock(event->device);
    handlers[event->kind](event);
    accord_device_unlock(event->device);
  }
}

__attribute__((constructor(101))) static void start_listening(void) {
  static AccordListener listener = {.hear = hear};
  accord_session_start();
  accord_events_listen(&listener);
}
