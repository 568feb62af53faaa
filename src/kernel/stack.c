// A lane's arrays of run-time size: in an arena on its stack while they fit, and then on the heap.
#include "abi/lane_stack.h"

#include "library.h"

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

__attribute__((noinline, cold)) static void *spill(LaneStack *stack, size_t bytes, size_t alignment,
                                                   const char *purpose) {
  Spill *block = accord_allocate_private(sizeof *block + alignment + bytes, purpose);
  block->older = stack->newest;
  stack->newest = block;
  stack->spills++;
  return aligned((char *)(block + 1), alignment);
}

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
