// Gets the large pieces of the managed or pinned heap, and knows which addresses lie in them.
#include "runtime/memory/heap.h"

#include "runtime/devices/nvidia.h"
#include "runtime/explanations/fail.h"
#include "runtime/settings.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { REMEMBERED_CHUNKS = 4 };

// The memory that chunks count against: a GPU's, or sim's. The heap keeps its own hold on the
// context, so that the program's data outlasts acc_shutdown.
typedef struct Card {
  void *context;
  size_t held_bytes;
  size_t first_free_bytes; // the driver counts managed pages only while they are on the card
} Card;

typedef struct Chunk {
  AccordNode node;
  size_t bytes;
  Card *card;
} Chunk;

static AccordHeapKind kind;
static const AccordOperations *type;
static Card cards[ACCORD_MAX_DEVICES_OF_TYPE];
static size_t last_room; // what the latest request could have had

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static AccordNode *chunks;
static _Atomic uintptr_t lowest = UINTPTR_MAX, highest;
static _Atomic uint64_t removals;

// Counting the GPUs starts the driver now, so that it shuts down after the program's destructors.
AccordHeapKind accord_heap_choose(AccordHeapKind wanted) {
  type = accord_device_type(acc_device_default);
  bool needs_it = type == &accord_sim ? wanted == ACCORD_HEAP_MANAGED
                                      : type == &accord_nvidia && accord_device_count(type);
  return kind = needs_it ? wanted : ACCORD_HEAP_ORDINARY;
}

void accord_heap_reset_lock(void) {
  pthread_mutex_init(&lock, NULL);
}

// An empty extent if no chunk holds the address.
static AccordExtent extent_of(const void *address) {
  AccordExtent extent = {0};
  if ((uintptr_t)address < lowest || (uintptr_t)address >= highest)
    return extent;
  pthread_mutex_lock(&lock);
  const Chunk *chunk = ACCORD_OWNER(accord_tree_floor(chunks, (uintptr_t)address), Chunk, node);
  if (chunk && (uintptr_t)address - chunk->node.key < chunk->bytes)
    extent = (AccordExtent){chunk->node.key, chunk->node.key + chunk->bytes};
  pthread_mutex_unlock(&lock);
  return extent;
}

bool accord_heap_owns(const void *address) {
  return extent_of(address).end;
}

// sim asks for each access that a kernel makes.
bool accord_heap_is_managed(const void *address) {
  static _Thread_local struct {
    uint64_t removals;
    unsigned count;
    AccordExtent extents[REMEMBERED_CHUNKS];
  } recent;
  if (kind != ACCORD_HEAP_MANAGED)
    return false;
  if (recent.removals != removals)
    recent = (__typeof__(recent)){.removals = removals};
  for (int i = 0; i < REMEMBERED_CHUNKS; i++)
    if (accord_extent_holds(recent.extents[i], address))
      return true;
  AccordExtent extent = extent_of(address);
  if (extent.end)
    recent.extents[recent.count++ % REMEMBERED_CHUNKS] = extent;
  return extent.end;
}

static void add_chunk(Card *card, uintptr_t start, size_t bytes) {
  Chunk *chunk = accord_host_allocate(sizeof *chunk);
  *chunk = (Chunk){.bytes = bytes, .card = card};
  card->held_bytes += bytes;
  pthread_mutex_lock(&lock);
  accord_tree_insert(&chunks, &chunk->node, start);
  lowest = start < lowest ? start : lowest;
  highest = start + bytes > highest ? start + bytes : highest;
  pthread_mutex_unlock(&lock);
}

static Card *remove_chunk(const void *start) {
  pthread_mutex_lock(&lock);
  Chunk *chunk = ACCORD_OWNER(accord_tree_find(chunks, (uintptr_t)start), Chunk, node);
  accord_tree_remove(&chunks, &chunk->node);
  removals++;
  pthread_mutex_unlock(&lock);
  Card *card = chunk->card;
  card->held_bytes -= chunk->bytes;
  free(chunk);
  return card;
}

static bool has_room(Card *card, size_t free_bytes, size_t bytes) {
  if (!card->held_bytes)
    card->first_free_bytes = free_bytes;
  size_t left = card->first_free_bytes - card->held_bytes;
  last_room = card->held_bytes > card->first_free_bytes ? 0 : left < free_bytes ? left : free_bytes;
  return bytes <= last_room || accord_settings()->oversubscribes;
}

static void *obtain_for_sim(Card *card, const AccordDevice *device, size_t bytes) {
  if (!has_room(card, device->properties.memory, bytes))
    return NULL;
  void *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return address == MAP_FAILED ? NULL : address;
}

// Returns the context that was current.
static void *enter_context(void *context) {
  void *outer = NULL;
  ACCORD_CUDA(NULL, cuCtxGetCurrent, &outer);
  ACCORD_CUDA(NULL, cuCtxSetCurrent, context);
  return outer;
}

static void *obtain_from_driver(Card *card, size_t bytes) {
  void *address = NULL;
  size_t free_bytes = 0, total;
  int result = ACCORD_CUDA_ERROR_OUT_OF_MEMORY;
  ACCORD_CUDA(NULL, cuMemGetInfo, &free_bytes, &total);
  if (kind == ACCORD_HEAP_PINNED)
    result = accord_driver.cuMemHostAlloc(&address, bytes, ACCORD_CU_MEMHOSTALLOC_PORTABLE);
  else if (has_room(card, free_bytes, bytes))
    result = accord_driver.cuMemAllocManaged(&address, bytes, ACCORD_CU_MEM_ATTACH_GLOBAL);
  if (result != ACCORD_CUDA_ERROR_OUT_OF_MEMORY)
    accord_driver_check(NULL, result,
                        kind == ACCORD_HEAP_PINNED ? "cuMemHostAlloc" : "cuMemAllocManaged");
  return result == ACCORD_CUDA_SUCCESS ? address : NULL;
}

static void *obtain_for_gpu(Card *card, const AccordDevice *device, size_t bytes) {
  int handle = 0;
  if (!card->context) {
    ACCORD_CUDA(NULL, cuDeviceGet, &handle, device->number);
    ACCORD_CUDA(NULL, cuDevicePrimaryCtxRetain, &card->context, handle);
  }
  void *outer = enter_context(card->context), *address = obtain_from_driver(card, bytes);
  enter_context(outer);
  return address;
}

void *accord_heap_obtain(AccordDevice *device, size_t bytes) {
  device = accord_device_get(type, ACCORD_LAST_CHOICE, NULL);
  Card *card = &cards[device->number];
  void *address = (type == &accord_sim ? obtain_for_sim : obtain_for_gpu)(card, device, bytes);
  if (address)
    add_chunk(card, (uintptr_t)address, bytes);
  return address;
}

void accord_heap_surrender(AccordDevice *device, void *address, size_t bytes) {
  (void)device;
  const Card *card = remove_chunk(address);
  if (type == &accord_sim) {
    munmap(address, bytes);
    return;
  }
  void *outer = enter_context(card->context);
  if (kind == ACCORD_HEAP_PINNED)
    ACCORD_CUDA(NULL, cuMemFreeHost, address);
  else
    ACCORD_CUDA(NULL, cuMemFree, address);
  enter_context(outer);
}

void accord_heap_refuse(size_t bytes, size_t used_bytes, const void *caller) {
  const AccordCause cause = {.caller = caller};
  if (accord_settings()->oversubscribes)
    accord_fail(&cause, acc_error_out_of_memory, "the system has no managed memory for %s",
                accord_text_size(bytes).text);
  accord_fail(&cause, acc_error_out_of_memory,
              "the managed heap cannot supply %s: it has %s in use, and the %s device has room for "
              "%s more\n  help: ACCORD_OVERSUBSCRIBE=1 allows more than the device has, at the "
              "cost of paging",
              accord_text_size(bytes).text, accord_text_size(used_bytes).text, type->name,
              accord_text_size(last_room).text);
}
