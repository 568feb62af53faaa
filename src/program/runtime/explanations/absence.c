// Words the errors about the present table and about device memory.
#include "runtime/explanations/absence.h"

#include "runtime/explanations/fail.h"

#include <string.h>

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
  uintptr_t key = present->count > limit ? (uintptr_t)near : 0;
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
    width = length > width ? length : width;
    node = accord_tree_next(present->by_host, node);
  }
  accord_text_add(text,
                  "has %zu mapping%s%s:\n  %-*s  %-29s  %10s  structured  dynamic  mapped at\n",
                  present->count, present->count == 1 ? "" : "s",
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
  if (cause->operand && cause->operand->name)
    accord_text_add(&subject, "`%s`", accord_cause_text(cause));
  else
    accord_text_add(&subject, "the data at %p", (void *)section->start);
  return subject;
}

static void add_need(AccordFinding *finding, const AccordCause *cause, const AccordItem *item) {
  const char *noun = accord_site_computes(cause->site) ? " construct" : " directive";
  size_t bytes = accord_section_span(&item->section);
  AccordText need = {0};
  if (bytes)
    accord_text_add(&need, "%s at %p", accord_text_size(bytes).text, (void *)item->section.start);
  else
    accord_text_add(&need, "what %p points at", (void *)item->origin);
  accord_finding_detail(
      finding, "%s%s%s needs %s%s", cause->site->file ? "the " : "", accord_site_name(cause->site),
      cause->site->file ? noun : "", accord_text_string(&need),
      item->is_implicit && item->action == ACCORD_PRESENT ? ", because of default(present)" : "");
  accord_text_free(&need);
}

static void note_past(AccordFinding *finding, const AccordDevice *device, const void *host) {
  const AccordPastMapping *past = accord_present_past(&device->present, host);
  if (!past)
    return;
  const AccordCause *maker = &past->mapping.cause;
  AccordPlace end = accord_cause_place(&past->remover);
  bool is_scoped = maker->site && maker->site == past->remover.site && maker->site->file;
  accord_finding_note(finding, accord_cause_place(maker), "`%s` was mapped here%s%s",
                      accord_cause_text(maker),
                      accord_cause_is_implicit(maker) ? " implicitly" : "",
                      is_scoped ? ", but only until the end of the construct" : "");
  if (!is_scoped)
    accord_finding_note(finding, end, "%s removed it here", accord_site_name(past->remover.site));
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
  if (cause->site->file)
    accord_finding_help(&finding,
                        "map it before this line, and keep it mapped: %s enter data copyin(%s%s)",
                        accord_site_sentinel(cause->site), accord_cause_text(cause),
                        !item->is_pointer || accord_section_span(&item->section) ? ""
                        : cause->site->is_fortran                                ? "(1:n)"
                                                                                 : "[0:n]");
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
  accord_finding_detail(&finding, "in the %s construct at %s:%u", accord_site_name(site),
                        site->file, site->line);
  accord_finding_help(&finding,
                      "add `%s declare create(%s)` where it is defined, and `%s update device(%s)` "
                      "after setting it",
                      accord_site_sentinel(site), global->name, accord_site_sentinel(site),
                      global->name);
  accord_fail_with(&finding);
}

// Keeps `largest` sorted, and returns the bytes of all mappings.
static size_t find_largest(const AccordPresent *present, const AccordMapping **largest) {
  size_t total = 0;
  ACCORD_EACH_NODE(node, present->by_host) {
    const AccordMapping *mapping = mapping_at(node);
    total += mapping->block ? bytes_of(mapping) : 0;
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
  const AccordMapping *largest[LARGEST_SHOWN] = {0};
  size_t mapped = find_largest(&device->present, largest), own = device->pool.used_bytes;
  size_t total = device->properties.memory, free_bytes = device->operations->free_bytes(device);
  size_t counted = free_bytes + device->pool.held_bytes;
  accord_text_add(text, "  of its %s, %s is free", accord_text_size(total).text,
                  accord_text_size(free_bytes).text);
  accord_text_add(text, ", %s is in %zu mapping%s", accord_text_size(mapped).text,
                  device->present.count, device->present.count == 1 ? "" : "s");
  accord_text_add(text,
                  ", %s is from acc_malloc or scratch, and other libraries and programs hold %s\n",
                  accord_text_size(own > mapped ? own - mapped : 0).text,
                  accord_text_size(total > counted ? total - counted : 0).text);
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
  const char *quote = purpose ? "" : "`";
  accord_fail(&request->cause, acc_error_out_of_memory,
              "%s device %d is out of memory: %s asked for %s for %s%s%s\n%s"
              "  help: delete data that is no longer needed with exit data, or map less at a time",
              request->device->operations->name, request->device->number,
              accord_site_name(request->cause.site), accord_text_size(bytes).text, quote,
              purpose ? purpose : accord_cause_text(&request->cause), quote,
              accord_text_string(&holders));
}
