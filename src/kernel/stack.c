// A lane's arrays of run-time size: in an arena on its stack while they fit, and then on the heap.
//
// Arrays end in the reverse of the order in which they were taken. So the arena and the list of
// spilled blocks are both stacks, however the arrays fall between them, and the two heights at one
// moment make a mark: what lies above either was taken later. The record is one lane's own, and
// needs no atomic access.
#include "abi/lane_stack.h"

#include "library.h"

// The stack grows down. Routines may use `call_bytes` of it, below the kernel's own frame.
INLINE void accord_stack_start(LaneStack *stack, char *arena, uint32_t arena_bytes,
                               const void *stack_pointer, uint32_t call_bytes) {
  *stack = (LaneStack){.arena_bytes = arena_bytes, .limit = (uintptr_t)stack_pointer - call_bytes};
  stack->arena = arena;
  accord_set_lane_stack(stack);
}

INLINE bool accord_stack_is_full(const void *variable) {
  const LaneStack *stack = accord_lane_stack();
  return (uintptr_t)variable < stack->limit;
}

INLINE static char *aligned(char *address, size_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

// The block holds its link, and room to align what follows wherever the heap has put it.
__attribute__((noinline, cold)) static void *spill(LaneStack *stack, size_t bytes, size_t alignment,
                                                   const char *purpose) {
  Spill *block = accord_allocate_private(sizeof *block + alignment + bytes, purpose);
  block->older = stack->newest;
  stack->newest = block;
  stack->spills++;
  return aligned((char *)(block + 1), alignment);
}

// The second test catches a size so large that the sum has wrapped.
// Needs: an alignment that is a power of two.
INLINE void *accord_stack_take(size_t bytes, size_t alignment, const char *purpose) {
  LaneStack *stack = accord_lane_stack();
  char *memory = aligned(stack->arena + stack->used, alignment);
  size_t used = (size_t)(memory - stack->arena) + bytes;
  if (used > stack->arena_bytes || bytes > stack->arena_bytes)
    return spill(stack, bytes, alignment, purpose);
  stack->used = used;
  return memory;
}

INLINE uint64_t accord_stack_mark(void) {
  const LaneStack *stack = accord_lane_stack();
  return (uint64_t)stack->spills << 32 | stack->used;
}

// Needs: a mark of this lane's, with no older one released since it was made.
INLINE void accord_stack_release(uint64_t mark) {
  LaneStack *stack = accord_lane_stack();
  stack->used = (uint32_t)mark;
#pragma clang loop unroll(disable)
  for (; stack->spills > mark >> 32; stack->spills--) {
    Spill *block = stack->newest;
    stack->newest = block->older;
    accord_free(block);
  }
}
