// Gives each operand of a directive its place on the device, whatever order they were written in.
#include "runtime/constructs/clauses.h"
#include "runtime/constructs/margins.h"
#include "runtime/constructs/pieces.h"
#include "runtime/data/data.h"
#include "runtime/data/pointers.h"
#include "runtime/explanations/absence.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/retired.h"
#include "runtime/registry.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_STAGED_RESULT = 4096 };

// Items are taken stage by stage.
typedef enum Stage {
  ZEROING,  // before the uploads that it must not wipe out
  CREATING, // the clauses that make data present
  USING,    // the clauses that need it to be so, or never touch the table
  YIELDING, // implicit operands whose extent is known, if something has mapped them
  IMPLYING, // and if nothing has
  STAGING,  // absent results
  POINTING, // implicit pointers, which may point into any of the above
} Stage;

typedef struct Entry {
  AccordConstruct *construct;
  AccordPresent *present;
  uint64_t made_before; // mappings with a later serial are this directive's own
} Entry;

static bool creates(AccordAction action) {
  return action <= ACCORD_CREATE;
}

static bool has_extent(const AccordItem *item) {
  return item->section.start != item->section.end;
}

// An explicit clause on a bare pointer, which means the pointer's own bytes.
static bool is_pointer_itself(const AccordItem *item) {
  return item->is_pointer && !item->is_implicit && has_extent(item);
}

static bool is_device_address(const Entry *entry, const void *address) {
  AccordDevice *device = entry->construct->request.device;
  return accord_heap_is_managed(address) || device->operations->is_device_address(device, address);
}

static bool overlaps(const AccordMapping *mapping, const AccordSection *section) {
  return mapping->start < section->end && section->start < mapping->end;
}

AccordMapping *accord_item_find(const AccordConstruct *construct, const AccordItem *item) {
  const AccordSection *section = &item->section;
  AccordPresent *present = &construct->request.device->present;
  AccordMapping *mapping = accord_present_overlap(present, section->start, section->end);
  if (mapping && !accord_mapping_holds(mapping, section->start, section->end))
    accord_fail_partly_present(construct, item, mapping);
  return mapping;
}

static void translate(AccordItem *item, AccordMapping *mapping) {
  item->mapping = mapping;
  item->is_done = true;
  if (!mapping)
    return;
  item->translated = accord_mapping_translate(mapping, item->origin);
  // A library routine's operand has no text, and the routine returns the address.
  mapping->is_lent |= item->action == ACCORD_USE_DEVICE || !item->operand->text;
}

// Synchronous work never has a use for a copy that is still on its way to the device.
static void await_filling(const Entry *entry, AccordMapping *mapping) {
  const AccordRequest *request = &entry->construct->request;
  if (request->queue->number != acc_async_sync)
    mapping->has_been_queued = true;
  else if (mapping->filler && mapping->filler->completed < mapping->filled_at &&
           accord_site_computes(request->cause.site))
    accord_queue_drain(request->device);
}

static void hold(const Entry *entry, AccordItem *item, AccordMapping *mapping) {
  bool is_dynamic = entry->construct->request.cause.site->kind == ACCORD_SITE_ENTER_DATA;
  accord_data_hold(mapping, is_dynamic ? ACCORD_DYNAMIC : ACCORD_STRUCTURED);
  await_filling(entry, mapping);
  item->is_held = true;
  translate(item, mapping);
}

static bool joins_group(const Entry *entry, const AccordItem *item, const AccordItem *other) {
  return !other->is_done && other->is_implicit == item->is_implicit && creates(other->action) &&
         has_extent(other) &&
         !accord_present_overlap(entry->present, other->section.start, other->section.end);
}

// Absent operands that overlap get one mapping, named after the largest.
static AccordMapping *map_group(const Entry *entry, const AccordItem *item) {
  const AccordItems *operands = &entry->construct->operands;
  const AccordItem *largest = item;
  char *start = item->section.start, *end = item->section.end;
  for (int i = 0; i < operands->count && !item->is_row; i++) {
    const AccordItem *other = &operands->items[i];
    const AccordSection *section = &other->section;
    bool widens = section->start < end && start < section->end &&
                  (section->start < start || section->end > end);
    if (!widens || !joins_group(entry, item, other))
      continue;
    start = section->start < start ? section->start : start;
    end = section->end > end ? section->end : end;
    if (accord_section_span(section) > accord_section_span(&largest->section))
      largest = other;
    i = -1;
  }
  AccordRequest request = accord_item_request(entry->construct, largest);
  return accord_data_map(&request, start, end, is_pointer_itself(largest) ? start : largest->origin,
                         NULL);
}

static bool names_member(const char *member, const char *parent) {
  if (!member || !parent)
    return false;
  size_t length = strlen(parent);
  if (strncasecmp(member, parent, length) != 0)
    return !strcmp(parent, "this") || !strcmp(parent, "*this");
  return member[length] && member[length] != '_' && !isalnum((unsigned char)member[length]);
}

// An absent object that the construct uses, of which a clause names only this member.
static AccordItem *implicit_parent(const Entry *entry, const AccordItem *member) {
  const AccordItems *operands = &entry->construct->operands;
  for (int i = 0; i < operands->count && !member->is_implicit && !member->is_row; i++) {
    AccordItem *other = &operands->items[i];
    if (other->is_implicit && other->section.start <= member->section.start &&
        member->section.end <= other->section.end && joins_group(entry, other, other) &&
        names_member(member->operand->name, other->operand->name))
      return other;
  }
  return NULL;
}

static void fill(const Entry *entry, const AccordItem *item, AccordMapping *mapping) {
  AccordRequest request = accord_item_request(entry->construct, item);
  const AccordSection *section = &item->section;
  if (item->action == ACCORD_COPY || item->action == ACCORD_COPYIN || item->is_table)
    accord_data_move(&request, mapping, section, ACCORD_UPLOAD);
  else if (item->operand->flags & ACCORD_OPERAND_ZERO)
    accord_queue_zero(request.queue, accord_mapping_translate(mapping, section->start),
                      accord_section_span(section));
  else
    return;
  mapping->filler = request.queue->number == acc_async_sync ? NULL : request.queue;
  mapping->filled_at = request.queue->submitted;
}

static void create(const Entry *entry, AccordItem *item) {
  AccordMapping *mapping = accord_item_find(entry->construct, item);
  if (!mapping && !item->is_implicit && is_device_address(entry, item->section.start)) {
    translate(item, NULL);
    return;
  }
  AccordItem *parent = mapping ? NULL : implicit_parent(entry, item);
  if (parent) {
    parent->is_implicit = parent->is_pointer = false;
    create(entry, parent);
    mapping = parent->mapping;
  }
  if (!mapping)
    mapping = map_group(entry, item);
  if (mapping->serial > entry->made_before)
    fill(entry, item, mapping);
  hold(entry, item, mapping);
}

// Whether an operand of this or an enclosing construct has the item's origin, and if so its
// mapping.
static bool find_by_operand(const Entry *entry, const AccordItem *item, AccordMapping **mapping) {
  const AccordConstruct *own = entry->construct, *scope = own;
  while (scope && !scope->has_displaced_origin)
    scope = scope->outer;
  for (scope = scope ? own : NULL; scope; scope = scope->outer) {
    if (scope->request.device != own->request.device || scope->epoch != own->epoch)
      continue;
    for (int i = 0; i < scope->operands.count; i++) {
      const AccordItem *other = &scope->operands.items[i];
      if (other->origin != item->origin || other->is_implicit || is_pointer_itself(other))
        continue;
      *mapping = other->is_held ? other->mapping : NULL;
      if (*mapping ? !has_extent(item) || overlaps(*mapping, &item->section)
                   : other->action == ACCORD_DEVICEPTR ||
                         (other->action == ACCORD_NO_CREATE && scope == own))
        return true;
    }
  }
  return false;
}

static bool is_exempt(const Entry *entry, const AccordItem *item) {
  for (const AccordConstruct *scope = entry->construct; scope; scope = scope->outer)
    for (int i = 0; scope->has_displaced_origin && i < scope->operands.count; i++)
      if (scope->operands.items[i].action == ACCORD_NO_CREATE &&
          scope->operands.items[i].origin == item->origin && !scope->operands.items[i].is_implicit)
        return true;
  return is_device_address(entry, item->origin);
}

static AccordMapping *find_in_table(const Entry *entry, const AccordItem *item) {
  const AccordSection *section = &item->section;
  if (!has_extent(item) || is_pointer_itself(item))
    return accord_present_for_pointer(entry->present, item->origin);
  AccordMapping *mapping = accord_present_overlap(entry->present, section->start, section->end);
  if (mapping && (mapping->origin == item->origin || !item->is_pointer))
    return mapping;
  // An inferred extent may be too wide, and reach into a neighbour.
  AccordMapping *own = item->is_pointer ? accord_present_find(entry->present, item->origin) : NULL;
  if (own && own->origin == item->origin)
    return own;
  own = item->is_pointer ? accord_present_with_origin(entry->present, item->origin) : NULL;
  return own ? own : mapping;
}

// Finds what the origin stands for without mapping anything. Null with true means itself.
static bool resolve(const Entry *entry, const AccordItem *item, AccordMapping **mapping) {
  *mapping = NULL;
  if (!item->origin || find_by_operand(entry, item, mapping))
    return true;
  *mapping = find_in_table(entry, item);
  return *mapping || is_exempt(entry, item);
}

// An object that the kernel only reads by name may still be written through a pointer to it.
static void copy_back_aliases(const Entry *entry, const AccordMapping *mapping) {
  const AccordItems *operands = &entry->construct->operands;
  for (AccordItem *other = operands->items; other < operands->items + operands->count; other++)
    if (other->is_implicit && other->mapping == mapping && other->action == ACCORD_COPYIN &&
        accord_host_is_writable(other->section.start))
      other->action = ACCORD_COPY;
}

// A kernel reaches all of an object from one address, so its pieces must lie as on the host.
static AccordMapping *assemble(const Entry *entry, const AccordItem *item, AccordPieces *pieces) {
  AccordConstruct *construct = entry->construct;
  for (size_t i = 0; i < pieces->count; i++) {
    AccordPiece *piece = &pieces->all[i];
    AccordItem *row = accord_construct_add_piece(construct, item, piece->start, piece->end);
    if (piece->mapping) {
      row->action = ACCORD_NO_CREATE;
      hold(entry, row, piece->mapping);
      continue;
    }
    if (item->action == ACCORD_PRESENT)
      accord_fail_partly_present(construct, item, pieces->sample);
    create(entry, row);
    piece->mapping = row->mapping;
  }
  AccordRequest request = accord_item_request(construct, item);
  AccordMapping *first = accord_pieces_join(&request, pieces);
  for (int i = 0; i < construct->operands.count; i++)
    if (construct->operands.items[i].mapping)
      translate(&construct->operands.items[i], construct->operands.items[i].mapping);
  return first;
}

static void yield(const Entry *entry, AccordItem *item) {
  AccordMapping *mapping;
  AccordPieces pieces;
  if (item->has_margins && has_extent(item))
    accord_margins_avoid_neighbours(entry->present, item);
  bool is_found = resolve(entry, item, &mapping);
  if (!is_found && item->has_margins && has_extent(item))
    accord_margins_keep_readable(item);
  if ((mapping || !is_found) && accord_pieces_find(entry->construct, item, mapping, &pieces))
    mapping = assemble(entry, item, &pieces);
  else if (!is_found)
    return;
  if (mapping && mapping->serial > entry->made_before && item->action == ACCORD_COPY &&
      accord_cause_is_implicit(&mapping->cause))
    copy_back_aliases(entry, mapping);
  // It copies back only where it shares another thread's implicit copy, and is the last to leave.
  if (!mapping || !accord_cause_is_implicit(&mapping->cause) || !has_extent(item) ||
      !accord_mapping_holds(mapping, item->section.start, item->section.end))
    item->action = ACCORD_NO_CREATE;
  if (mapping)
    hold(entry, item, mapping);
  item->is_done = true;
}

static void imply(const Entry *entry, AccordItem *item) {
  if (item->action == ACCORD_PRESENT)
    accord_fail_not_present(entry->construct, item);
  if (creates(item->action))
    create(entry, item);
}

static void stage_result(const Entry *entry, AccordItem *item) {
  const AccordSection *section = &item->section;
  AccordRequest request = accord_item_request(entry->construct, item);
  if (request.queue->number != acc_async_sync || accord_registry_is_checked() || section->rank ||
      section->run_bytes > LARGEST_STAGED_RESULT || !creates(item->action) ||
      accord_item_find(entry->construct, item)) {
    imply(entry, item);
    return;
  }
  item->stage =
      accord_memory_take(&request, &request.device->visible_pool, section->run_bytes, NULL);
  memcpy(item->stage->address, section->start, section->run_bytes);
  item->translated = item->stage->address + (item->origin - section->start);
  item->is_done = true;
}

static void privatise(AccordConstruct *construct, AccordItem *item) {
  const AccordSection *section = &item->section;
  size_t bytes = accord_section_span(section), skew = (uintptr_t)section->start % 16;
  if (!bytes || item->is_pointer)
    return;
  char *copy = (char *)accord_temporary(construct, (int64_t)(skew + bytes)) + skew;
  AccordRequest request = accord_item_request(construct, item);
  if (request.queue)
    accord_queue_write(&request, copy, section->start, bytes);
  else
    memcpy(copy, section->start, bytes);
  item->translated = copy + (item->origin - section->start);
}

// Translates the item if anything can, and says whether something did.
static bool look_up(const Entry *entry, AccordItem *item) {
  AccordMapping *mapping;
  bool is_found = resolve(entry, item, &mapping);
  translate(item, mapping);
  return is_found;
}

static void require(const Entry *entry, AccordItem *item) {
  AccordMapping *mapping = has_extent(item) ? accord_item_find(entry->construct, item) : NULL;
  if (mapping) {
    hold(entry, item, mapping);
  } else if (has_extent(item)) {
    if (!is_device_address(entry, item->section.start))
      accord_fail_not_present(entry->construct, item);
  } else if (!look_up(entry, item) && item->is_pointer &&
             !accord_present_find(entry->present, item->holder)) {
    accord_fail_not_present(entry->construct, item);
  }
}

static void use_if_present(const Entry *entry, AccordItem *item) {
  AccordMapping *mapping = has_extent(item) ? accord_item_find(entry->construct, item) : NULL;
  if (mapping)
    hold(entry, item, mapping);
}

static void use(const Entry *entry, AccordItem *item) {
  AccordConstruct *construct = entry->construct;
  bool is_empty = !has_extent(item) && !item->is_pointer;
  if (item->action == ACCORD_PRESENT) {
    require(entry, item);
  } else if (item->action == ACCORD_USE_DEVICE) {
    if (!look_up(entry, item) && !is_empty && !construct->is_if_present)
      accord_fail_not_present(construct, item);
  } else if (item->action == ACCORD_FIRSTPRIVATE) {
    privatise(construct, item);
  } else if (item->action == ACCORD_NO_CREATE && has_extent(item)) {
    use_if_present(entry, item);
  } else if (item->action != ACCORD_DEVICEPTR && item->action != ACCORD_LINK) {
    look_up(entry, item);
  }
  item->is_done = true;
}

static Stage first_stage(const AccordItem *item) {
  if (item->is_implicit && item->action != ACCORD_FIRSTPRIVATE && item->action != ACCORD_DEVICEPTR)
    return has_extent(item) ? YIELDING : POINTING;
  if (!creates(item->action) || !has_extent(item))
    return USING;
  return item->operand->flags & ACCORD_OPERAND_ZERO ? ZEROING : CREATING;
}

static Stage last_stage(const AccordItem *item) {
  return item->operand->flags & ACCORD_OPERAND_RESULT ? STAGING : IMPLYING;
}

static void note_displacement(AccordConstruct *construct, const AccordItem *item) {
  if (!item->is_implicit && !item->is_row)
    construct->has_displaced_origin |=
        item->is_held && item->mapping
            ? !accord_mapping_holds(item->mapping, item->origin, item->origin + 1) ||
                  item->mapping->origin != item->origin
            : item->action == ACCORD_DEVICEPTR || item->action == ACCORD_NO_CREATE;
}

// Runs one stage, and returns the set of stages that still have work.
static unsigned run_stage(const Entry *entry, Stage stage) {
  static void (*const steps[])(const Entry *, AccordItem *) = {
      [ZEROING] = create, [CREATING] = create,      [USING] = use,     [YIELDING] = yield,
      [IMPLYING] = imply, [STAGING] = stage_result, [POINTING] = yield};
  unsigned later = 0;
  for (int i = 0, count = accord_construct_item_count(entry->construct); i < count; i++) {
    AccordItem *item = accord_construct_item(entry->construct, i);
    if (item->is_done)
      continue;
    Stage due = first_stage(item);
    if (due == YIELDING && stage > YIELDING)
      due = last_stage(item);
    if (due == stage) {
      steps[stage](entry, item);
      note_displacement(entry->construct, item);
    }
    if (!item->is_done)
      later |= 1U << (due == stage && due == YIELDING ? last_stage(item) : due);
  }
  return later & ~((2U << stage) - 1);
}

static void attach(const Entry *entry, AccordItem *item) {
  bool is_null = !item->origin && !item->is_descriptor && !item->is_implicit;
  bool has_target = item->mapping || is_null || accord_heap_is_managed(item->origin);
  if (!item->holder || !has_target || item->action == ACCORD_USE_DEVICE ||
      item->action == ACCORD_DEVICEPTR || !accord_present_find(entry->present, item->holder))
    return;
  size_t bytes =
      item->is_descriptor ? accord_descriptor_bytes((void *)item->holder) : sizeof(void *);
  AccordRequest request = accord_item_request(entry->construct, item);
  item->is_attached = accord_data_attach(&request, item->holder, bytes, item->mapping);
}

void accord_clauses_enter(AccordConstruct *construct) {
  AccordPresent *present = &construct->request.device->present;
  Entry entry = {construct, present, present->made_count};
  if (present->has_device_pointers)
    accord_pointers_fetch(construct);
  for (unsigned stages = 1U << ZEROING; stages;)
    stages = run_stage(&entry, __builtin_ctz(stages));
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    AccordItem *item = accord_construct_item(construct, i);
    if (is_pointer_itself(item)) {
      const AccordMapping *target = accord_present_for_pointer(present, item->origin);
      item->translated = target ? accord_mapping_translate(target, item->origin) : item->origin;
    }
    attach(&entry, item);
  }
  for (int i = 0; i < construct->operands.count; i++) {
    AccordItem *item = &construct->operands.items[i];
    if (item->has_margins && item->is_held && item->action == ACCORD_COPY &&
        item->mapping->serial > entry.made_before)
      accord_margins_watch(construct, item);
  }
}

void accord_clauses_enter_locally(AccordConstruct *construct) {
  for (int i = 0; i < construct->operands.count; i++)
    if (construct->operands.items[i].action == ACCORD_FIRSTPRIVATE)
      privatise(construct, &construct->operands.items[i]);
}
