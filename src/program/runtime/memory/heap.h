// The program's own heap under -gpu=managed and -gpu=pinned: blocks from a pool, and the chunks
// that the pool gets from the system or the driver.
//
// Locks: the pool's is recursive, and no device's lock is taken under it. The driver may call
// `free` at any time and on any thread, so the chunks have another, which is never held over a
// call.
#ifndef ACCORD_RUNTIME_MEMORY_HEAP_H
#define ACCORD_RUNTIME_MEMORY_HEAP_H

#include "abi/heap.h"
#include "runtime/device.h"

// ---- heap.c ----

// The size that was asked for, if a block of this heap starts at the address; otherwise 0.
size_t accord_heap_block_bytes(const void *memory);
// The start of the block that holds this byte, or null.
char *accord_heap_block_at(const void *address, size_t *bytes);

// ---- heap_chunks.c ----

// Settles what kind of memory there will be, which is ordinary if the default device needs no
// other.
AccordHeapKind accord_heap_choose(AccordHeapKind wanted);
// The pool's two operations. They ignore the device that they are given.
// Needs: the pool's lock, and a kind other than ordinary.
void *accord_heap_obtain(AccordDevice *device, size_t bytes);
void accord_heap_surrender(AccordDevice *device, void *address, size_t bytes);
// Ends the program with the reason why managed memory could not be obtained.
_Noreturn void accord_heap_refuse(size_t bytes, size_t used_bytes, const void *caller);
// For the child of a fork that held the pool's lock, so that the chunks were only being read.
void accord_heap_reset_lock(void);

bool accord_heap_owns(const void *address);
// Whether both the host and device code can use the address.
bool accord_heap_is_managed(const void *address);

#endif
