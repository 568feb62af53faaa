// Keeps the host's objects by address. No two overlap.
#include "checker/state/blocks.h"

#include "abi/machine.h"
#include "checker/state/access.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

// An allocator may round a block up to a page, and add its own header.
enum { HEADER_BYTES = 64, HEAP_SLACK = ACCORD_PAGE_BYTES + HEADER_BYTES };

typedef struct Record {
  Block block;
  AccordNode node;
} Record;

// No other lock is taken under this one.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static AccordNode *records;

static void take_lock(void) {
  pthread_mutex_lock(&lock);
}

static void give_lock(void) {
  pthread_mutex_unlock(&lock);
}

// The last that holds any of these bytes.
static Record *record_over(const char *start, size_t bytes) {
  Record *record =
      ACCORD_OWNER(accord_tree_floor(records, (uintptr_t)start + bytes - 1), Record, node);
  if (record && start < record->block.start + record->block.bytes)
    return record;
  return NULL;
}

static Block drop_records(const char *start, size_t bytes) {
  Block found = {.start = start};
  for (Record *record; (record = record_over(start, bytes));) {
    if (record->block.start == start)
      found = record->block;
    accord_tree_remove(&records, &record->node);
    free(record);
  }
  return found;
}

void accord_blocks_add(const Block *block) {
  assert(block->bytes);
  Record *record = accord_host_resize(NULL, sizeof *record);
  record->block = *block;
  take_lock();
  drop_records(block->start, block->bytes);
  accord_tree_insert(&records, &record->node, (uintptr_t)block->start);
  give_lock();
}

Block accord_blocks_remove(const char *start) {
  take_lock();
  Block block = drop_records(start, 1);
  give_lock();
  return block;
}

bool accord_blocks_find(const char *address, Block *block) {
  take_lock();
  const Record *record = record_over(address, 1);
  if (record)
    *block = record->block;
  give_lock();
  return record;
}

static bool is_declared(const Block *block) {
  return block->kind == ACCORD_BLOCK_STACK || block->kind == ACCORD_BLOCK_STATIC;
}

AccordHostObject accord_blocks_describe(const char *address) {
  Block block;
  if (!accord_blocks_find(address, &block))
    return (AccordHostObject){0};
  return (AccordHostObject){.place = accord_source_place(block.site),
                            .name = block.site->name,
                            .start = block.start,
                            .bytes = block.bytes,
                            .is_declared = is_declared(&block)};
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

bool accord_blocks_confirm(const Block *block) {
  return is_declared(block) || is_still_allocated(block);
}

void accord_blocks_survive_forks(void) {
  pthread_atfork(take_lock, give_lock, give_lock);
}
