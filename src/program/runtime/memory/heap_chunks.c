// Gets the large pieces of the managed or pinned heap, and knows which addresses lie in them.
#include "runtime/memory/heap.h"

#include "runtime/choice.h"
#include "runtime/explanations/fail.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

enum { REMEMBERED_CHUNKS = 4 };

// The memory of one device, which chunks count against.
typedef struct Card {
  size_t held_bytes;
  size_t first_free_bytes; // the driver counts managed pages only while they are on the card
} Card;

typedef struct Chunk {
  AccordNode node;
  size_t bytes;
  int card; // the number of its device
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
  bool has_source = type->heap && (wanted == ACCORD_HEAP_MANAGED || type->heap->can_pin);
  return kind = has_source && accord_device_count(type) ? wanted : ACCORD_HEAP_ORDINARY;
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

// sim asks for each access that a kernel makes, so each thread remembers a few chunks. Only a
// removal can make that wrong, and the thread forgets them all when it sees one counted.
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

static void add_chunk(int card, uintptr_t start, size_t bytes) {
  Chunk *chunk = accord_host_allocate(sizeof *chunk);
  *chunk = (Chunk){.bytes = bytes, .card = card};
  cards[card].held_bytes += bytes;
  pthread_mutex_lock(&lock);
  accord_tree_insert(&chunks, &chunk->node, start);
  lowest = MIN(start, lowest);
  highest = MAX(start + bytes, highest);
  pthread_mutex_unlock(&lock);
}

// Returns the number of its device.
static int remove_chunk(const void *start) {
  pthread_mutex_lock(&lock);
  Chunk *chunk = ACCORD_OWNER(accord_tree_find(chunks, (uintptr_t)start), Chunk, node);
  accord_tree_remove(&chunks, &chunk->node);
  removals++;
  pthread_mutex_unlock(&lock);
  int card = chunk->card;
  assert(cards[card].held_bytes >= chunk->bytes);
  cards[card].held_bytes -= chunk->bytes;
  free(chunk);
  return card;
}

static bool has_room(const AccordDevice *device, size_t bytes) {
  Card *card = &cards[device->number];
  size_t free_bytes = type->heap->room(device);
  if (!card->held_bytes)
    card->first_free_bytes = free_bytes;
  size_t left = card->first_free_bytes - MIN(card->held_bytes, card->first_free_bytes);
  last_room = MIN(left, free_bytes);
  return bytes <= last_room || accord_settings()->oversubscribes;
}

void *accord_heap_obtain(AccordDevice *device, size_t bytes) {
  assert(kind != ACCORD_HEAP_ORDINARY);
  device = accord_device_get(type, ACCORD_LAST_CHOICE, NULL);
  if (kind == ACCORD_HEAP_MANAGED && !has_room(device, bytes))
    return NULL;
  void *address = type->heap->obtain(device->number, kind, bytes);
  if (address)
    add_chunk(device->number, (uintptr_t)address, bytes);
  return address;
}

void accord_heap_surrender(AccordDevice *device, void *address, size_t bytes) {
  (void)device;
  type->heap->surrender(remove_chunk(address), kind, address, bytes);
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
