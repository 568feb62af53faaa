// The stacks in which flang keeps both sides of a `forall` or `where`, until it is safe to assign.
#include "descriptor.h"

// One statement pushes descriptors of one rank.
typedef struct Stack {
  char *entries;
  int64_t count, capacity, entry_bytes;
  const char *file;
} Stack;

static Descriptor *entry_at(const Stack *stack, int64_t index) {
  return (Descriptor *)(stack->entries + index * stack->entry_bytes);
}

static Stack *create(const char *file) {
  Stack *stack = accord_allocate_private(sizeof *stack, file);
  *stack = (Stack){.file = file};
  return stack;
}

static Descriptor *push(Stack *stack, const Descriptor *descriptor) {
  stack->entry_bytes =
      (int64_t)(sizeof *descriptor + descriptor->rank * sizeof *descriptor->dimensions);
  if (stack->count == stack->capacity) {
    char *old = stack->entries;
    stack->capacity += stack->capacity / 2 + 16;
    stack->entries = accord_allocate_private(stack->capacity * stack->entry_bytes, stack->file);
    if (old) {
      __builtin_memcpy(stack->entries, old, stack->count * stack->entry_bytes);
      accord_free(old);
    }
  }
  return __builtin_memcpy(entry_at(stack, stack->count++), descriptor, stack->entry_bytes);
}

static void destroy(Stack *stack) {
  if (stack->entries)
    accord_free(stack->entries);
  accord_free(stack);
}

PROVIDE(Stack *, _FortranACreateDescriptorStack, PLACE) {
  return create(file);
}

PROVIDE(void, _FortranAPushDescriptor, Stack *stack, const Descriptor *descriptor) {
  push(stack, descriptor);
}

PROVIDE(void, _FortranADescriptorAt, const Stack *stack, int64_t index, Descriptor *result) {
  __builtin_memcpy(result, entry_at(stack, index), stack->entry_bytes);
}

PROVIDE(void, _FortranADestroyDescriptorStack, Stack *stack) {
  destroy(stack);
}

PROVIDE(Stack *, _FortranACreateValueStack, PLACE) {
  return create(file);
}

PROVIDE(void, _FortranAPushValue, Stack *stack, const Descriptor *value) {
  Descriptor *copy = push(stack, value);
  allocate_contiguous(copy, stack->file);
  for (int64_t i = 0; i < accord_element_count(value); i++)
    copy_element(copy, i, value, i);
}

PROVIDE(void, _FortranAValueAt, const Stack *stack, int64_t index, Descriptor *result) {
  __builtin_memcpy(result, entry_at(stack, index), stack->entry_bytes);
}

PROVIDE(void, _FortranADestroyValueStack, Stack *stack) {
  for (int64_t i = 0; i < stack->count; i++)
    accord_free(entry_at(stack, i)->base);
  destroy(stack);
}
