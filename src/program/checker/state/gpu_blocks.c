// Keeps a GPU's blocks in a sorted list.
#include "checker/state/gpu_blocks.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <string.h>

enum { MOST_DELETED = 4096, FIRST_CAPACITY = 16 };

// The first block that ends after the address.
static size_t position_of(const GpuBlocks *blocks, const char *address) {
  size_t low = 0;
  for (size_t high = blocks->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (blocks->list[middle].address + blocks->list[middle].bytes <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static GpuBlock *block_at(const GpuBlocks *blocks, const char *address) {
  size_t position = position_of(blocks, address);
  if (position == blocks->count || blocks->list[position].address > address)
    return NULL;
  return &blocks->list[position];
}

const GpuBlock *accord_gpu_blocks_at(const GpuBlocks *blocks, const char *address) {
  return block_at(blocks, address);
}

void accord_gpu_blocks_add(GpuBlocks *blocks, GpuBlock block) {
  size_t first = position_of(blocks, block.address), end = first;
  while (end < blocks->count && blocks->list[end].address < block.address + block.bytes)
    end++;
  if (blocks->count == blocks->capacity) {
    blocks->capacity = 2 * blocks->capacity + FIRST_CAPACITY;
    blocks->list = accord_host_resize(blocks->list, blocks->capacity * sizeof block);
  }
  memmove(&blocks->list[first + 1], &blocks->list[end], (blocks->count - end) * sizeof block);
  blocks->count += first + 1 - end;
  blocks->list[first] = block;
}

static void forget_deleted(GpuBlocks *blocks) {
  size_t kept = 0;
  for (size_t i = 0; i < blocks->count; i++)
    if (!blocks->list[i].is_deleted)
      blocks->list[kept++] = blocks->list[i];
  blocks->count = kept;
  blocks->deletions = 0;
}

static void delete_block(GpuBlocks *blocks, GpuBlock *block, const AccordCause *cause) {
  assert(!block->is_deleted);
  block->is_deleted = true;
  block->mapping = NULL;
  block->ended = *cause;
  if (++blocks->deletions > MOST_DELETED)
    forget_deleted(blocks);
}

void accord_gpu_blocks_delete(GpuBlocks *blocks, const char *address, const AccordCause *cause) {
  GpuBlock *block = block_at(blocks, address);
  if (block && !block->is_deleted)
    delete_block(blocks, block, cause);
}

void accord_gpu_blocks_unmap(GpuBlocks *blocks, const AccordMapping *mapping,
                             const AccordCause *cause) {
  for (size_t i = 0; i < blocks->count; i++)
    if (blocks->list[i].mapping == mapping)
      delete_block(blocks, &blocks->list[i], cause);
}
