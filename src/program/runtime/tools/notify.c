// ACCORD_NOTIFY: a line on standard error for each launch, transfer, region, wait or allocation.
#include "runtime/tools/notify.h"

#include "runtime/settings.h"
#include "runtime/tools/common.h"

#include <unistd.h>

enum { LAUNCHES = 1, TRANSFERS = 2, REGIONS = 4, WAITS = 8, ALLOCATIONS = 16 };

// In `verb CUDA noun`, the middle word is the device's.
static const struct Phrase {
  int bit;
  const char *verb, *noun;
} phrases[ACCORD_EVENT_FINISH + 1] = {
    [ACCORD_EVENT_LAUNCH_BEGIN] = {LAUNCHES, "launch", "kernel"},
    [ACCORD_EVENT_UPLOAD_BEGIN] = {TRANSFERS, "upload", "data"},
    [ACCORD_EVENT_DOWNLOAD_BEGIN] = {TRANSFERS, "download", "data"},
    [ACCORD_EVENT_COPY_BEGIN] = {TRANSFERS, "copy", "data"},
    [ACCORD_EVENT_ENTER_BEGIN] = {REGIONS, "Enter", NULL},
    [ACCORD_EVENT_EXIT_END] = {REGIONS, "Leave", NULL},
    [ACCORD_EVENT_WAIT_BEGIN] = {WAITS, "wait", "queue"},
    [ACCORD_EVENT_ALLOCATE] = {ALLOCATIONS, "alloc", "data"},
    [ACCORD_EVENT_FREE] = {ALLOCATIONS, "free", "data"},
    [ACCORD_EVENT_MAP] = {ALLOCATIONS, "create", "data"},
    [ACCORD_EVENT_UNMAP] = {ALLOCATIONS, "delete", "data"},
};

static void add_place(AccordText *text, const AccordEvent *event) {
  const AccordSite *site = event->cause.site;
  if (site && site->file)
    accord_text_add(text, " file=%s function=%s line=%u", site->file,
                    site->function ? site->function : "",
                    event->launch ? accord_launch_line(event->launch) : site->line);
  else if (site)
    accord_text_add(text, " routine=%s", site->text);
  accord_text_add(text, " device=%d threadid=%d", event->device->number, accord_thread_number());
  if (accord_event_queue(event) != acc_async_sync)
    accord_text_add(text, " queue=%ld", event->queue->number);
}

static void add_launch(AccordText *text, const AccordGeometry *geometry) {
  accord_text_add(text, " num_gangs=%lu num_workers=%u vector_length=%u grid=",
                  accord_geometry_gang_count(geometry), geometry->workers, geometry->lanes);
  accord_add_grid(text, geometry);
  accord_text_add(text, " block=");
  accord_add_block(text, geometry);
}

static void hear(const AccordEvent *event) {
  const struct Phrase *phrase = &phrases[event->kind];
  if (!(phrase->bit & accord_settings()->notify))
    return;
  AccordText text = {0};
  if (accord_rank() >= 0)
    accord_text_add(&text, "rank %d: ", accord_rank());
  const AccordOperations *type = event->device->operations;
  if (phrase->noun)
    accord_text_add(&text, "%s %s %s ", phrase->verb, type->cuda ? "CUDA" : type->name,
                    phrase->noun);
  else
    accord_text_add(&text, "%s %s region", phrase->verb, accord_site_name(event->cause.site));
  add_place(&text, event);
  if (event->launch)
    add_launch(&text, &event->launch->geometry);
  if (event->cause.operand && event->cause.operand->name)
    accord_text_add(&text, " variable=%s", event->cause.operand->name);
  if (event->transfer || event->address)
    accord_text_add(&text, " bytes=%zu", accord_event_bytes(event));
  accord_text_add(&text, "\n");
  accord_text_write(&text, STDERR_FILENO);
}

void accord_notify_start(void) {
  static AccordListener listener = {.hear = hear};
  accord_events_listen(&listener);
}
