// Words the errors about the present table and about device memory.
#include "runtime/explanations/absence.h"

#include "runtime/explanations/fail.h"
#include "runtime/explanations/wording.h"
#include "runtime/lifetime.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

enum { ROWS_IN_A_FINDING = 20, LARGEST_SHOWN = 5 };

static const AccordMapping *mapping_at(const AccordNode *node) {
  return ACCORD_OWNER(node, AccordMapping, by_host);
}

static size_t bytes_of(const AccordMapping *mapping) {
  return mapping->end - mapping->start;
}

static void add_maker(AccordText *text, const AccordCause *cause) {
  accord_place_add(text, accord_cause_place(cause));
  accord_text_add(text, " (%s%s)", accord_site_name(cause->site),
                  accord_cause_is_implicit(cause) ? ", implicit" : "");
}

static void add_row(AccordText *text, const AccordMapping *mapping, int name_width) {
  accord_text_add(text, "  %-*s  %14p-%-14p  %10s  %10ld  %7ld  ", name_width,
                  accord_cause_text(&mapping->cause), (void *)mapping->start, (void *)mapping->end,
                  accord_text_size(bytes_of(mapping)).text, mapping->counts[ACCORD_STRUCTURED],
                  mapping->counts[ACCORD_DYNAMIC]);
  add_maker(text, &mapping->cause);
  accord_text_add(text, "\n");
}

static AccordNode *first_shown(const AccordPresent *present, const void *near, size_t limit) {
  if (present->count <= limit)
    return accord_tree_ceiling(present->by_host, 0);
  uintptr_t key = (uintptr_t)near;
  for (size_t i = 0; key && i < limit / 2; i++) {
    const AccordNode *before = accord_tree_floor(present->by_host, key - 1);
    if (!before)
      break;
    key = before->key;
  }
  return accord_tree_ceiling(present->by_host, key);
}

void accord_present_describe(AccordText *text, const AccordDevice *device, const void *near,
                             size_t limit) {
  assert(accord_device_is_locked(device));
  const AccordPresent *present = &device->present;
  accord_text_add(text, "the present table of %s device %d ", device->operations->name,
                  device->number);
  if (!present->count) {
    accord_text_add(text, "is empty\n");
    return;
  }
  AccordNode *first = first_shown(present, near, limit);
  size_t width = strlen("name"), shown = 0;
  for (AccordNode *node = first; node && shown < limit; shown++) {
    size_t length = strlen(accord_cause_text(&mapping_at(node)->cause));
    width = MAX(width, length);
    node = accord_tree_next(present->by_host, node);
  }
  accord_text_add(text,
                  "has %zu mapping%s%s:\n  %-*s  %-29s  %10s  structured  dynamic  mapped at\n",
                  present->count, accord_plural(present->count),
                  shown < present->count ? ", of which the nearest are" : "", (int)width, "name",
                  "host range", "size");
  for (AccordNode *node = first; shown--; node = accord_tree_next(present->by_host, node))
    add_row(text, mapping_at(node), (int)width);
}

static void add_table(AccordFinding *finding, const AccordDevice *device, const void *near) {
  AccordText table = {0};
  accord_present_describe(&table, device, near, ROWS_IN_A_FINDING);
  accord_finding_detail(finding, "%s", accord_text_string(&table));
  accord_text_free(&table);
}

// The operand in quotes, or the data of a routine by its address.
static AccordText subject_of(const AccordCause *cause, const AccordSection *section) {
  AccordText subject = {0};
  if (accord_cause_is_named(cause))
    accord_text_add(&subject, "`%s`", accord_cause_text(cause));
  else
    accord_text_add(&subject, "the data at %p", (void *)section->start);
  return subject;
}

static void add_asker(AccordText *text, const AccordCause *cause) {
  const char *name = accord_site_name(cause->site);
  if (!accord_cause_is_directive(cause))
    accord_text_add(text, "%s", name);
  else if (accord_site_computes(cause->site))
    accord_text_add(text, "the %s construct", name);
  else
    accord_text_add(text, "the %s directive", name);
}

static void add_need(AccordFinding *finding, const AccordCause *cause, const AccordItem *item) {
  size_t bytes = accord_section_span(&item->section);
  AccordText need = {0};
  add_asker(&need, cause);
  if (bytes)
    accord_text_add(&need, " needs %s at %p", accord_text_size(bytes).text,
                    (void *)item->section.start);
  else
    accord_text_add(&need, " needs what %p points at", (void *)item->origin);
  if (item->is_implicit && item->action == ACCORD_PRESENT)
    accord_text_add(&need, ", because of default(present)");
  accord_finding_detail(finding, "%s", accord_text_string(&need));
  accord_text_free(&need);
}

static void note_past(AccordFinding *finding, const AccordDevice *device, const void *host) {
  const AccordPastMapping *past = accord_present_past(&device->present, host);
  if (!past)
    return;
  const AccordCause *maker = &past->mapping.cause;
  bool is_scoped = accord_cause_is_directive(maker) && maker->site == past->remover.site;
  accord_finding_note(finding, accord_cause_place(maker), "`%s` was mapped here%s%s",
                      accord_cause_text(maker), accord_implicitly(maker),
                      is_scoped ? ", but only until the end of the construct" : "");
  if (!is_scoped)
    accord_finding_note(finding, accord_cause_place(&past->remover), "%s removed it here",
                        accord_site_name(past->remover.site));
}

// A pointer with no section needs one in the clause that maps its target.
static const char *missing_section(const AccordCause *cause, const AccordItem *item) {
  if (!item->is_pointer || accord_section_span(&item->section))
    return "";
  return accord_open_section(cause->site->is_fortran);
}

void accord_fail_not_present(const AccordConstruct *construct, const AccordItem *item) {
  AccordRequest request = accord_item_request(construct, item);
  const AccordCause *cause = &request.cause;
  AccordText subject = subject_of(cause, &item->section);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_NOT_PRESENT, accord_cause_place(cause), "%s%s is not present on the device",
      item->is_row ? "a row of " : "", accord_text_string(&subject));
  accord_text_free(&subject);
  add_need(&finding, cause, item);
  note_past(&finding, request.device, item->section.start);
  add_table(&finding, request.device, item->section.start);
  if (accord_cause_is_directive(cause))
    accord_finding_help(
        &finding, "map it before this line, and keep it mapped: %s enter data copyin(%s%s)",
        accord_site_sentinel(cause->site), accord_cause_text(cause), missing_section(cause, item));
  else
    accord_finding_help(&finding, "map it first, with acc_copyin or acc_create");
  accord_fail_with(&finding);
}

void accord_fail_partly_present(const AccordConstruct *construct, const AccordItem *item,
                                const AccordMapping *mapping) {
  AccordRequest request = accord_item_request(construct, item);
  const AccordCause *cause = &request.cause;
  const AccordSection *section = &item->section;
  AccordText subject = subject_of(cause, section);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_PARTLY_PRESENT, accord_cause_place(cause),
      "only part of %s is present on the device", accord_text_string(&subject));
  add_need(&finding, cause, item);
  accord_finding_note(&finding, accord_cause_place(&mapping->cause),
                      "`%s` was mapped here: %s, from byte %td of what is needed",
                      accord_cause_text(&mapping->cause), accord_text_size(bytes_of(mapping)).text,
                      mapping->start - section->start);
  add_table(&finding, request.device, section->start);
  accord_finding_help(&finding,
                      "map all of %s before any part of it, or ask here for no more than `%s`",
                      accord_text_string(&subject), accord_cause_text(&mapping->cause));
  accord_text_free(&subject);
  accord_fail_with(&finding);
}

void accord_fail_undeclared(const AccordSite *site, const AccordGlobal *global) {
  AccordPlace place = {global->file, site->folder, (uint32_t)global->line, 0};
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_UNDECLARED_GLOBAL, place,
      "a device routine uses `%s`, which has no copy on the device", global->name);
  accord_detail_construct(&finding, site, "");
  accord_help_declare(&finding, global, site->is_fortran);
  accord_fail_with(&finding);
}

// Keeps `largest` sorted, and returns the bytes of all mappings.
static size_t find_largest(const AccordPresent *present, const AccordMapping **largest) {
  size_t total = 0;
  ACCORD_EACH_NODE(node, present->by_host) {
    const AccordMapping *mapping = mapping_at(node);
    if (mapping->block)
      total += bytes_of(mapping);
    for (int i = 0; i < LARGEST_SHOWN && mapping; i++) {
      if (largest[i] && bytes_of(largest[i]) >= bytes_of(mapping))
        continue;
      const AccordMapping *displaced = largest[i];
      largest[i] = mapping;
      mapping = displaced;
    }
  }
  return total;
}

static void add_holders(AccordText *text, AccordDevice *device) {
  assert(accord_device_is_locked(device));
  const AccordMapping *largest[LARGEST_SHOWN] = {0};
  size_t mapped = find_largest(&device->present, largest), own = device->pool.used_bytes;
  size_t total = device->properties.memory, free_bytes = device->operations->free_bytes(device);
  size_t counted = free_bytes + device->pool.held_bytes;
  accord_text_add(text, "  of its %s, %s is free", accord_text_size(total).text,
                  accord_text_size(free_bytes).text);
  accord_text_add(text, ", %s is in %zu mapping%s", accord_text_size(mapped).text,
                  device->present.count, accord_plural(device->present.count));
  accord_text_add(text,
                  ", %s is from acc_malloc or scratch, and other libraries and programs hold %s\n",
                  accord_text_size(MAX(own, mapped) - mapped).text,
                  accord_text_size(MAX(total, counted) - counted).text);
  for (int i = 0; i < LARGEST_SHOWN && largest[i]; i++) {
    accord_text_add(text, "  %10s  `%s`, mapped at ", accord_text_size(bytes_of(largest[i])).text,
                    accord_cause_text(&largest[i]->cause));
    add_maker(text, &largest[i]->cause);
    accord_text_add(text, "\n");
  }
}

void accord_fail_out_of_memory(const AccordRequest *request, size_t bytes, const char *purpose) {
  AccordText holders = {0};
  add_holders(&holders, request->device);
  AccordText subject = {0};
  if (purpose)
    accord_text_add(&subject, "%s", purpose);
  else
    accord_text_add(&subject, "`%s`", accord_cause_text(&request->cause));
  accord_fail(&request->cause, acc_error_out_of_memory,
              "%s device %d is out of memory: %s asked for %s for %s\n%s"
              "  help: delete data that is no longer needed with exit data, or map less at a time",
              request->device->operations->name, request->device->number,
              accord_site_name(request->cause.site), accord_text_size(bytes).text,
              accord_text_string(&subject), accord_text_string(&holders));
}
