// Follows a GPU's memory, gives each checked kernel a table of it, and waits for what that reports.
// The runtime sends the events about memory and launches under the device's lock.
#include "checker/entries/gpu.h"

#include "checker/entries/operands.h"
#include "checker/rules/gpu_faults.h"
#include "checker/rules/orphans.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS_OF_BLOCK = 2 };

typedef struct Gpu {
  GpuBlocks blocks;
  bool is_current; // the table has all the blocks, and no flag set
  AccordBlock *table, *report;
} Gpu;

static Gpu gpus[ACCORD_MAX_DEVICES];
static _Atomic bool has_mappings;

// ---- Memory ----

static void add_block(Gpu *gpu, GpuBlock block) {
  if (!block.bytes)
    return;
  accord_gpu_blocks_add(&gpu->blocks, block);
  gpu->is_current = false;
}

static void add_mapped_block(Gpu *gpu, const AccordMapping *mapping) {
  add_block(gpu, (GpuBlock){.address = mapping->address,
                            .host = mapping->start,
                            .bytes = mapping->end - mapping->start,
                            .mapping = mapping,
                            .made = mapping->cause});
}

static void on_allocate(Gpu *gpu, const AccordEvent *event) {
  add_block(gpu,
            (GpuBlock){.address = event->address, .bytes = event->bytes, .made = event->cause});
}

static void on_free(Gpu *gpu, const AccordEvent *event) {
  accord_gpu_blocks_delete(&gpu->blocks, event->address, &event->cause);
  gpu->is_current = false;
}

// What acc_map_data has mapped is at home in a block of the user's, which stays known as that.
static void on_map(Gpu *gpu, const AccordEvent *event) {
  AccordMapping *mapping = event->mapping;
  if (!mapping->block)
    return;
  assert(!mapping->checker_state);
  mapping->checker_state = accord_host_allocate(sizeof(Fate));
  has_mappings = true;
  add_mapped_block(gpu, mapping);
}

static void on_unmap(Gpu *gpu, const AccordEvent *event) {
  free(event->mapping->checker_state);
  event->mapping->checker_state = NULL;
  if (event->mapping->block)
    on_free(gpu, event);
}

static void on_move(Gpu *gpu, const AccordEvent *event) {
  const AccordMapping *mapping = event->mapping;
  assert(mapping->address == event->address);
  accord_gpu_blocks_unmap(&gpu->blocks, mapping, &event->cause);
  gpu->is_current = false;
  if (mapping->block || mapping->joint)
    add_mapped_block(gpu, mapping);
}

// The table and the report have gone with the pools.
static void on_stop(Gpu *gpu, const AccordEvent *event) {
  (void)event;
  free(gpu->blocks.list);
  *gpu = (Gpu){0};
}

static void on_enter(Gpu *gpu, const AccordEvent *event) {
  (void)gpu;
  accord_device_lock(event->device);
  accord_on_operands(event);
  accord_device_unlock(event->device);
}

static void note_free_on(AccordDevice *device, char *start, char *end,
                         const AccordCheckSite *site) {
  accord_device_lock(device);
  const AccordMapping *mapping;
  for (char *next = start;
       next < end && (mapping = accord_present_overlap(&device->present, next, end));
       next = mapping->end)
    if (fate_of(mapping))
      accord_orphans_note_free(mapping, site);
  accord_device_unlock(device);
}

void accord_gpu_note_free(char *start, size_t bytes, const AccordCheckSite *site) {
  for (int i = 0; has_mappings && i < ACCORD_MAX_DEVICES; i++) {
    AccordDevice *device = accord_device_started(i);
    if (device && device->operations->checks_by_table)
      note_free_on(device, start, start + bytes, site);
  }
}

// ---- Launches ----

static int compare_rows(const void *first, const void *second) {
  uint64_t a = ((const AccordGpuRow *)first)->key, b = ((const AccordGpuRow *)second)->key;
  return (a > b) - (a < b);
}

static void add_rows(AccordGpuTable *table, const GpuBlock *block) {
  uint64_t start = (uintptr_t)block->address;
  AccordGpuRow row = {start, start, start + block->bytes, block->is_deleted};
  table->rows[table->row_count++] = row;
  const AccordMapping *mapping = block->mapping;
  if (mapping && mapping->origin && mapping->origin != mapping->start) {
    row.key += mapping->origin - mapping->start;
    table->rows[table->row_count++] = row;
  }
}

static void fill_rows(AccordGpuTable *table, const GpuBlocks *blocks) {
  for (size_t i = 0; i < blocks->count; i++) {
    const GpuBlock *block = &blocks->list[i];
    assert(!i || block[-1].address + block[-1].bytes <= block->address);
    add_rows(table, block);
  }
  qsort(table->rows, table->row_count, sizeof *table->rows, compare_rows);
}

// Straight from the pool, so that no event adds the checker's own memory to the table.
static AccordBlock *take(AccordPool *pool, size_t bytes) {
  AccordBlock *block = accord_pool_take(pool, bytes);
  if (!block)
    accord_fail(NULL, acc_error_out_of_memory, "the GPU has no memory left for the checker");
  return block;
}

static void make_room(Gpu *gpu, AccordDevice *device, size_t bytes) {
  if (gpu->table && gpu->table->bytes < bytes) {
    accord_pool_give(gpu->table);
    gpu->table = NULL;
  }
  if (!gpu->table)
    gpu->table = take(&device->pool, 2 * bytes);
  if (!gpu->report)
    gpu->report = take(&device->visible_pool, sizeof(AccordGpuReport));
}

// No kernel is reading the old table, as each that is checked is waited for.
static void upload_table(Gpu *gpu, AccordDevice *device) {
  size_t bytes =
      sizeof(AccordGpuTable) + MOST_ROWS_OF_BLOCK * gpu->blocks.count * sizeof(AccordGpuRow);
  make_room(gpu, device, bytes);
  AccordGpuTable *table = accord_host_allocate(bytes);
  table->report = memset(gpu->report->address, 0, sizeof(AccordGpuReport));
  fill_rows(table, &gpu->blocks);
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
  assert(accord_device_is_locked(event->device));
  if (!atomic_exchange(&has_said, true))
    fputs("accord: note: on the GPU the checker does not look for uninitialized, stale-device, "
          "stale-host, race, missing-wait or device-pointer-on-host; ACC_DEVICE_TYPE=sim does\n",
          stderr);
  if (!gpu->is_current)
    upload_table(gpu, event->device);
  ((AccordHeader *)event->launch->parameters)->checks = gpu->table->address;
}

// A report that proves harmless has still set its flag in the table.
static void after_launch(Gpu *gpu, const AccordEvent *event) {
  if (!event->launch->kernel->gpu_sites)
    return;
  assert(gpu->report);
  bool has_failed = event->device->operations->wait_for_fault(event->queue);
  const AccordGpuReport *report = (const AccordGpuReport *)gpu->report->address;
  if (accord_gpu_faults_judge(event->device, &gpu->blocks, event->launch, report, has_failed))
    gpu->is_current = false;
}

static void (*const handlers[ACCORD_EVENT_FINISH + 1])(Gpu *gpu, const AccordEvent *event) = {
    [ACCORD_EVENT_STOP_END] = on_stop,
    [ACCORD_EVENT_ENTER_BEGIN] = on_enter,
    [ACCORD_EVENT_ALLOCATE] = on_allocate,
    [ACCORD_EVENT_FREE] = on_free,
    [ACCORD_EVENT_MAP] = on_map,
    [ACCORD_EVENT_UNMAP] = on_unmap,
    [ACCORD_EVENT_MOVE] = on_move,
    [ACCORD_EVENT_LAUNCH_BEGIN] = before_launch,
    [ACCORD_EVENT_LAUNCH_END] = after_launch,
};

void accord_gpu_hear(const AccordEvent *event) {
  assert(event->device->operations->checks_by_table);
  if (handlers[event->kind])
    handlers[event->kind](&gpus[event->device->index], event);
}
