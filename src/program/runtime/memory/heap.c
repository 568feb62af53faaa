// Serves malloc, new and allocate from managed or pinned memory.
#include "runtime/memory/heap.h"

#include "abi/machine.h"
#include "runtime/explanations/fail.h"
#include "runtime/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  CHUNK_GRANULE = 2 << 20,
  IDLE_BYTES = 256 << 20,
  LEAST_PINNED_BYTES = ACCORD_PAGE_BYTES,
};

#define CALLER __builtin_return_address(0)

// The C library's own, since `free` and `realloc` lead back here.
void __libc_free(void *memory);
void *__libc_realloc(void *memory, size_t bytes);
__attribute__((weak, visibility("default"))) void
throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

static const pthread_mutex_t fresh_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static AccordPool pool = {.obtain = accord_heap_obtain,
                          .surrender = accord_heap_surrender,
                          .granule = CHUNK_GRANULE,
                          .idle_limit = IDLE_BYTES};
static AccordNode *blocks; // by the address that the program has
static _Atomic AccordHeapKind kind;
static _Atomic bool has_freed_null; // shows that `free` leads here

static void *take(size_t bytes, size_t alignment, const void *caller) {
  size_t slack = alignment > ACCORD_BLOCK_ALIGNMENT ? alignment : 0;
  // The checker tells an overrun by its landing between blocks.
  size_t gap = accord_registry_is_checked() ? ACCORD_BLOCK_ALIGNMENT / 2 : 0;
  pthread_mutex_lock(&lock);
  AccordBlock *block = accord_pool_take(&pool, bytes + slack + gap);
  char *memory = NULL;
  if (block) {
    memory = block->address;
    if (slack)
      memory += -(uintptr_t)memory % slack;
    block->bytes = bytes;
    accord_tree_insert(&blocks, &block->node, (uintptr_t)memory);
  }
  size_t used_bytes = pool.used_bytes;
  pthread_mutex_unlock(&lock);
  if (!block && kind == ACCORD_HEAP_MANAGED)
    accord_heap_refuse(bytes, used_bytes, caller);
  return memory;
}

// Null leaves the request to the C library, which also refuses sizes that nothing could have.
static void *try_heap(size_t bytes, size_t alignment, const void *caller) {
  bool is_wanted =
      kind == ACCORD_HEAP_MANAGED || (kind == ACCORD_HEAP_PINNED && bytes >= LEAST_PINNED_BYTES);
  bool is_possible = (bytes | alignment) <= PTRDIFF_MAX / 4;
  if (!is_wanted || !is_possible || accord_is_failing)
    return NULL;
  return take(bytes, alignment, caller);
}

static void *allocate(size_t bytes, const void *caller) {
  void *memory = try_heap(bytes, 1, caller);
  return memory ? memory : malloc(bytes);
}

static void *allocate_aligned(size_t bytes, size_t alignment, const void *caller) {
  void *memory = try_heap(bytes, alignment, caller);
  return memory ? memory : memalign(alignment, bytes);
}

static AccordBlock *find(const void *memory) {
  return ACCORD_OWNER(accord_tree_find(blocks, (uintptr_t)memory), AccordBlock, node);
}

// Returns with the lock held.
static AccordBlock *claim(const void *memory) {
  pthread_mutex_lock(&lock);
  AccordBlock *block = find(memory);
  if (block)
    return block;
  pthread_mutex_unlock(&lock);
  accord_fail(NULL, acc_error_invalid_argument,
              "the program frees %p, which is already free or is not where a block starts", memory);
}

size_t accord_heap_block_bytes(const void *memory) {
  pthread_mutex_lock(&lock);
  const AccordBlock *block = find(memory);
  size_t bytes = block ? block->bytes : 0;
  pthread_mutex_unlock(&lock);
  return bytes;
}

char *accord_heap_block_at(const void *address, size_t *bytes) {
  pthread_mutex_lock(&lock);
  AccordNode *node = accord_tree_floor(blocks, (uintptr_t)address);
  size_t offset = 0;
  *bytes = 0;
  if (node) {
    offset = (uintptr_t)address - node->key;
    *bytes = ACCORD_OWNER(node, AccordBlock, node)->bytes;
  }
  pthread_mutex_unlock(&lock);
  return offset < *bytes ? (char *)address - offset : NULL;
}

void accord_heap_free(void *memory) {
  if (!memory) {
    if (!has_freed_null)
      has_freed_null = true;
  } else if (!accord_heap_owns(memory)) {
    __libc_free(memory);
  } else if (!accord_is_failing) {
    AccordBlock *block = claim(memory);
    accord_tree_remove(&blocks, &block->node);
    accord_pool_give(block);
    pthread_mutex_unlock(&lock);
  }
}

// Gives the block's old size, and says whether it now has the new one.
static bool resize_in_place(const char *memory, size_t bytes, size_t *old_bytes) {
  AccordBlock *block = claim(memory);
  size_t room = block->address + block->capacity - memory;
  bool fits = bytes <= room && (bytes >= room / 2 || room <= ACCORD_BLOCK_ALIGNMENT);
  *old_bytes = block->bytes;
  if (fits)
    block->bytes = bytes;
  pthread_mutex_unlock(&lock);
  return fits;
}

// As with the C library, no bytes means to free, and a failure leaves the old block.
static void *move(void *memory, size_t old_bytes, size_t bytes, const void *caller) {
  if (!bytes) {
    accord_heap_free(memory);
    return NULL;
  }
  void *moved = allocate(bytes, caller);
  if (moved) {
    memcpy(moved, memory, MIN(bytes, old_bytes));
    accord_heap_free(memory);
  }
  return moved;
}

static void *resize(void *memory, size_t bytes, const void *caller) {
  size_t old_bytes;
  if (resize_in_place(memory, bytes, &old_bytes) && bytes)
    return memory;
  return move(memory, old_bytes, bytes, caller);
}

void *accord_heap_resize(void *memory, size_t bytes) {
  if (accord_heap_owns(memory))
    return resize(memory, bytes, NULL);
  return __libc_realloc(memory, bytes);
}

static void *reallocate(void *memory, size_t bytes, const void *caller) {
  if (!memory)
    return allocate(bytes, caller);
  if (accord_heap_owns(memory))
    return resize(memory, bytes, caller);
  if (kind == ACCORD_HEAP_ORDINARY)
    return __libc_realloc(memory, bytes);
  return move(memory, malloc_usable_size(memory), bytes, caller);
}

static size_t product(size_t count, size_t bytes) {
  return __builtin_mul_overflow(count, bytes, &bytes) ? SIZE_MAX : bytes;
}

void *accord_heap_malloc(size_t bytes) {
  return allocate(bytes, CALLER);
}

void *accord_heap_calloc(size_t count, size_t bytes) {
  void *memory = try_heap(product(count, bytes), 1, CALLER);
  return memory ? memset(memory, 0, count * bytes) : calloc(count, bytes);
}

void *accord_heap_realloc(void *memory, size_t bytes) {
  return reallocate(memory, bytes, CALLER);
}

void *accord_heap_reallocarray(void *memory, size_t count, size_t bytes) {
  return reallocate(memory, product(count, bytes), CALLER);
}

void *accord_heap_aligned_alloc(size_t alignment, size_t bytes) {
  return allocate_aligned(bytes, alignment, CALLER);
}

int accord_heap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
    return EINVAL;
  void *found = allocate_aligned(bytes, alignment, CALLER);
  if (!found)
    return ENOMEM;
  *memory = found;
  return 0;
}

size_t accord_heap_usable_size(void *memory) {
  if (accord_heap_owns(memory))
    return accord_heap_block_bytes(memory);
  return malloc_usable_size(memory);
}

static void *or_throw(void *memory, size_t bytes) {
  if (!memory && throw_bad_alloc)
    throw_bad_alloc();
  if (!memory)
    accord_fail(NULL, acc_error_system, "the host has no memory for %s",
                accord_text_size(bytes).text);
  return memory;
}

void *accord_heap_new(size_t bytes) {
  return or_throw(allocate(bytes, CALLER), bytes);
}

void *accord_heap_new_aligned(size_t bytes, size_t alignment) {
  return or_throw(allocate_aligned(bytes, alignment, CALLER), bytes);
}

void *accord_heap_try_new(size_t bytes, const void *nothrow) {
  (void)nothrow;
  return allocate(bytes, CALLER);
}

void *accord_heap_try_new_aligned(size_t bytes, size_t alignment, const void *nothrow) {
  (void)nothrow;
  return allocate_aligned(bytes, alignment, CALLER);
}

static void *allocate_for_fortran(size_t bytes, int64_t *stream) {
  (void)stream;
  return allocate(bytes, NULL);
}

// It does not in a plug-in of an ordinary program, or where another allocator has come first.
static bool free_leads_here(void) {
  void (*programs_free)(void *memory) = dlsym(RTLD_DEFAULT, "free");
  has_freed_null = false;
  if (programs_free)
    programs_free(NULL);
  return has_freed_null;
}

static void before_fork(void) {
  pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void) {
  pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void) {
  accord_heap_reset_lock();
  lock = fresh_lock;
}

static void survive_forks(void) {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void raise_to(AccordHeapKind wanted) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!free_leads_here()) {
    accord_warn("-gpu=%s has no effect, because `free` is not Accord's\n"
                "  help: compile the main program with that flag too, and link it dynamically with "
                "no other allocator",
                wanted == ACCORD_HEAP_MANAGED ? "managed" : "pinned");
    return;
  }
  if (pool.held_bytes)
    accord_fail(NULL, acc_error_other, "-gpu=managed is mixed with -gpu=pinned, already in use");
  pthread_once(&once, survive_forks);
  kind = accord_heap_choose(wanted);
}

// Constructors run one at a time. The first of flang's allocators is the one for host memory.
void accord_heap_start(uint32_t wanted, void *fortran_allocators) {
  static AccordHeapKind most_wanted;
  if (wanted > most_wanted)
    raise_to(most_wanted = wanted);
  if (fortran_allocators && kind != ACCORD_HEAP_ORDINARY)
    *(void *(**)(size_t, int64_t *))fortran_allocators = allocate_for_fortran;
}
