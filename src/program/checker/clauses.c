// Finds sections that leave their object, and mappings that are used or left after their time.
#include "checker/clauses.h"

#include "checker/access.h"
#include "checker/blocks.h"
#include "checker/session.h"
#include "runtime/constructs/construct.h"

// An array this small may be declared as `a(1)` or `a[1]` to stand for any size.
enum { PLACEHOLDER_BYTES = 16 };

static AccordCause cause_of(const AccordConstruct *construct, const AccordItem *item) {
  return accord_item_request(construct, item).cause;
}

static Phrase title_of(const AccordItem *item) {
  return item->operand->text ? accord_phrase("`%s`", item->operand->text)
                             : accord_phrase("this range");
}

static _Noreturn void stop_outside(const AccordConstruct *construct, const AccordItem *item,
                                   const char *start, size_t bytes) {
  AccordCause cause = cause_of(construct, item);
  const AccordSection *section = &item->section;
  bool is_before = section->start < start;
  size_t excess = is_before ? start - section->start : section->end - (start + bytes);
  Phrase object = item->operand->name ? accord_phrase("`%s`", item->operand->name)
                                      : accord_phrase("its object");
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_OUT_OF_BOUNDS, accord_cause_place(&cause), "%s %s %s %s %s",
      title_of(item).text, is_before ? "starts" : "ends", accord_text_size(excess).text,
      is_before ? "before the start of" : "past the end of", object.text);
  accord_finding_detail(&finding, "the section has %s, and the host's object %s",
                        accord_text_size(accord_section_span(section)).text,
                        accord_text_size(bytes).text);
  accord_note_allocation(&finding, start);
  accord_finding_help(&finding, "keep the section within %s; %s", object.text,
                      !cause.site->file        ? "the length is in bytes"
                      : cause.site->is_fortran ? "it is written (first:last)"
                                               : "it is written [first:length], in elements");
  accord_session_report(&finding);
  accord_session_stop();
}

static bool runs_backwards(const AccordItem *item) {
  const AccordDescriptor *descriptor = item->is_descriptor ? (void *)item->holder : NULL;
  for (int i = 0; descriptor && i < descriptor->rank; i++)
    if (descriptor->dimensions[i].stride < 0)
      return true;
  return false;
}

static bool leaves(const AccordSection *section, const char *start, size_t bytes) {
  return section->start < start || section->end > start + bytes;
}

static void check_section(const AccordConstruct *construct, const AccordItem *item) {
  const AccordSection *section = &item->section;
  bool has_size = item->object_bytes > (item->is_descriptor ? -1 : PLACEHOLDER_BYTES);
  if (!item->is_whole && has_size && !runs_backwards(item) &&
      leaves(section, item->origin, item->object_bytes))
    stop_outside(construct, item, item->origin, item->object_bytes);
  // The runtime reports what is absent or overlaps, and an inferred extent may be too wide.
  Block block;
  if ((item->action > ACCORD_CREATE && item->action != ACCORD_FIRSTPRIVATE) || item->is_pointer ||
      accord_present_overlap(&construct->request.device->present, section->start, section->end) ||
      !(accord_blocks_find(section->start, &block) || accord_blocks_find(item->origin, &block)))
    return;
  if (leaves(section, block.start, block.bytes) && accord_blocks_confirm(&block) &&
      (block.kind != ACCORD_BLOCK_STACK || block.start == item->origin))
    stop_outside(construct, item, block.start, block.bytes);
}

static void report_orphan(const AccordConstruct *construct, const AccordItem *item,
                          Region *region) {
  AccordCause cause = cause_of(construct, item);
  AccordFinding finding =
      accord_finding_start(ACCORD_FINDING_USE_AFTER_FREE, accord_cause_place(&cause),
                           "%s meets the mapping of %s, whose host memory is gone",
                           title_of(item).text, accord_region_title(region).text);
  AccordPlace end = accord_site_place(region->freed_by);
  accord_note_cause(&finding, &region->made, "that mapping was made here");
  if (end.file)
    accord_finding_note(&finding, end, "its host memory %s here, and the mapping stayed",
                        region->freed_by->name ? "went out of scope" : "was freed");
  accord_finding_help(&finding, "put `%s exit data delete(%s)` before %s",
                      accord_site_sentinel(region->made.site), accord_cause_text(&region->made),
                      end.file ? accord_phrase_place(end).text : "its memory is freed");
  accord_session_report(&finding);
}

static void check_orphan(const AccordConstruct *construct, const AccordItem *item) {
  AccordPresent *present = &construct->request.device->present;
  const AccordSection *section = &item->section;
  if (item->action == ACCORD_DELETE || item->action == ACCORD_DETACH ||
      item->action == ACCORD_FIRSTPRIVATE || !item->origin)
    return;
  const AccordMapping *mapping = accord_section_span(section)
                                     ? accord_present_overlap(present, section->start, section->end)
                                 : item->is_pointer ? accord_present_find(present, item->origin)
                                                    : NULL;
  Region *region = mapping ? mapping->checker_state : NULL;
  if (!region || !region->freed_by || region->is_reported)
    return;
  region->is_reported = true;
  report_orphan(construct, item, region);
}

// The standard copies an attached pointer like any other bytes, and so do NVIDIA's compilers.
static void check_update(const AccordConstruct *construct, const AccordItem *item) {
  const AccordSection *section = &item->section;
  bool is_upload = item->action == ACCORD_UPDATE_DEVICE;
  if ((!is_upload && item->action != ACCORD_UPDATE_HOST) || section->rank || item->is_table)
    return;
  const AccordMapping *mapping =
      accord_present_find(&construct->request.device->present, section->start);
  const AccordNode *pointer =
      mapping ? accord_tree_ceiling(mapping->attachments, (uintptr_t)section->start) : NULL;
  if (!pointer || pointer->key >= (uintptr_t)section->end || !construct->request.cause.site->file)
    return;
  AccordCause cause = cause_of(construct, item);
  AccordFinding finding = accord_finding_start(
      is_upload ? ACCORD_FINDING_HOST_POINTER : ACCORD_FINDING_DEVICE_POINTER_ON_HOST,
      accord_cause_place(&cause),
      "%s holds an attached pointer, which this update spares only because this compiler is "
      "generous",
      title_of(item).text);
  finding.is_warning = true;
  accord_finding_help(&finding, "update only the members that have changed: elsewhere the %s",
                      is_upload ? "device would get the host's address"
                                : "host would get the device's address");
  accord_session_report(&finding);
}

void accord_on_operands(const AccordEvent *event) {
  const AccordConstruct *construct = event->construct;
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    if (accord_section_span(&item->section) && item->action != ACCORD_DELETE &&
        item->action != ACCORD_DEVICEPTR)
      check_section(construct, item);
    check_orphan(construct, item);
    check_update(construct, item);
  }
}

void accord_on_operands_done(const AccordEvent *event) {
  const AccordConstruct *construct = event->construct;
  bool is_exit =
      event->kind == ACCORD_EVENT_EXIT_END || event->cause.site->kind == ACCORD_SITE_EXIT_DATA;
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    const AccordMapping *mapping = item->mapping;
    Region *region = mapping && mapping->end && !item->is_implicit ? mapping->checker_state : NULL;
    if (!region ||
        (item->action != ACCORD_COPY && item->action != (is_exit ? ACCORD_COPYOUT : ACCORD_COPYIN)))
      continue;
    if (is_exit)
      region->idle_download = cause_of(construct, item);
    else if (mapping->counts[ACCORD_STRUCTURED] + mapping->counts[ACCORD_DYNAMIC] > 1)
      region->idle_upload = cause_of(construct, item);
  }
}

void accord_warn_of_leftovers(AccordDevice *device) {
  ACCORD_EACH_NODE(node, device->present.by_host) {
    const AccordMapping *mapping = ACCORD_OWNER(node, AccordMapping, by_host);
    const Region *region = mapping->checker_state;
    if (!region || region->freed_by || mapping->counts[ACCORD_STRUCTURED] || !mapping->cause.site ||
        accord_site_is_cuda(mapping->cause.site))
      continue;
    AccordFinding finding = accord_finding_start(
        ACCORD_FINDING_USE_AFTER_FREE, accord_cause_place(&mapping->cause),
        "%s is still on the device when the program ends", accord_region_title(region).text);
    finding.is_warning = true;
    accord_finding_help(
        &finding,
        "pair each `enter data` or acc_copyin with an exit: %s exit data "
        "delete(%s)",
        accord_site_sentinel(mapping->cause.site),
        region->made.operand && region->made.operand->text ? region->made.operand->text : "...");
    accord_session_report(&finding);
  }
}
