// Records a construct's operands as items.
#include "runtime/constructs/operands.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <string.h>

static AccordItem *add_item(AccordItems *list, const AccordOperand *operand, void *holder,
                            void *origin) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 16;
    list->items = accord_host_resize(list->items, list->capacity * sizeof *list->items);
  }
  AccordItem *item = &list->items[list->count++];
  memset(item, 0, offsetof(AccordItem, section));
  item->operand = operand;
  item->action = operand->action;
  item->is_implicit = operand->flags & ACCORD_OPERAND_IMPLICIT;
  item->holder = holder;
  item->origin = item->translated = origin;
  item->object_bytes = -1;
  if (operand->flags & ACCORD_OPERAND_CONSTANT && item->action == ACCORD_COPY &&
      !accord_host_is_writable(origin))
    item->action = ACCORD_COPYIN;
  accord_section_set(&item->section, origin, 0);
  return item;
}

static AccordItem *add_operand(AccordConstruct *construct, const AccordOperand *operand,
                               void *holder, void *origin) {
  assert(construct->is_open && !construct->is_entered);
  return add_item(&construct->operands, operand, holder, origin);
}

// How many subscripts apply before a pointer is followed.
static int direct_rank(int rank, const AccordDimension *dimensions) {
  int direct = 1;
  while (direct < rank && !dimensions[direct - 1].indirect)
    direct++;
  return direct;
}

static void subscript(AccordItem *item, int rank, const AccordDimension *dimensions) {
  int direct = direct_rank(rank, dimensions);
  item->is_table = direct < rank;
  if (!item->origin)
    return;
  char *first = item->origin;
  for (int i = 0; i < direct; i++)
    first += dimensions[i].lower * dimensions[i].stride;
  size_t element_bytes = item->is_table ? sizeof(void *) : (size_t)dimensions[direct - 1].stride;
  accord_section_set(&item->section, first, element_bytes);
  for (int i = direct - 1; i >= 0; i--)
    accord_section_repeat(&item->section, dimensions[i].count, dimensions[i].stride);
}

static void add_rows(AccordConstruct *construct, const AccordOperand *operand, AccordSection table,
                     int rank, const AccordDimension *dimensions);

static void add_row(AccordConstruct *construct, const AccordOperand *operand, char **holder,
                    int rank, const AccordDimension *dimensions) {
  AccordItem *row = add_item(&construct->rows, operand, (void *)holder, *holder);
  row->is_row = true;
  subscript(row, rank, dimensions);
  if (row->is_table)
    add_rows(construct, operand, row->section, rank, dimensions);
}

// Takes the subscripts that the table was made from, and those after them.
static void add_rows(AccordConstruct *construct, const AccordOperand *operand, AccordSection table,
                     int rank, const AccordDimension *dimensions) {
  int direct = direct_rank(rank, dimensions);
  for (size_t plane = 0, count = accord_section_plane_count(&table); plane < count; plane++) {
    AccordRows runs = accord_section_plane(&table, plane);
    for (size_t run = 0; run < runs.count; run++)
      for (size_t offset = 0; offset < runs.bytes; offset += sizeof(void *))
        add_row(construct, operand, (char **)(runs.start + run * runs.pitch + offset),
                rank - direct, dimensions + direct);
  }
}

static bool means_target(const AccordItem *item) {
  return item->is_implicit || !item->holder || item->action == ACCORD_PRESENT ||
         item->action == ACCORD_DEVICEPTR || item->action == ACCORD_USE_DEVICE ||
         item->action == ACCORD_ATTACH || item->action == ACCORD_DETACH;
}

static void take_as_pointer(AccordItem *item) {
  item->is_pointer = true;
  if (means_target(item))
    return;
  accord_section_set(&item->section, item->holder, sizeof(void *));
  item->holder = NULL;
}

static bool has_rows(const AccordConstruct *construct, const AccordItem *item) {
  const AccordDevice *device = construct->current;
  bool needs_data = item->action != ACCORD_DEVICEPTR && item->action != ACCORD_USE_DEVICE &&
                    item->action != ACCORD_FIRSTPRIVATE;
  return item->is_table && needs_data && !construct->is_off &&
         !(device && device->operations->shares_memory);
}

int32_t accord_add_section(AccordConstruct *construct, const AccordOperand *operand, void *holder,
                           void *origin, int64_t bytes, int32_t rank,
                           const AccordDimension *dimensions) {
  AccordItem *item = add_operand(construct, operand, holder, origin);
  item->object_bytes = bytes;
  item->is_whole = !rank;
  if (rank)
    subscript(item, rank, dimensions);
  else if ((operand->flags & ACCORD_OPERAND_POINTER) || bytes < 0)
    take_as_pointer(item);
  else if (origin)
    accord_section_set(&item->section, origin, bytes);
  if (has_rows(construct, item))
    add_rows(construct, operand, item->section, rank, dimensions);
  return construct->operands.count - 1;
}

int32_t accord_add_descriptor(AccordConstruct *construct, const AccordOperand *operand,
                              void *holder, const void *whole, const void *part) {
  const AccordDescriptor *object = whole;
  AccordItem *item = add_operand(construct, operand, holder, object ? object->base : NULL);
  item->is_descriptor = holder != NULL;
  item->is_whole = !part;
  item->is_done = !item->origin;
  if (object && item->origin) {
    bool is_unsized = accord_descriptor_is_unsized(object);
    accord_section_describe(&item->section, object);
    item->object_bytes = is_unsized ? -1 : (int64_t)accord_section_span(&item->section);
    item->is_pointer = is_unsized && !part;
    if (part)
      accord_section_describe(&item->section, part);
  }
  return construct->operands.count - 1;
}

AccordItem *accord_operands_add_piece(AccordConstruct *construct, const AccordItem *whole,
                                      char *start, char *end) {
  AccordItem *piece = add_item(&construct->rows, whole->operand, NULL, start);
  piece->action = whole->action;
  piece->is_row = true;
  accord_section_set(&piece->section, start, end - start);
  return piece;
}

void accord_add_members(AccordConstruct *construct, int32_t operand, const AccordRange *members,
                        int32_t count) {
  construct->operands.items[operand].members = members;
  construct->operands.items[operand].member_count = count;
}

void accord_drop_implicit(AccordConstruct *construct) {
  assert(!construct->is_entered);
  AccordItems *operands = &construct->operands;
  while (operands->count && operands->items[operands->count - 1].is_implicit)
    operands->count--;
}

void accord_infer_extent(AccordConstruct *construct, int32_t operand, int64_t first, int64_t end,
                         int64_t sure_first, int64_t sure_end) {
  AccordItem *item = &construct->operands.items[operand];
  if (!item->is_pointer || !item->is_implicit || !item->origin || end <= first)
    return;
  accord_section_set(&item->section, item->origin + first, end - first);
  item->has_margins = sure_first != first || sure_end != end;
  if (sure_first < sure_end) {
    item->sure_start = item->origin + sure_first;
    item->sure_end = item->origin + sure_end;
  }
}
