// Carves small blocks from slabs by size class, and caches large ones by size.
#include "runtime/memory/pool.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

enum { LARGEST_PIECE = 512 << 10, SLAB_BYTES = 4 << 20, RECORDS_AT_ONCE = 128 };

typedef struct AccordRecords {
  struct AccordRecords *next;
  AccordBlock blocks[RECORDS_AT_ONCE];
} AccordRecords;

static size_t round_up(size_t bytes, size_t multiple) {
  return (bytes + multiple - 1) / multiple * multiple;
}

// Classes are multiples of the alignment, and above 1 KiB there are four to each doubling.
static int size_class(size_t bytes, size_t *capacity) {
  size_t step = ACCORD_BLOCK_ALIGNMENT;
  int doublings = 0;
  for (; bytes > 8 * step; step *= 2)
    doublings++;
  *capacity = round_up(bytes, step);
  return 4 * doublings + (int)(*capacity / step) - 1;
}

static void spare_record(AccordPool *pool, AccordBlock *block) {
  block->next = pool->spare_records;
  pool->spare_records = block;
}

static AccordBlock *new_record(AccordPool *pool, char *address, size_t capacity) {
  if (!pool->spare_records) {
    AccordRecords *records = accord_host_allocate(sizeof *records);
    records->next = pool->records;
    pool->records = records;
    for (int i = 0; i < RECORDS_AT_ONCE; i++)
      spare_record(pool, &records->blocks[i]);
  }
  AccordBlock *block = pool->spare_records;
  pool->spare_records = block->next;
  *block = (AccordBlock){.address = address, .capacity = capacity, .pool = pool};
  return block;
}

static void surrender_chunk(AccordPool *pool, AccordBlock *chunk) {
  assert(!chunk->is_carved && pool->held_bytes >= chunk->capacity);
  accord_tree_remove(&pool->chunks, &chunk->node_in_chunks);
  pool->chunk_count--;
  pool->held_bytes -= chunk->capacity;
  pool->surrender(pool->device, chunk->address, chunk->capacity);
  spare_record(pool, chunk);
}

static AccordBlock *take_idle_chunk(AccordPool *pool, AccordNode *node) {
  AccordBlock *chunk = ACCORD_OWNER(node, AccordBlock, node);
  accord_tree_remove(&pool->idle_chunks, node);
  pool->idle_chunk_bytes -= chunk->capacity;
  return chunk;
}

static void trim(AccordPool *pool, size_t idle_bytes) {
  while (pool->idle_chunk_bytes > idle_bytes)
    surrender_chunk(pool, take_idle_chunk(pool, pool->idle_chunks));
}

static AccordBlock *obtain_chunk(AccordPool *pool, size_t capacity) {
  char *address = pool->obtain(pool->device, capacity);
  if (!address && pool->idle_chunks) {
    trim(pool, 0);
    address = pool->obtain(pool->device, capacity);
  }
  if (!address)
    return NULL;
  AccordBlock *chunk = new_record(pool, address, capacity);
  accord_tree_insert(&pool->chunks, &chunk->node_in_chunks, (uintptr_t)address);
  pool->chunk_count++;
  pool->held_bytes += capacity;
  return chunk;
}

// A slab is never idle, so it lasts as long as the pool, and a piece keeps its class for good.
static AccordBlock *take_piece(AccordPool *pool, size_t bytes) {
  size_t capacity;
  int number = size_class(bytes, &capacity);
  assert(number >= 0 && number < ACCORD_POOL_CLASSES);
  AccordBlock **idle = &pool->idle_pieces[number];
  AccordBlock *piece = *idle;
  if (piece) {
    *idle = piece->next;
    return piece;
  }
  if ((size_t)(pool->slab_end - pool->slab) < capacity) {
    AccordBlock *slab = obtain_chunk(pool, SLAB_BYTES);
    if (!slab)
      return NULL;
    pool->slab = slab->address;
    pool->slab_end = slab->address + slab->capacity;
  }
  piece = new_record(pool, pool->slab, capacity);
  piece->is_carved = true;
  pool->slab += capacity;
  return piece;
}

static AccordBlock *take_block(AccordPool *pool, size_t bytes) {
  if (bytes <= LARGEST_PIECE && pool->chunk_count >= pool->separate_limit)
    return take_piece(pool, bytes);
  size_t capacity = round_up(bytes, pool->granule);
  AccordNode *idle = accord_tree_ceiling(pool->idle_chunks, capacity);
  if (idle && idle->key <= capacity + capacity / 8)
    return take_idle_chunk(pool, idle);
  return obtain_chunk(pool, capacity);
}

// No rounding can wrap a size that passes the first test.
AccordBlock *accord_pool_take(AccordPool *pool, size_t bytes) {
  if (bytes > SIZE_MAX / 4)
    return NULL;
  AccordBlock *block = take_block(pool, MAX(bytes, 1));
  if (!block)
    return NULL;
  assert(block->pool == pool && block->capacity >= bytes);
  block->bytes = bytes;
  block->next = NULL;
  pool->used_bytes += block->capacity;
  if (pool->prepare)
    pool->prepare(block->address, bytes);
  return block;
}

void accord_pool_give(AccordBlock *block) {
  AccordPool *pool = block->pool;
  pool->used_bytes -= block->capacity;
  if (block->is_carved) {
    size_t capacity;
    AccordBlock **idle = &pool->idle_pieces[size_class(block->capacity, &capacity)];
    block->next = *idle;
    *idle = block;
  } else if (block->capacity > pool->idle_limit) {
    surrender_chunk(pool, block);
  } else {
    trim(pool, pool->idle_limit - block->capacity);
    accord_tree_insert(&pool->idle_chunks, &block->node, block->capacity);
    pool->idle_chunk_bytes += block->capacity;
  }
}

bool accord_pool_owns(const AccordPool *pool, const void *address) {
  AccordNode *node = accord_tree_floor(pool->chunks, (uintptr_t)address);
  const AccordBlock *chunk = ACCORD_OWNER(node, AccordBlock, node_in_chunks);
  return chunk && (uintptr_t)address - (uintptr_t)chunk->address <= chunk->capacity;
}

void accord_pool_empty(AccordPool *pool) {
  while (pool->chunks)
    surrender_chunk(pool, ACCORD_OWNER(pool->chunks, AccordBlock, node_in_chunks));
  assert(!pool->chunk_count && !pool->held_bytes);
  for (AccordRecords *records = pool->records, *next; records; records = next) {
    next = records->next;
    free(records);
  }
  *pool = (AccordPool){0};
}
