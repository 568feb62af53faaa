// What objects compiled with -gpu=managed or -gpu=pinned call in place of the allocation functions
// of C and C++. It shares ACCORD_ABI_VERSION with abi.h.
#ifndef ACCORD_ABI_HEAP_H
#define ACCORD_ABI_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef enum AccordHeapKind {
  ACCORD_HEAP_ORDINARY,
  ACCORD_HEAP_PINNED,
  ACCORD_HEAP_MANAGED, // prevails in a program that asks for both
} AccordHeapKind;

#pragma GCC visibility push(default)

// Called by a constructor of each such object, after the modules have registered. It takes an
// AccordHeapKind, and flang's table of allocators, or null.
void accord_heap_start(uint32_t wanted, void *fortran_allocators);

void *accord_heap_malloc(size_t bytes);
void *accord_heap_calloc(size_t count, size_t bytes);
void *accord_heap_realloc(void *memory, size_t bytes);
void *accord_heap_reallocarray(void *memory, size_t count, size_t bytes);
void *accord_heap_aligned_alloc(size_t alignment, size_t bytes);
int accord_heap_posix_memalign(void **memory, size_t alignment, size_t bytes);
size_t accord_heap_usable_size(void *memory);
// The forms of operator new, whose result any operator delete passes to free.
void *accord_heap_new(size_t bytes);
void *accord_heap_new_aligned(size_t bytes, size_t alignment);
void *accord_heap_try_new(size_t bytes, const void *nothrow);
void *accord_heap_try_new_aligned(size_t bytes, size_t alignment, const void *nothrow);

// Any library may free or resize the program's memory, so each object also defines `free` and
// `realloc`, weakly, as calls of these two.
void accord_heap_free(void *memory);
void *accord_heap_resize(void *memory, size_t bytes);

#pragma GCC visibility pop

#endif
