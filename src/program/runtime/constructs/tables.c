// Finds how large the targets of a kernel's atomic updates are, and fits its tables to them.
//
// All of this is a hint: a kernel is right with any stretch, or none.
#include "abi/machine.h"
#include "abi/tally.h"
#include "runtime/constructs/host_code.h"
#include "runtime/data/data.h"
#include "runtime/memory/heap.h"

#include <assert.h>
#include <sys/param.h>

enum {
  // Each gang fills and delivers its tables, so more gangs than this must make do with less room.
  MOST_GANGS_WITH_ALL_ROOM = 4096,
  // An update costs a tenth as much in a table, so one for a part of its target still pays.
  MOST_ROOMS_IN_TARGET = 4,
};

typedef struct Stretch {
  char *start, *end; // null if it is not known
} Stretch;

// Managed memory is not attached, and has one address on both sides.
static void *target_of(AccordPresent *present, const char *holder) {
  const AccordMapping *mapping = accord_present_at_address(present, holder);
  if (!mapping)
    return NULL;
  const AccordAttachment *attachment =
      accord_data_attachment(mapping, accord_mapping_host(mapping, holder));
  return attachment ? attachment->image[0] : NULL;
}

void *accord_attached_target(AccordConstruct *construct, const void *holder) {
  if (!accord_host_code_has_device(construct))
    return NULL;
  AccordDevice *device = construct->request.device;
  accord_device_lock(device);
  void *target = target_of(&device->present, holder);
  accord_device_unlock(device);
  return target;
}

static Stretch stretch_of(const AccordMapping *mapping) {
  return (Stretch){mapping->address, accord_mapping_translate(mapping, mapping->end)};
}

// An operand's pointer may lie outside its section.
static Stretch object_at(const AccordConstruct *construct, const char *pointer) {
  for (int i = 0; i < construct->operands.count; i++)
    if (construct->operands.items[i].translated == pointer && construct->operands.items[i].mapping)
      return stretch_of(construct->operands.items[i].mapping);
  AccordDevice *device = construct->request.device;
  const AccordMapping *mapping = accord_present_at_address(&device->present, pointer);
  if (mapping)
    return stretch_of(mapping);
  const AccordBlock *block =
      ACCORD_OWNER(accord_tree_floor(device->user_blocks, (uintptr_t)pointer), AccordBlock, node);
  if (block && pointer < block->address + block->bytes)
    return (Stretch){block->address, block->address + block->bytes};
  size_t bytes;
  char *start = accord_heap_block_at(pointer, &bytes);
  return (Stretch){start, start ? start + bytes : NULL};
}

// All of a small object, since a subscript may be negative. Of a large one, the rest from the
// pointer. With nothing known, as much as the table can be sure to get.
static Stretch choose_stretch(const AccordConstruct *construct, const AccordTable *table,
                              int64_t room, int64_t fair_share) {
  if (table->bytes >= 0)
    return (Stretch){table->start, table->start + table->bytes};
  Stretch object = object_at(construct, table->start);
  if (!object.start)
    return (Stretch){table->start, table->start + fair_share};
  if (object.end - object.start > room)
    object.start = MAX(object.start, table->start);
  return object;
}

static void find_target(const AccordConstruct *construct, AccordTable *table, int64_t room,
                        int64_t fair_share) {
  bool is_found = (uintptr_t)table->start >= ACCORD_NULL_BYTES;
  Stretch stretch = is_found ? choose_stretch(construct, table, room, fair_share) : (Stretch){0};
  table->start = stretch.start - (uintptr_t)stretch.start % ACCORD_TABLE_ALIGNMENT;
  table->bytes = roundup(stretch.end - table->start, ACCORD_TABLE_ALIGNMENT);
  if (table->bytes <= 0 || table->bytes > MOST_ROOMS_IN_TARGET * room)
    table->bytes = 0;
}

// The smallest target is the most contended, so it is served first. Gives the bytes of all.
static int64_t share_room(AccordTable *tables, int count, int64_t room) {
  bool is_served[ACCORD_MOST_TALLIES] = {0};
  int64_t total = 0;
  for (int served = 0; served < count; served++) {
    int next = -1;
    for (int i = 0; i < count; i++)
      if (!is_served[i] && (next < 0 || tables[i].bytes < tables[next].bytes))
        next = i;
    is_served[next] = true;
    tables[next].bytes = MIN(tables[next].bytes, room - total);
    total += tables[next].bytes;
  }
  return total;
}

static void lay_out(AccordTable *tables, int count, int64_t room, int64_t total) {
  int shift = ACCORD_MOST_TABLE_SHIFT, offset = 0;
  while (total << shift > room)
    shift--;
  for (AccordTable *table = tables; table < tables + count; table++) {
    table->offset = offset;
    table->shift = shift;
    offset += (int)table->bytes << shift;
  }
}

static int64_t room_for_gangs(const AccordConstruct *construct, int64_t room) {
  int64_t gangs = construct->shape.gangs[0];
  if (construct->request.cause.site->kind != ACCORD_SITE_PARALLEL ||
      gangs <= MOST_GANGS_WITH_ALL_ROOM)
    return room;
  int64_t share = (int64_t)ACCORD_TABLE_ROOM * MOST_GANGS_WITH_ALL_ROOM / gangs;
  return MIN(room, share - share % ACCORD_TABLE_ALIGNMENT);
}

int32_t accord_fit_tables(AccordConstruct *construct, AccordTable *tables, int32_t count,
                          int32_t room, int32_t hides_gangs) {
  if (!accord_host_code_has_device(construct) || !construct->is_entered)
    return false;
  assert(count > 0 && count <= ACCORD_MOST_TALLIES);
  int64_t usable = hides_gangs ? room : room_for_gangs(construct, room);
  accord_device_lock(construct->request.device);
  for (int i = 0; i < count; i++)
    find_target(construct, &tables[i], usable, usable / count);
  accord_device_unlock(construct->request.device);
  int64_t total = share_room(tables, count, usable);
  lay_out(tables, count, usable, total);
  return total > 0;
}
