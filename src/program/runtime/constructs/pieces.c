// Finds the mappings that together hold what a construct uses of one variable.
#include "runtime/constructs/pieces.h"

#include "runtime/data/joint.h"
#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdlib.h>

static void add(AccordPieces *pieces, AccordPiece piece) {
  for (size_t i = 0; piece.mapping && i < pieces->count; i++)
    if (pieces->all[i].mapping == piece.mapping)
      return;
  pieces->all = accord_host_resize(pieces->all, (pieces->count + 1) * sizeof piece);
  pieces->all[pieces->count++] = piece;
}

static void add_mapping(AccordPieces *pieces, AccordMapping *mapping) {
  add(pieces, (AccordPiece){mapping->start, mapping->end, mapping});
}

// A pointer's extent may reach into a neighbour, so there only the same origin counts.
static bool belongs(const AccordItem *item, const char *origin, const char *start, const char *end,
                    AccordPiece range) {
  if (item->is_pointer && !item->members)
    return origin == item->origin;
  return start < range.end && range.start < end;
}

// The innermost clauses on an array say which of its sections are meant.
static bool add_named(const AccordConstruct *own, const AccordItem *item, AccordPiece range,
                      AccordPieces *pieces) {
  bool is_named = false;
  for (const AccordConstruct *around = own; around && !is_named; around = around->outer) {
    if (!accord_construct_shares_table(own, around))
      continue;
    for (int i = 0; i < around->operands.count; i++) {
      const AccordItem *other = &around->operands.items[i];
      if (other->is_implicit || other->is_pointer || !other->is_held ||
          !belongs(item, other->origin, other->section.start, other->section.end, range))
        continue;
      add_mapping(pieces, other->mapping);
      is_named = true;
    }
  }
  return is_named;
}

static bool add_range(const AccordConstruct *construct, const AccordItem *item, AccordPiece range,
                      AccordPieces *pieces) {
  AccordPresent *present = &construct->request.device->present;
  if (add_named(construct, item, range, pieces))
    return true;
  AccordMapping *first = accord_present_overlap(present, range.start, range.end);
  for (AccordMapping *mapping = first; mapping && mapping->start < range.end;
       mapping = accord_present_next(present, mapping))
    if (belongs(item, mapping->origin, mapping->start, mapping->end, range))
      add_mapping(pieces, mapping);
  return first != NULL;
}

// Absent members with nothing mapped between them make one piece.
static void add_members(const AccordConstruct *construct, const AccordItem *item,
                        AccordPieces *pieces) {
  AccordPresent *present = &construct->request.device->present;
  for (int i = 0; i < item->member_count; i++) {
    AccordPiece range = {item->origin + item->members[i].first, item->origin + item->members[i].end,
                         NULL};
    if (add_range(construct, item, range, pieces))
      continue;
    AccordPiece *last = pieces->count ? &pieces->all[pieces->count - 1] : NULL;
    if (last && !last->mapping && !accord_present_overlap(present, last->start, range.end))
      last->end = range.end;
    else
      add(pieces, range);
  }
}

// With no extent to go by, only a clause with a displaced origin can name another piece.
static bool suffices(const AccordConstruct *construct, const AccordMapping *found,
                     AccordPiece used) {
  if (used.start == used.end)
    return !accord_construct_sees_displaced_origin(construct);
  return accord_mapping_holds(found, used.start, used.end);
}

bool accord_pieces_find(const AccordConstruct *construct, const AccordItem *item,
                        AccordMapping *found, AccordPieces *pieces) {
  AccordPiece used = {item->section.start, item->section.end, NULL};
  if (item->members)
    used = (AccordPiece){item->origin + item->members[0].first,
                         item->origin + item->members[item->member_count - 1].end, NULL};
  if (found && suffices(construct, found, used))
    return false;
  *pieces = (AccordPieces){.sample = found};
  if (item->members && item->is_pointer)
    pieces->sample =
        accord_present_overlap(&construct->request.device->present, item->origin, used.end);
  if (!pieces->sample)
    return false;
  if (item->members)
    add_members(construct, item, pieces);
  else
    add_range(construct, item, used, pieces);
  if (pieces->count > 1 || (item->members && (!found || pieces->all[0].mapping != found)))
    return true;
  free(pieces->all);
  return false;
}

static int compare_mappings(const void *first, const void *second) {
  const AccordMapping *a = *(AccordMapping *const *)first, *b = *(AccordMapping *const *)second;
  return (a->start > b->start) - (a->start < b->start);
}

AccordMapping *accord_pieces_join(const AccordRequest *request, AccordPieces *pieces) {
  AccordMapping **mappings = (AccordMapping **)accord_host_allocate(pieces->count * sizeof(void *));
  for (size_t i = 0; i < pieces->count; i++) {
    assert(pieces->all[i].mapping);
    mappings[i] = pieces->all[i].mapping;
  }
  qsort((void *)mappings, pieces->count, sizeof(void *), compare_mappings);
  accord_joint_gather(request, mappings, pieces->count);
  AccordMapping *first = mappings[0];
  free((void *)mappings);
  free(pieces->all);
  return first;
}
