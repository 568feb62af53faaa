// Resolves an origin by the clauses that name it, and failing that by the present table.
//
// The origin of a section may lie outside its mapping, even in another, and `deviceptr` and
// `no_create` leave no trace in the table. So the clauses come first, innermost first. They are
// searched only if one of them has such a displaced origin.
#include "runtime/constructs/origins.h"

#include "runtime/data/data.h"

#include <sys/param.h>

static bool overlaps(const AccordMapping *mapping, const AccordSection *section) {
  return mapping->start < section->end && section->start < mapping->end;
}

// Whether a clause's operand with the same origin decides for the item.
static bool decides(const AccordItem *other, const AccordItem *item, bool is_own_clause) {
  if (other->is_held)
    return !accord_item_has_extent(item) || overlaps(other->mapping, &item->section);
  return other->action == ACCORD_DEVICEPTR || (other->action == ACCORD_NO_CREATE && is_own_clause);
}

static const AccordItem *deciding_operand(const AccordConstruct *own, const AccordItem *item) {
  if (!accord_construct_sees_displaced_origin(own))
    return NULL;
  for (const AccordConstruct *around = own; around; around = around->outer) {
    if (!accord_construct_shares_table(own, around))
      continue;
    for (int i = 0; i < around->operands.count; i++) {
      const AccordItem *other = &around->operands.items[i];
      if (other->origin == item->origin && !other->is_implicit &&
          !accord_item_is_pointer_itself(other) && decides(other, item, around == own))
        return other;
    }
  }
  return NULL;
}

static bool is_exempt(const AccordConstruct *own, const AccordItem *item) {
  for (const AccordConstruct *around = own; around; around = around->outer)
    for (int i = 0; around->has_displaced_origin && i < around->operands.count; i++) {
      const AccordItem *other = &around->operands.items[i];
      if (other->action == ACCORD_NO_CREATE && other->origin == item->origin && !other->is_implicit)
        return true;
    }
  return accord_data_is_on_device(own->request.device, item->origin);
}

static AccordMapping *find_in_table(AccordPresent *present, const AccordItem *item) {
  if (!accord_item_has_extent(item) || accord_item_is_pointer_itself(item))
    return accord_present_for_pointer(present, item->origin);
  AccordMapping *mapping = accord_present_overlap(present, item->section.start, item->section.end);
  if (!item->is_pointer || (mapping && mapping->origin == item->origin))
    return mapping;
  // An inferred extent may be too wide, and reach into a neighbour.
  AccordMapping *own = accord_present_find(present, item->origin);
  if (!own || own->origin != item->origin)
    own = accord_present_with_origin(present, item->origin);
  return own ? own : mapping;
}

bool accord_origins_resolve(const AccordConstruct *construct, const AccordItem *item,
                            AccordMapping **mapping) {
  *mapping = NULL;
  if (!item->origin)
    return true;
  const AccordItem *operand = deciding_operand(construct, item);
  if (operand) {
    if (operand->is_held)
      *mapping = operand->mapping;
    return true;
  }
  *mapping = find_in_table(&construct->request.device->present, item);
  return *mapping || is_exempt(construct, item);
}

static bool is_displaced(const AccordItem *item) {
  if (!item->is_held)
    return item->action == ACCORD_DEVICEPTR || item->action == ACCORD_NO_CREATE;
  return item->mapping->origin != item->origin ||
         !accord_mapping_holds(item->mapping, item->origin, item->origin + 1);
}

void accord_origins_note(AccordConstruct *construct, const AccordItem *item) {
  if (!item->is_implicit && !item->is_row && is_displaced(item))
    construct->has_displaced_origin = true;
}

void accord_origins_trim(AccordConstruct *construct) {
  AccordPresent *present = &construct->request.device->present;
  for (int i = 0; i < construct->operands.count; i++) {
    AccordItem *item = &construct->operands.items[i];
    if (!(item->operand->flags & ACCORD_OPERAND_DECLARED_SIZE))
      continue;
    const AccordMapping *mapping = accord_present_find(present, item->origin);
    if (!mapping)
      mapping = accord_present_with_origin(present, item->origin);
    if (!mapping || !overlaps(mapping, &item->section))
      continue;
    char *start = MAX(mapping->start, item->section.start);
    accord_section_set(&item->section, start, MIN(mapping->end, item->section.end) - start);
  }
}
