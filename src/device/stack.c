// The arrays that a lane's stack had no room for. Each has a record on the stack in its place, so
// it ends when the stack is unwound past that.
#include "device/library.h"

typedef struct Spill {
  void *memory;
  struct Spill *older;
} Spill;

void *accord_stack_spill(Spill **newest, Spill *record, size_t bytes, size_t alignment,
                         const char *purpose);
void accord_stack_release(Spill **newest, const void *stack_pointer);

__attribute__((noinline, cold)) void *accord_stack_spill(Spill **newest, Spill *record,
                                                         size_t bytes, size_t alignment,
                                                         const char *purpose) {
  char *memory = accord_allocate_private(bytes + alignment, purpose);
  *record = (Spill){memory, *newest};
  *newest = record;
  return memory + (-(uintptr_t)memory & (alignment - 1));
}

INLINE void accord_stack_release(Spill **newest, const void *stack_pointer) {
  for (; *newest && (uintptr_t)*newest < (uintptr_t)stack_pointer; *newest = (*newest)->older)
    accord_free((*newest)->memory);
}
