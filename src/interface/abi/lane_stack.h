// What a lane knows of its own stack. `back/gpu/stack.c` makes the calls.
#ifndef ACCORD_ABI_LANE_STACK_H
#define ACCORD_ABI_LANE_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Spill {
  struct Spill *older;
} Spill;

// In the kernel's frame.
typedef struct LaneStack {
  char *arena;
  Spill *newest;   // of the blocks on the heap
  uintptr_t limit; // below which no routine's frame may lie
  uint32_t used, spills, arena_bytes;
} LaneStack;

void accord_stack_start(LaneStack *stack, char *arena, uint32_t arena_bytes,
                        const void *stack_pointer, uint32_t call_bytes);
// `variable` is any in the caller's frame.
bool accord_stack_is_full(const void *variable);
void *accord_stack_take(size_t bytes, size_t alignment, const char *purpose);
// Releasing a mark ends all that was taken after it was made.
uint64_t accord_stack_mark(void);
void accord_stack_release(uint64_t mark);

#endif
