// Checks a program on the nvidia device: keeps the table that its kernels test their accesses
// against, and turns what they report into findings. Everything here runs under the device's lock.
#include "checker/gpu.h"

#include "abi/gpu_check.h"
#include "checker/clauses.h"
#include "checker/launch.h"
#include "checker/pointers.h"
#include "checker/races.h"
#include "checker/session.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DELETED = 4096, NULL_PAGES = 1 << 16, LARGEST_DESCRIPTOR = 512 };

// Of a Region, only what a report needs is filled in.
typedef struct Gpu {
  Region *regions; // by address
  size_t count, capacity, deleted;
  bool is_current;
  AccordBlock *table, *report;
} Gpu;

static Gpu gpus[ACCORD_MAX_DEVICES];
static _Atomic bool has_mappings;

// The first region that ends after the address.
static size_t position_of(const Gpu *gpu, const char *address) {
  size_t low = 0;
  for (size_t high = gpu->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (gpu->regions[middle].address + gpu->regions[middle].bytes <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static Region *region_at(const Gpu *gpu, const char *address) {
  size_t position = position_of(gpu, address);
  return position < gpu->count && gpu->regions[position].address <= address
             ? &gpu->regions[position]
             : NULL;
}

// Replaces whatever was known of those bytes.
static void put(Gpu *gpu, Region region) {
  size_t first = position_of(gpu, region.address), end = first;
  while (end < gpu->count && gpu->regions[end].address < region.address + region.bytes)
    end++;
  if (gpu->count == gpu->capacity)
    gpu->regions =
        accord_host_resize(gpu->regions, (gpu->capacity = 2 * gpu->capacity + 16) * sizeof region);
  memmove(&gpu->regions[first + 1], &gpu->regions[end], (gpu->count - end) * sizeof region);
  gpu->count += first + 1 - end;
  gpu->regions[first] = region;
  gpu->is_current = false;
}

static void forget_deleted(Gpu *gpu) {
  size_t kept = 0;
  for (size_t i = 0; i < gpu->count; i++)
    if (gpu->regions[i].kind != REGION_DELETED)
      gpu->regions[kept++] = gpu->regions[i];
  gpu->count = kept;
  gpu->deleted = 0;
}

static void note_end(Gpu *gpu, const AccordEvent *event) {
  Region *region = region_at(gpu, event->address);
  if (!region || region->kind == REGION_DELETED)
    return;
  region->kind = REGION_DELETED;
  region->mapping = NULL;
  region->ended = event->cause;
  gpu->is_current = false;
  if (++gpu->deleted > MOST_DELETED)
    forget_deleted(gpu);
}

// What acc_map_data has mapped is at home in a block of the user's, which stays known.
static void note_move(Gpu *gpu, const AccordEvent *event) {
  const AccordMapping *mapping = event->mapping;
  for (size_t i = 0; i < gpu->count; i++)
    if (gpu->regions[i].mapping == mapping)
      note_end(gpu, &(AccordEvent){.cause = event->cause, .address = gpu->regions[i].address});
  if (mapping->checker_state)
    ((Region *)mapping->checker_state)->address = mapping->address;
  if (mapping->block || mapping->joint)
    put(gpu, (Region){REGION_MAPPED, mapping->address, mapping->start, event->bytes,
                      .mapping = mapping, .made = mapping->cause});
}

static int compare_rows(const void *first, const void *second) {
  uint64_t a = ((const AccordGpuRow *)first)->key, b = ((const AccordGpuRow *)second)->key;
  return (a > b) - (a < b);
}

static void fill_rows(const Gpu *gpu, AccordGpuTable *table) {
  for (const Region *region = gpu->regions; region < gpu->regions + gpu->count; region++) {
    uint64_t start = (uintptr_t)region->address;
    AccordGpuRow row = {start, start, start + region->bytes, region->kind == REGION_DELETED};
    table->rows[table->row_count++] = row;
    row.key += region->mapping && region->mapping->origin
                   ? region->mapping->origin - region->mapping->start
                   : 0;
    if (row.key != start)
      table->rows[table->row_count++] = row;
  }
  qsort(table->rows, table->row_count, sizeof *table->rows, compare_rows);
}

static AccordBlock *take(AccordPool *pool, size_t bytes) {
  AccordBlock *block = accord_pool_take(pool, bytes);
  if (!block)
    accord_fail(NULL, acc_error_out_of_memory, "the GPU has no memory left for the checker");
  return block;
}

// No kernel is running, as each is waited for.
static void upload_table(Gpu *gpu, AccordDevice *device) {
  size_t bytes = sizeof(AccordGpuTable) + 2 * gpu->count * sizeof(AccordGpuRow);
  if (gpu->table && gpu->table->bytes < bytes) {
    accord_pool_give(gpu->table);
    gpu->table = NULL;
  }
  gpu->table = gpu->table ? gpu->table : take(&device->pool, 2 * bytes);
  gpu->report = gpu->report ? gpu->report : take(&device->visible_pool, sizeof(AccordGpuReport));
  AccordGpuTable *table = accord_host_allocate(bytes);
  table->report = memset(gpu->report->address, 0, sizeof(AccordGpuReport));
  fill_rows(gpu, table);
  AccordTransfer transfer = {.direction = ACCORD_UPLOAD,
                             .to = gpu->table->address,
                             .from = (char *)table,
                             .bytes = bytes,
                             .rows = 1};
  device->operations->transfer(&device->synchronous, &transfer);
  device->operations->wait(&device->synchronous);
  free(table);
  gpu->is_current = true;
}

static void before_launch(Gpu *gpu, const AccordEvent *event) {
  static _Atomic bool has_said;
  if (!event->launch->kernel->gpu_sites)
    return;
  if (!atomic_exchange(&has_said, true))
    fputs("accord: note: on the GPU the checker does not look for uninitialized, stale-device, "
          "stale-host, race, "
          "missing-wait or device-pointer-on-host; ACC_DEVICE_TYPE=sim does\n",
          stderr);
  if (!gpu->is_current)
    upload_table(gpu, event->device);
  ((AccordHeader *)event->launch->parameters)->checks = gpu->table->address;
}

// Shows the reports a piece of a mapping, at an address that the host can read.
static void *expose(const AccordMapping *mapping, char *host, size_t bytes) {
  char *copy = memcpy(accord_host_allocate(bytes), host, bytes);
  Region *region = accord_region_add(REGION_MAPPED, copy, bytes, &mapping->cause);
  region->mapping = mapping;
  accord_region_add_twin(region, host, 0);
  return copy;
}

// The device's memory is gone with the kernel, so the pointer's holder is rebuilt from the host's.
static const char *expose_holder(const Gpu *gpu, const char *holder, const char *value) {
  const Region *parent = region_at(gpu, holder);
  if (!parent || !parent->mapping || !accord_host_read(&(char){0}, parent->host, 1))
    return NULL;
  size_t offset = holder - parent->address, rest = parent->bytes - offset;
  void *copy = expose(parent->mapping, parent->host + offset,
                      rest < LARGEST_DESCRIPTOR ? rest : LARGEST_DESCRIPTOR);
  return memcpy(copy, (const void *)&value, sizeof value);
}

static char *as_address(uint64_t number) {
  return (char *)(uintptr_t)number; // NOLINT(performance-no-int-to-ptr): as the device gave it
}

static _Noreturn void report(const Gpu *gpu, const AccordEvent *event,
                             const AccordGpuFault *fault) {
  static const AccordFindingKind kinds[] = {[ACCORD_GPU_OUTSIDE] = ACCORD_FINDING_OUT_OF_BOUNDS,
                                            [ACCORD_GPU_DELETED] = ACCORD_FINDING_USE_AFTER_FREE,
                                            [ACCORD_GPU_UNKNOWN] = ACCORD_FINDING_HOST_POINTER};
  const AccordGpuSite *site = &event->launch->kernel->gpu_sites[fault->site];
  Access access = {.actor = {.site = site->site, .cause.site = event->launch->site},
                   .flags = site->site->flags,
                   .address = as_address(fault->address),
                   .bytes = fault->bytes,
                   .origin = as_address(fault->origin),
                   .region = region_at(gpu, as_address(fault->start))};
  access.holder = expose_holder(gpu, as_address(fault->holder), access.origin);
  const AccordMapping *twin = accord_present_find(&event->device->present, access.origin);
  if (twin && fault->verdict == ACCORD_GPU_UNKNOWN)
    expose(twin, (char *)access.origin, 1);
  accord_running.site = event->launch->site;
  accord_is_in_kernel = true;
  accord_races_begin_launch();
  if (site->loop) {
    accord_check_begin(site->loop);
    accord_check_iterate(fault->indices[0], fault->indices[1], fault->indices[2]);
  }
  accord_pointers_report(&access, kinds[fault->verdict]);
  accord_session_stop();
}

static bool is_hosts(AccordDevice *device, const AccordGpuFault *fault, bool has_failed) {
  char *address = as_address(fault->address);
  if (fault->address < NULL_PAGES)
    return true;
  // Some machines let the GPU read any host address. Pinned and managed memory are meant to be
  // read.
  return accord_host_read(&(char){0}, address, 1) && !accord_heap_is_managed(address) &&
         (has_failed || !device->operations->reaches(device, address));
}

static void after_launch(Gpu *gpu, const AccordEvent *event) {
  if (!event->launch->kernel->gpu_sites)
    return;
  bool has_failed = event->device->operations->wait_for_fault(event->queue);
  const AccordGpuReport *found = (const AccordGpuReport *)gpu->report->address;
  for (int i = 0; i < ACCORD_GPU_FAULTS; i++) {
    if (found->is_filled[i] && (i == 0 || is_hosts(event->device, &found->faults[i], has_failed)))
      report(gpu, event, &found->faults[i]);
    gpu->is_current &= !found->is_filled[i];
  }
}

void accord_gpu_each_twin(char *start, size_t bytes, RegionVisitor *visit, void *context) {
  for (int i = 0; has_mappings && i < ACCORD_MAX_DEVICES; i++) {
    AccordDevice *device = accord_device_started(i);
    if (!device || !device->operations->checks_by_table)
      continue;
    accord_device_lock(device);
    const AccordMapping *mapping;
    for (char *next = start;
         next < start + bytes &&
         (mapping = accord_present_overlap(&device->present, next, start + bytes));
         next = mapping->end)
      if (mapping->checker_state)
        visit(mapping->checker_state, 0, 0, context);
    accord_device_unlock(device);
  }
}

// A mapping's own region remembers what became of its host memory.
static void follow_host(const AccordEvent *event, const Region *region) {
  if (event->kind == ACCORD_EVENT_ENTER_BEGIN) {
    accord_device_lock(event->device);
    accord_on_operands(event);
    accord_device_unlock(event->device);
  } else if (region->mapping) {
    event->mapping->checker_state =
        memcpy(accord_host_allocate(sizeof *region), region, sizeof *region);
    has_mappings = true;
  } else if (event->kind == ACCORD_EVENT_UNMAP) {
    free(event->mapping->checker_state);
    event->mapping->checker_state = NULL;
  }
}

static void hear(const AccordEvent *event) {
  if (!event->device || !event->device->operations->checks_by_table)
    return;
  Gpu *gpu = &gpus[event->device->index];
  Region region = {REGION_RAW, (char *)event->address, .bytes = event->bytes, .made = event->cause};
  if (event->kind == ACCORD_EVENT_MAP && event->mapping->block) {
    region.kind = REGION_MAPPED;
    region.mapping = event->mapping;
    region.host = event->mapping->start;
  }
  follow_host(event, &region);
  if ((event->kind == ACCORD_EVENT_ALLOCATE || region.mapping) && event->bytes) {
    put(gpu, region);
  } else if (event->kind == ACCORD_EVENT_FREE ||
             (event->kind == ACCORD_EVENT_UNMAP && event->mapping->block)) {
    note_end(gpu, event);
  } else if (event->kind == ACCORD_EVENT_MOVE) {
    note_move(gpu, event);
  } else if (event->kind == ACCORD_EVENT_LAUNCH_BEGIN) {
    before_launch(gpu, event);
  } else if (event->kind == ACCORD_EVENT_LAUNCH_END) {
    after_launch(gpu, event);
  } else if (event->kind == ACCORD_EVENT_STOP_END) {
    free(gpu->regions);
    *gpu = (Gpu){0};
  }
}

__attribute__((constructor(101))) static void start_listening(void) {
  static AccordListener listener = {.hear = hear};
  accord_events_listen(&listener);
}
