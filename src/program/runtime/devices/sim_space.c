// Lays out sim's memory in one reserved range: the stacks, and then areas far apart.
#include "abi/machine.h"
#include "runtime/devices/sim.h"
#include "runtime/explanations/fail.h"
#include "runtime/settings.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { STACK_COUNT = 1 + ACCORD_MOST_LANES, STACK_COLOURS = 61, USUAL_STACK_BYTES = 16 << 20 };

static const size_t most_space = 1UL << 44, least_space = 1UL << 30;

typedef struct Area {
  AccordNode node; // its key is its offset in the range
  size_t bytes;
} Area;

uintptr_t accord_sim_start, accord_sim_size, accord_sim_global_start, accord_sim_global_size;

static char *space;
static size_t gap, lane_stack_bytes, first_stack_bytes, stacks_end;
static bool has_stack[STACK_COUNT];
static AccordNode *areas;
static size_t next_offset; // addresses are not used again until the range has been gone through

static size_t whole_pages(size_t bytes) {
  return roundup(bytes, ACCORD_PAGE_BYTES);
}

static void *reserve(void *address, size_t bytes, int flags) {
  return mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1,
              0);
}

// Each stack has a gap of its own size below it. An odd number of pages from one to the next keeps
// them in different sets of the TLB.
static size_t stack_end(uint32_t number) {
  return 2 * (first_stack_bytes + number * lane_stack_bytes) + (size_t)number * ACCORD_PAGE_BYTES;
}

static void divide(size_t size) {
  size_t asked = whole_pages(accord_settings()->stack_bytes), most = size / 8 / STACK_COUNT;
  lane_stack_bytes = MAX(asked, USUAL_STACK_BYTES);
  if (lane_stack_bytes > most)
    lane_stack_bytes = most - most % ACCORD_PAGE_BYTES;
  first_stack_bytes = 16 * lane_stack_bytes;
  gap = whole_pages(size >> 18);
  next_offset = stacks_end = stack_end(STACK_COUNT - 1);
  assert(stacks_end < size / 2);
}

void accord_sim_reserve(void) {
  for (size_t size = most_space; !space && size >= least_space; size /= 2) {
    void *reserved = reserve(NULL, size, 0);
    if (reserved == MAP_FAILED)
      continue;
    space = reserved;
    divide(size);
    accord_sim_start = (uintptr_t)space;
    accord_sim_size = size;
    accord_sim_global_start = accord_sim_start + stacks_end;
    accord_sim_global_size = size - stacks_end;
  }
  if (!space)
    accord_fail(NULL, acc_error_device_init,
                "the sim device cannot reserve %s of address space\n  help: raise `ulimit -v`",
                accord_text_size(least_space).text);
}

// The end of the last area that starts at or before the offset, or 0.
static size_t end_of_area_from(size_t offset) {
  AccordNode *node = accord_tree_floor(areas, offset);
  return node ? node->key + ACCORD_OWNER(node, Area, node)->bytes : 0;
}

// The first offset from `offset` on with room for the bytes and both gaps, or 0. Areas do not
// overlap, so the stretch is free if the last that starts before its end also ends before its
// start.
static size_t find_room(size_t offset, size_t bytes) {
  while (offset + bytes + 2 * gap <= accord_sim_size) {
    size_t end = end_of_area_from(offset + bytes + 2 * gap - 1);
    if (end <= offset)
      return offset + gap;
    offset = end;
  }
  return 0;
}

void *accord_sim_map(size_t bytes) {
  assert(space);
  size_t size = whole_pages(bytes), offset = find_room(next_offset, size);
  if (!offset)
    offset = find_room(stacks_end, size);
  if (!offset || mprotect(space + offset, size, PROT_READ | PROT_WRITE))
    return NULL;
  Area *area = accord_host_allocate(sizeof *area);
  area->bytes = size;
  accord_tree_insert(&areas, &area->node, offset);
  next_offset = offset + size;
  return space + offset + size - bytes;
}

void accord_sim_unmap(void *address, size_t bytes) {
  AccordNode *node = accord_tree_floor(areas, (char *)address - space);
  assert(node && ACCORD_OWNER(node, Area, node)->bytes == whole_pages(bytes));
  reserve(space + node->key, whole_pages(bytes), MAP_FIXED);
  accord_tree_remove(&areas, node);
  free(ACCORD_OWNER(node, Area, node));
}

size_t accord_sim_bytes_after(const void *address) {
  size_t offset = (const char *)address - space;
  size_t end = end_of_area_from(offset);
  return MAX(end, offset) - offset;
}

size_t accord_sim_stack_bytes(uint32_t number) {
  return number ? lane_stack_bytes : first_stack_bytes;
}

char *accord_sim_stack_top(uint32_t number) {
  char *end = space + stack_end(number);
  size_t bytes = accord_sim_stack_bytes(number);
  if (!has_stack[number]) {
    if (mprotect(end - bytes, bytes, PROT_READ | PROT_WRITE))
      accord_fail(NULL, acc_error_out_of_memory, "the host has no memory for a lane's stack of %s",
                  accord_text_size(bytes).text);
    madvise(end - bytes, bytes, MADV_NOHUGEPAGE);
    has_stack[number] = true;
  }
  // Stacks that all began at the same place in a page would share a few sets of the cache.
  return end - (size_t)(number * 5 % STACK_COLOURS) * ACCORD_CACHE_LINE_BYTES;
}

bool accord_sim_is_private(const void *address) {
  return (uintptr_t)address - accord_sim_start < stacks_end;
}
