// ACCORD_TIME: a summary of kernels and transfers at exit, in the layout that NVIDIA's compilers
// use.
#include "runtime/tools/timing.h"

#include "runtime/explanations/fail.h"
#include "runtime/explanations/wording.h"
#include "runtime/tools/spans.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MICROSECOND = 1000, COSTLIEST = 5, REMEMBERED_RANGES = 4093, REPEATS_IN_A_LOOP = 2 };

// What a range of host memory held when it last crossed, in either direction.
static struct Crossing {
  const char *host;
  size_t bytes;
  uint64_t hash;
} crossings[REMEMBERED_RANGES];

static uint64_t hash_of(const char *bytes, size_t count) {
  uint64_t hash = count, word = 0;
  for (; count >= sizeof word; bytes += sizeof word, count -= sizeof word) {
    memcpy(&word, bytes, sizeof word);
    hash = ((hash << 23 | hash >> 41) ^ word) * 0x9E3779B97F4A7C15U;
  }
  word = 0;
  memcpy(&word, bytes, count);
  return hash ^ word;
}

// Only a synchronous transfer has the host's bytes in place when its event is sent.
static void compare_with_last_crossing(const AccordEvent *event) {
  const AccordTransfer *transfer = event->transfer;
  if (transfer->is_fleeting || transfer->rows > 1 || event->queue->number != acc_async_sync)
    return;
  const char *host = accord_transfer_host_side(transfer);
  struct Crossing now = {host, transfer->bytes, hash_of(host, transfer->bytes)};
  accord_tools_lock();
  struct Crossing *last = &crossings[(uintptr_t)host % REMEMBERED_RANGES];
  if (last->host == now.host && last->bytes == now.bytes && last->hash == now.hash)
    accord_activity_of(event, (AccordActivityKind)transfer->direction)->unchanged_count++;
  *last = now;
  accord_tools_unlock();
}

static void count_region(const AccordEvent *event) {
  const AccordSite *site = event->cause.site;
  if (site->kind == ACCORD_SITE_WAIT || site->kind == ACCORD_SITE_HOST_DATA)
    return;
  accord_tools_lock();
  if (accord_site_computes(site) && event->kind == ACCORD_EVENT_ENTER_BEGIN)
    accord_activity_of(event, ACCORD_ACTIVITY_COMPUTE_REGION)->count++;
  if (event->queue)
    accord_activity_of(event, ACCORD_ACTIVITY_DATA_REGION)->count++;
  accord_tools_unlock();
}

static int by_function(const AccordActivity *left, const AccordActivity *right) {
  int order = strcmp(left->file, right->file);
  if (!order)
    order = strcmp(left->function, right->function);
  if (!order)
    order = left->device->index - right->device->index;
  return order;
}

static int by_source(const void *left_pointer, const void *right_pointer) {
  static const int ranks[] = {[ACCORD_ACTIVITY_COMPUTE_REGION] = 0, [ACCORD_ACTIVITY_KERNEL] = 1,
                              [ACCORD_ACTIVITY_DATA_REGION] = 2,    [ACCORD_ACTIVITY_UPLOAD] = 3,
                              [ACCORD_ACTIVITY_DOWNLOAD] = 4,       [ACCORD_ACTIVITY_COPY] = 5};
  const AccordActivity *left = left_pointer, *right = right_pointer;
  if (by_function(left, right))
    return by_function(left, right);
  if (left->site_line != right->site_line)
    return (int)(left->site_line - right->site_line);
  if (left->kind != right->kind)
    return ranks[left->kind] - ranks[right->kind];
  return (int)(left->line - right->line);
}

static int by_cost(const void *left_pointer, const void *right_pointer) {
  const AccordActivity *left = left_pointer, *right = right_pointer;
  return (left->device_time.total < right->device_time.total) -
         (left->device_time.total > right->device_time.total);
}

static void add_times(AccordText *text, const char *label, const AccordTimes *times) {
  if (times->count)
    accord_text_add(text, "%19s time(us): total=%ld max=%ld min=%ld avg=%ld\n", label,
                    times->total / MICROSECOND, times->most / MICROSECOND,
                    times->least / MICROSECOND, times->total / times->count / MICROSECOND);
}

static void add_kernel(AccordText *text, const AccordActivity *kernel) {
  accord_text_add(text, "        %u: kernel launched %ld time%s\n            grid: [", kernel->line,
                  kernel->count, accord_plural(kernel->count));
  accord_add_grid(text, &kernel->geometry);
  accord_text_add(text, "]  block: [");
  accord_add_block(text, &kernel->geometry);
  accord_text_add(text, "]\n");
  add_times(text, "device", &kernel->device_time);
  add_times(text, "elapsed", &kernel->elapsed_time);
}

static const char *region_words(const AccordActivity *region) {
  if (region->kind == ACCORD_ACTIVITY_COMPUTE_REGION)
    return "compute region";
  return region->site_kind == ACCORD_SITE_UPDATE ? "update directive" : "data region";
}

static bool is_kernel(const AccordActivity *activity) {
  return activity->kind == ACCORD_ACTIVITY_KERNEL;
}

static bool is_transfer(const AccordActivity *activity) {
  return activity->kind < ACCORD_ACTIVITY_KERNEL;
}

static void add_activity(AccordText *text, const AccordActivity *activity) {
  static const char *const transfers[] = {"copyin", "copyout", "copy"};
  if (is_kernel(activity)) {
    add_kernel(text, activity);
  } else if (is_transfer(activity)) {
    accord_text_add(text, "        %u: data %s transfers: %ld\n", activity->line,
                    transfers[activity->kind], activity->count);
    add_times(text, "device", &activity->device_time);
  } else {
    accord_text_add(text, "    %u: %s reached %ld time%s\n", activity->line, region_words(activity),
                    activity->count, accord_plural(activity->count));
  }
}

static void add_heading(AccordText *text, const AccordActivity *first, const AccordActivity *end) {
  int64_t total = 0;
  for (const AccordActivity *next = first; next < end && !by_function(first, next); next++)
    total += next->device_time.total;
  accord_text_add(text, "%s\n  %s  ", first->file, first->function);
  for (const char *letter = first->device->operations->name; *letter; letter++)
    accord_text_add(text, "%c", toupper(*letter));
  accord_text_add(text, "  devicenum=%d\n    time(us): %ld\n", first->device->number,
                  total / MICROSECOND);
}

static void add_listing(AccordText *text, const AccordActivity *all, size_t count) {
  for (size_t i = 0; i < count;) {
    if (!i || by_function(&all[i - 1], &all[i]))
      add_heading(text, &all[i], all + count);
    AccordActivity sum = all[i];
    for (i++; i < count && !by_source(&sum, &all[i]); i++) {
      sum.count += all[i].count;
      accord_times_merge(&sum.device_time, &all[i].device_time);
      accord_times_merge(&sum.elapsed_time, &all[i].elapsed_time);
    }
    add_activity(text, &sum);
  }
}

static void add_identity(AccordText *text, const AccordActivity *activity) {
  static const char *const transfers[] = {"upload", "download", "copy"};
  assert(is_kernel(activity) || is_transfer(activity));
  if (activity->line)
    accord_text_add(text, "%s:%u: ", activity->file, activity->line);
  else
    accord_text_add(text, "%s: ", activity->function);
  if (is_kernel(activity))
    accord_text_add(text, "%s in %s", activity->name, activity->function);
  else
    accord_text_add(text, "%s of `%s`, %s", transfers[activity->kind], activity->name,
                    accord_text_size(activity->bytes).text);
}

static void add_costliest(AccordText *text, const AccordActivity *all, size_t count,
                          bool (*is_wanted)(const AccordActivity *activity), const char *noun) {
  for (size_t i = 0, shown = 0; i < count && shown < COSTLIEST; i++) {
    if (!is_wanted(&all[i]))
      continue;
    if (!shown++)
      accord_text_add(text, "\nCostliest %s\n", noun);
    accord_text_add(text, "%12ld us %8ld x  ", all[i].device_time.total / MICROSECOND,
                    all[i].count);
    add_identity(text, &all[i]);
    accord_text_add(text, "\n");
  }
}

static void add_waste(AccordText *text, const AccordActivity *all, size_t count) {
  size_t shown = 0;
  for (size_t i = 0; i < count && shown < COSTLIEST; i++) {
    if (all[i].unchanged_count < REPEATS_IN_A_LOOP)
      continue;
    if (!shown++)
      accord_text_add(text, "\nCopied again unchanged\n");
    accord_text_add(text, "  ");
    add_identity(text, &all[i]);
    accord_text_add(text, ": %ld of %ld times, nothing had changed since it was last copied\n",
                    all[i].unchanged_count, all[i].count);
  }
  if (shown)
    accord_text_add(text, "  help: keep it on the device with a data construct around the loop\n");
}

static void print_summary(void) {
  size_t count = 0;
  for (const AccordActivity *next = accord_activities(); next; next = next->next)
    count++;
  AccordActivity *all = accord_host_allocate(count * sizeof *all), *slot = all;
  for (const AccordActivity *next = accord_activities(); next; next = next->next)
    *slot++ = *next;
  AccordText text = {0};
  accord_text_add(&text, "\nAccelerator Kernel Timing data");
  if (accord_rank() >= 0)
    accord_text_add(&text, " of rank %d", accord_rank());
  accord_text_add(&text, "\n");
  qsort(all, count, sizeof *all, by_source);
  add_listing(&text, all, count);
  qsort(all, count, sizeof *all, by_cost);
  add_costliest(&text, all, count, is_kernel, "kernels");
  add_costliest(&text, all, count, is_transfer, "transfers");
  add_waste(&text, all, count);
  free(all);
  fflush(stdout);
  accord_text_write(&text, STDERR_FILENO);
}

static void hear(const AccordEvent *event) {
  if (event->kind == ACCORD_EVENT_ENTER_BEGIN || event->kind == ACCORD_EVENT_EXIT_BEGIN) {
    count_region(event);
  } else if (event->kind == ACCORD_EVENT_UPLOAD_END || event->kind == ACCORD_EVENT_DOWNLOAD_END) {
    compare_with_last_crossing(event);
  } else if (event->kind == ACCORD_EVENT_FINISH) {
    accord_tools_lock();
    print_summary();
    accord_tools_unlock();
  }
}

void accord_timing_start(void) {
  static AccordListener listener = {.hear = hear};
  accord_events_listen(&listener);
}
