// Says whether a pointer may lead to a scalar, which then must not travel in a register. A wrong
// yes only costs time, so a no needs a reason.
#include "runtime/constructs/host_code.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <assert.h>

typedef struct Bytes {
  const char *start, *end;
} Bytes;

static bool meets(Bytes scalar, const char *start, const char *end) {
  return start < scalar.end && scalar.start < end;
}

// The mapping of the scalar is the one that the pointer is translated by; with no pointer, any.
static bool shares_mapping(AccordDevice *device, Bytes scalar, const char *pointer) {
  accord_device_lock(device);
  const AccordMapping *mapping = accord_present_find(&device->present, scalar.start);
  bool is_shared =
      mapping && (!pointer || mapping == accord_present_for_pointer(&device->present, pointer));
  accord_device_unlock(device);
  return is_shared;
}

// A construct uses no more of what a pointer leads to than the section that a clause gives it.
static const AccordItem *section_for(const AccordConstruct *construct, const AccordItem *item,
                                     Bytes scalar) {
  const AccordItem *found = NULL;
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *other = &construct->operands.items[i];
    if (other->origin == item->origin && !other->is_pointer && accord_item_has_extent(other) &&
        (!found || meets(scalar, other->section.start, other->section.end)))
      found = other;
  }
  return found;
}

static bool is_in_operand(const AccordConstruct *construct, Bytes scalar) {
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    const AccordSection *section = &accord_construct_item(construct, i)->section;
    if (meets(scalar, section->start, section->end))
      return true;
  }
  return false;
}

// The item that says how much of the pointer's target is used: itself, or the innermost clause.
static const AccordItem *sized_item(const AccordConstruct *construct, const AccordItem *item,
                                    Bytes scalar) {
  if (accord_item_has_extent(item))
    return item;
  const AccordItem *sized = section_for(construct, item, scalar);
  for (const AccordConstruct *around = accord_construct_innermost(); around && !sized;
       around = around->outer)
    sized = section_for(around, item, scalar);
  return sized;
}

// Where the device has memory of its own, a pointer reaches the scalar only through a device copy
// that both share. With no pointer, any is meant.
static bool may_share_copy(AccordConstruct *construct, Bytes scalar, const char *pointer) {
  accord_construct_prepare(construct);
  if (!accord_host_code_has_device(construct) || accord_heap_is_managed(scalar.start))
    return true;
  return is_in_operand(construct, scalar) ||
         shares_mapping(construct->request.device, scalar, pointer);
}

int32_t accord_is_reached(AccordConstruct *construct, int32_t operand, const void *address,
                          int64_t bytes, int32_t is_named) {
  assert(!construct->is_entered && operand < construct->operands.count);
  Bytes scalar = {address, (const char *)address + bytes};
  if (!address)
    return false;
  if (operand < 0)
    return may_share_copy(construct, scalar, NULL);
  const AccordItem *item = &construct->operands.items[operand];
  if (!item->origin)
    return false;
  const AccordItem *sized = sized_item(construct, item, scalar);
  if (sized)
    return meets(scalar, sized->section.start, sized->section.end);
  // Only a pointer into a named scalar, or just past it, may be used to reach it.
  if (meets(scalar, item->origin - 1, item->origin + 1))
    return true;
  return !is_named && may_share_copy(construct, scalar, item->origin);
}
