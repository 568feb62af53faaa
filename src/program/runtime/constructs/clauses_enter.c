// Gives each operand of a directive its place on the device, whatever order they were written in.
//
// The order of the work is what makes that so. Items go through the stages below, in each of which
// they need only what earlier stages have mapped. Every item fills its part of a mapping that this
// directive has made, whichever item made it. Attaching comes after all stages, since a pointer's
// holder and its target may come from any two items, and since joining pieces moves copies. The
// snapshots of margins come last, so that no write of the runtime's passes for one of the kernel's.
#include "runtime/constructs/clauses.h"

#include "runtime/constructs/margins.h"
#include "runtime/constructs/operands.h"
#include "runtime/constructs/origins.h"
#include "runtime/constructs/pieces.h"
#include "runtime/constructs/pointers.h"
#include "runtime/data/data.h"
#include "runtime/explanations/absence.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/retired.h"
#include "runtime/registry.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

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
  assert(!item->is_held);
  bool is_dynamic = entry->construct->request.cause.site->kind == ACCORD_SITE_ENTER_DATA;
  accord_data_hold(mapping, is_dynamic ? ACCORD_DYNAMIC : ACCORD_STRUCTURED);
  await_filling(entry, mapping);
  item->is_held = true;
  translate(item, mapping);
}

static bool joins_group(const Entry *entry, const AccordItem *item, const AccordItem *other) {
  return !other->is_done && other->is_implicit == item->is_implicit && accord_item_creates(other) &&
         accord_item_has_extent(other) &&
         !accord_present_overlap(entry->present, other->section.start, other->section.end);
}

// Absent operands that overlap get one mapping, named after the largest. The search starts again
// whenever the range grows, which each operand can make it do once.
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
    start = MIN(section->start, start);
    end = MAX(section->end, end);
    if (accord_section_span(section) > accord_section_span(&largest->section))
      largest = other;
    i = -1;
  }
  AccordRequest request = accord_item_request(entry->construct, largest);
  char *origin = accord_item_is_pointer_itself(largest) ? start : largest->origin;
  return accord_data_map(&request, start, end, origin, NULL);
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

static void create(const Entry *entry, AccordItem *item);

// Maps a member's implicit parent as though the clause had named it. Null if there is none.
static AccordMapping *create_parent(const Entry *entry, const AccordItem *member) {
  AccordItem *parent = implicit_parent(entry, member);
  if (!parent)
    return NULL;
  parent->is_implicit = parent->is_pointer = false;
  create(entry, parent);
  return parent->mapping;
}

static void create(const Entry *entry, AccordItem *item) {
  AccordMapping *mapping = accord_item_find(entry->construct, item);
  if (!mapping && !item->is_implicit &&
      accord_data_is_on_device(entry->construct->request.device, item->section.start)) {
    translate(item, NULL);
    return;
  }
  if (!mapping)
    mapping = create_parent(entry, item);
  if (!mapping)
    mapping = map_group(entry, item);
  if (mapping->serial > entry->made_before)
    fill(entry, item, mapping);
  hold(entry, item, mapping);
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
    AccordItem *row = accord_operands_add_piece(construct, item, piece->start, piece->end);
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
  if (item->has_margins && accord_item_has_extent(item))
    accord_margins_avoid_neighbours(entry->present, item);
  bool is_found = accord_origins_resolve(entry->construct, item, &mapping);
  if (!is_found && item->has_margins && accord_item_has_extent(item))
    accord_margins_keep_readable(item);
  if ((mapping || !is_found) && accord_pieces_find(entry->construct, item, mapping, &pieces))
    mapping = assemble(entry, item, &pieces);
  else if (!is_found)
    return;
  if (mapping && mapping->serial > entry->made_before && item->action == ACCORD_COPY &&
      accord_cause_is_implicit(&mapping->cause))
    copy_back_aliases(entry, mapping);
  // It copies back only where it shares another thread's implicit copy, and is the last to leave.
  if (!mapping || !accord_cause_is_implicit(&mapping->cause) || !accord_item_has_extent(item) ||
      !accord_mapping_holds(mapping, item->section.start, item->section.end))
    item->action = ACCORD_NO_CREATE;
  if (mapping)
    hold(entry, item, mapping);
  item->is_done = true;
}

static void imply(const Entry *entry, AccordItem *item) {
  if (item->action == ACCORD_PRESENT)
    accord_fail_not_present(entry->construct, item);
  if (accord_item_creates(item))
    create(entry, item);
}

static void stage_result(const Entry *entry, AccordItem *item) {
  const AccordSection *section = &item->section;
  AccordRequest request = accord_item_request(entry->construct, item);
  if (request.queue->number != acc_async_sync || accord_registry_is_checked() || section->rank ||
      section->run_bytes > LARGEST_STAGED_RESULT || !accord_item_creates(item) ||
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
  size_t bytes = accord_section_span(section),
         skew = (uintptr_t)section->start % ACCORD_KEPT_ALIGNMENT;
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
  bool is_found = accord_origins_resolve(entry->construct, item, &mapping);
  translate(item, mapping);
  return is_found;
}

// Holds the mapping of the item's section, and says whether there is one.
static bool hold_if_present(const Entry *entry, AccordItem *item) {
  AccordMapping *mapping = accord_item_find(entry->construct, item);
  if (mapping)
    hold(entry, item, mapping);
  return mapping != NULL;
}

// A bare pointer is present if its target is, or the pointer itself.
static bool meets_present(const Entry *entry, AccordItem *item) {
  if (accord_item_has_extent(item))
    return hold_if_present(entry, item) ||
           accord_data_is_on_device(entry->construct->request.device, item->section.start);
  return look_up(entry, item) || !item->is_pointer ||
         accord_present_find(entry->present, item->holder);
}

static void use(const Entry *entry, AccordItem *item) {
  AccordConstruct *construct = entry->construct;
  bool is_empty = !accord_item_has_extent(item) && !item->is_pointer;
  if (item->action == ACCORD_PRESENT) {
    if (!meets_present(entry, item))
      accord_fail_not_present(construct, item);
  } else if (item->action == ACCORD_USE_DEVICE) {
    if (!look_up(entry, item) && !is_empty && !construct->is_if_present)
      accord_fail_not_present(construct, item);
  } else if (item->action == ACCORD_FIRSTPRIVATE) {
    privatise(construct, item);
  } else if (item->action == ACCORD_NO_CREATE && accord_item_has_extent(item)) {
    hold_if_present(entry, item);
  } else if (item->action != ACCORD_DEVICEPTR && item->action != ACCORD_LINK) {
    look_up(entry, item);
  }
  item->is_done = true;
}

static Stage first_stage(const AccordItem *item) {
  if (item->is_implicit && item->action != ACCORD_FIRSTPRIVATE && item->action != ACCORD_DEVICEPTR)
    return accord_item_has_extent(item) ? YIELDING : POINTING;
  if (!accord_item_creates(item) || !accord_item_has_extent(item))
    return USING;
  return item->operand->flags & ACCORD_OPERAND_ZERO ? ZEROING : CREATING;
}

static Stage last_stage(const AccordItem *item) {
  return item->operand->flags & ACCORD_OPERAND_RESULT ? STAGING : IMPLYING;
}

// Runs one stage, and returns the set of later stages that have work. Only operands yield, so the
// rows that this adds do not move the item in hand, and they are done when they are added.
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
      accord_origins_note(entry->construct, item);
    }
    if (item->is_done)
      continue;
    if (due == YIELDING && stage == YIELDING)
      due = last_stage(item);
    later |= 1U << due;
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

// The clause has mapped the pointer's own bytes, but device code wants its value.
static void translate_value(AccordPresent *present, AccordItem *item) {
  const AccordMapping *target = accord_present_for_pointer(present, item->origin);
  item->translated = target ? accord_mapping_translate(target, item->origin) : item->origin;
}

static bool needs_snapshot(const Entry *entry, const AccordItem *item) {
  return item->has_margins && item->is_held && item->action == ACCORD_COPY &&
         item->mapping->serial > entry->made_before;
}

void accord_clauses_enter(AccordConstruct *construct) {
  assert(construct->request.queue && accord_device_is_locked(construct->request.device));
  AccordPresent *present = &construct->request.device->present;
  Entry entry = {construct, present, present->made_count};
  if (present->has_device_pointers)
    accord_pointers_fetch(construct);
  for (unsigned stages = 1U << ZEROING; stages;)
    stages = run_stage(&entry, __builtin_ctz(stages));
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    AccordItem *item = accord_construct_item(construct, i);
    if (accord_item_is_pointer_itself(item))
      translate_value(present, item);
    attach(&entry, item);
  }
  for (int i = 0; i < construct->operands.count; i++) {
    AccordItem *item = &construct->operands.items[i];
    if (needs_snapshot(&entry, item))
      accord_margins_watch(construct, item);
  }
}

void accord_clauses_enter_locally(AccordConstruct *construct) {
  assert(!construct->request.queue);
  for (int i = 0; i < construct->operands.count; i++)
    if (construct->operands.items[i].action == ACCORD_FIRSTPRIVATE)
      privatise(construct, &construct->operands.items[i]);
}
