// What the checker knows about a GPU's memory: where each block lies, but nothing of its values.
// Everything here needs that device's lock.
#ifndef ACCORD_CHECKER_STATE_GPU_BLOCKS_H
#define ACCORD_CHECKER_STATE_GPU_BLOCKS_H

#include "runtime/data/present.h"

typedef struct GpuBlock {
  const char *address;
  const char *host; // of its twin, or null
  size_t bytes;
  const AccordMapping *mapping; // null once it is deleted
  bool is_deleted;
  AccordCause made, ended;
} GpuBlock;

// By address. No two overlap.
typedef struct GpuBlocks {
  GpuBlock *list;
  size_t count, capacity, deletions;
} GpuBlocks;

// The live or deleted block that holds this byte, or null.
const GpuBlock *accord_gpu_blocks_at(const GpuBlocks *blocks, const char *address);
// Spoils: what was known of those bytes, and all pointers to blocks.
void accord_gpu_blocks_add(GpuBlocks *blocks, GpuBlock block);
// Deletes the block that holds this byte, or the one of a mapping, if there is one.
// Spoils: now and then all the deleted blocks, and all pointers to blocks.
void accord_gpu_blocks_delete(GpuBlocks *blocks, const char *address, const AccordCause *cause);
void accord_gpu_blocks_unmap(GpuBlocks *blocks, const AccordMapping *mapping,
                             const AccordCause *cause);

#endif
