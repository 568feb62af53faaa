// Follows the lives of the host's objects, and finds mappings that outlast them.
#include "checker/blocks.h"

#include "checker/gpu.h"
#include "checker/host.h"
#include "checker/managed.h"
#include "checker/pointers.h"
#include "checker/queues.h"
#include "checker/session.h"
#include "runtime/data/section.h"
#include "runtime/devices/watched.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"

#include <stdlib.h>
#include <string.h>

// Filling a larger block with junk could take memory that the program never meant to use.
enum { MOST_JUNK_BYTES = 16 << 20, HEAP_SLACK = 4096 + 64 };

typedef struct Record {
  Block block;
  AccordNode node;
} Record;

// No other lock is taken under this one.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static AccordNode *records;

static Record *record_over(const char *start, size_t bytes) {
  Record *record =
      ACCORD_OWNER(accord_tree_floor(records, (uintptr_t)start + bytes - 1), Record, node);
  return record && start < record->block.start + record->block.bytes ? record : NULL;
}

// Code that the checker cannot see may have freed the block. The C library's own size, which lies
// before it, tells.
static bool is_still_allocated(const Block *block) {
  size_t size;
  if (accord_heap_owns(block->start))
    return accord_heap_block_bytes(block->start) - block->bytes < HEAP_SLACK;
  return accord_host_read(&size, block->start - sizeof size, sizeof size) &&
         size - block->bytes < HEAP_SLACK;
}

bool accord_blocks_find(const char *address, Block *block) {
  pthread_mutex_lock(&lock);
  const Record *record = record_over(address, 1);
  if (record)
    *block = record->block;
  pthread_mutex_unlock(&lock);
  return record;
}

bool accord_blocks_confirm(const Block *block) {
  return block->kind >= ACCORD_BLOCK_STACK || is_still_allocated(block);
}

// Returns the block that began there, or one of no size.
static Block drop_records(const char *start, size_t bytes) {
  Block found = {.start = start};
  for (Record *record; (record = record_over(start, bytes));) {
    found = record->block.start == start ? record->block : found;
    accord_tree_remove(&records, &record->node);
    free(record);
  }
  return found;
}

bool accord_region_is_declared(const Region *region) {
  const AccordSite *site = region->made.site;
  return site && (site->kind == ACCORD_SITE_DECLARE || site->kind == ACCORD_SITE_DECLARE_GLOBAL);
}

// A declared variable that is allocated again in the same place keeps its device memory.
static void begin_life(Region *region, size_t offset, size_t bytes, void *context) {
  (void)offset, (void)context;
  if (region->kind == REGION_GHOST) {
    accord_region_remove(region);
  } else if (!region->host && bytes == region->bytes && accord_region_is_declared(region)) {
    region->host = region->host_start;
    memset(region->marks, STATE_UNSET, bytes);
  }
}

void accord_check_allocate(const AccordCheckSite *site, char *start, int64_t bytes, uint32_t kind) {
  if (!start || bytes <= 0 || accord_is_failing)
    return;
  if (kind == ACCORD_BLOCK_FRESH && bytes <= MOST_JUNK_BYTES)
    memset(start, ACCORD_CHECK_JUNK, bytes);
  Record *record = accord_host_resize(NULL, sizeof *record);
  record->block = (Block){start, bytes, kind, site};
  pthread_mutex_lock(&lock);
  drop_records(start, bytes);
  accord_tree_insert(&records, &record->node, (uintptr_t)start);
  pthread_mutex_unlock(&lock);
  if (!accord_is_watched(start, bytes, ACCORD_WATCH_WRITES))
    return;
  accord_lock_all();
  accord_region_each_twin(start, bytes, begin_life, NULL);
  accord_unlock_all();
}

static void warn_of_orphan(const Region *region, const AccordCheckSite *site) {
  AccordPlace place = accord_site_place(site);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_USE_AFTER_FREE, place.file ? place : accord_cause_place(&region->made),
      "the host's %s %s while it is still on the device", accord_region_title(region).text,
      site->name ? "goes out of scope" : "is freed");
  finding.is_warning = true;
  accord_note_cause(&finding, &region->made, "it was mapped here");
  accord_finding_help(&finding, "first remove it: %s exit data delete(%s)",
                      accord_site_sentinel(region->made.site), accord_cause_text(&region->made));
  accord_session_report(&finding);
}

static void end_life(Region *region, size_t offset, size_t bytes, void *site) {
  (void)offset, (void)bytes;
  if (region->kind == REGION_GHOST) {
    accord_region_remove(region);
    return;
  }
  if (region->host && !accord_region_is_declared(region)) {
    region->freed_by = site;
    warn_of_orphan(region, site);
  }
  region->host = NULL;
}

void accord_check_free(const AccordCheckSite *site, char *start, int64_t bytes) {
  if (!start || !bytes || accord_is_failing)
    return;
  pthread_mutex_lock(&lock);
  Block block = drop_records(start, 1);
  pthread_mutex_unlock(&lock);
  size_t size = block.bytes = bytes > 0 ? (size_t)bytes : block.bytes ? block.bytes : 1;
  accord_gpu_each_twin(start, size, end_life, (void *)site);
  if (accord_heap_is_managed(start))
    accord_managed_free(&block, site);
  if (!accord_is_watched(start, size, ACCORD_WATCH_WRITES))
    return;
  Access access = {.actor = {.site = site, .is_on_host = true},
                   .flags = site->flags | ACCORD_CHECK_WRITES,
                   .address = start,
                   .bytes = size,
                   .is_release = true};
  if (accord_sim_holds(start)) {
    accord_host_check(&access);
    accord_session_stop();
  }
  accord_lock_all();
  accord_queues_check_host(NULL, &access);
  accord_queues_forget_host(start, size);
  accord_region_each_twin(start, size, end_life, (void *)site);
  accord_unlock_all();
}

void accord_check_lose(const AccordCheckSite *site, char *start, int64_t bytes) {
  if (!start || accord_is_failing)
    return;
  accord_lock_all();
  accord_region_add_ghost(start, bytes, STATE_DEVICE_NEWER, &(AccordCause){0})->lost_store = site;
  accord_unlock_all();
}

static size_t bytes_of(const AccordDescriptor *descriptor) {
  AccordSection section;
  accord_section_describe(&section, descriptor);
  return accord_section_span(&section);
}

void accord_check_allocate_array(const AccordCheckSite *site, const void *descriptor) {
  const AccordDescriptor *array = descriptor;
  if (array->base)
    accord_check_allocate(site, array->base, (int64_t)bytes_of(array), ACCORD_BLOCK_FILLED);
}

void accord_check_free_array(const AccordCheckSite *site, const void *descriptor) {
  const AccordDescriptor *array = descriptor;
  if (array->base)
    accord_check_free(site, array->base, (int64_t)bytes_of(array));
}

static void take_lock(void) {
  pthread_mutex_lock(&lock);
}

static void give_lock(void) {
  pthread_mutex_unlock(&lock);
}

__attribute__((constructor(101))) static void survive_forks(void) {
  pthread_atfork(take_lock, give_lock, give_lock);
}
