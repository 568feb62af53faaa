// Keeps device memory for reuse, because getting it from a driver costs more than a launch.
#ifndef ACCORD_RUNTIME_MEMORY_POOL_H
#define ACCORD_RUNTIME_MEMORY_POOL_H

#include "runtime/data/tree.h"
#include "runtime/explanations/cause.h"

struct AccordDevice;

enum { ACCORD_BLOCK_ALIGNMENT = 256 };

// The record is in host memory, and belongs to the pool.
typedef struct AccordBlock {
  char *address; // aligned to ACCORD_BLOCK_ALIGNMENT
  size_t capacity;
  size_t bytes;   // that were asked for
  bool is_carved; // from a slab that it shares with others
  struct AccordPool *pool;
  struct AccordBlock *next;  // for a list of its user's
  AccordNode node;           // for a tree of its user's
  AccordNode node_in_chunks; // unless it is carved
} AccordBlock;

enum { ACCORD_POOL_CLASSES = 48 };

// A device sets the first group of fields when it starts. Its lock guards the rest.
typedef struct AccordPool {
  struct AccordDevice *device;
  void *(*obtain)(struct AccordDevice *device, size_t bytes); // null when there is no more
  void (*surrender)(struct AccordDevice *device, void *address, size_t bytes);
  void (*prepare)(void *address, size_t bytes); // each block that is taken; may be null
  size_t granule;                               // chunks are multiples of this
  size_t separate_limit; // until it has this many chunks, even a small block gets its own
  size_t idle_limit;     // bytes of unused chunks to keep

  AccordNode *chunks;      // by address: all that has been obtained
  AccordNode *idle_chunks; // by capacity
  AccordBlock *idle_pieces[ACCORD_POOL_CLASSES];
  char *slab, *slab_end; // what is left of the newest slab
  size_t chunk_count, held_bytes, idle_chunk_bytes, used_bytes;
  struct AccordRecords *records;
  AccordBlock *spare_records;
} AccordPool;

// Null when memory is spent.
// Needs: the lock of the pool's owner, as do the rest.
AccordBlock *accord_pool_take(AccordPool *pool, size_t bytes);
// The block may be handed out again at once; see retired.h for memory that queued work may use.
void accord_pool_give(AccordBlock *block);
// Whether the address is in a chunk, or just past one.
bool accord_pool_owns(const AccordPool *pool, const void *address);
// Surrenders everything, in use or not.
// Spoils: all of its blocks, and the fields that the device has set.
void accord_pool_empty(AccordPool *pool);

#endif
