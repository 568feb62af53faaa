// Keeps the fate of each mapping's host memory, and reports what comes of it.
#include "checker/rules/orphans.h"

#include "checker/output/session.h"
#include "checker/state/access.h"
#include "checker/words/operands.h"
#include "runtime/explanations/history.h"
#include "runtime/lifetime.h"

#include <assert.h>

static AccordPhrase title_of(const AccordMapping *mapping) {
  AccordHistory history = accord_history_of_mapping(mapping);
  return accord_history_title(&history);
}

// The site at which a variable ends has its name. That of a call which frees has none.
static bool ends_scope(const AccordCheckSite *site) {
  return site->name;
}

static void warn_of_free(const AccordMapping *mapping, const AccordCheckSite *site) {
  const AccordCause *made = &mapping->cause;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_USE_AFTER_FREE, accord_actor_place(&(Actor){.site = site, .cause = *made}),
      "the host's %s %s while it is still on the device", title_of(mapping).text,
      ends_scope(site) ? "goes out of scope" : "is freed");
  finding.is_warning = true;
  accord_note_cause(&finding, made, "it was mapped here");
  accord_finding_help(&finding, "first remove it: %s exit data delete(%s)",
                      accord_site_sentinel(made->site), accord_cause_text(made));
  accord_session_report(&finding);
}

void accord_orphans_note_free(const AccordMapping *mapping, const AccordCheckSite *site) {
  Fate *fate = fate_of(mapping);
  assert(fate);
  if (fate->freed_by || cause_declares(&mapping->cause))
    return;
  fate->freed_by = site;
  warn_of_free(mapping, site);
}

static AccordPhrase moment_of_free(AccordPlace place) {
  return place.file ? accord_phrase_place(place) : accord_phrase("its memory is freed");
}

static void report_meeting(const AccordConstruct *construct, const AccordItem *item,
                           const AccordMapping *mapping) {
  const AccordCheckSite *freed_by = fate_of(mapping)->freed_by;
  AccordCause cause = accord_item_cause(construct, item);
  AccordPlace end = accord_source_place(freed_by);
  AccordFinding finding =
      accord_finding_start(ACCORD_FINDING_USE_AFTER_FREE, accord_cause_place(&cause),
                           "%s meets the mapping of %s, whose host memory is gone",
                           accord_item_title(item).text, title_of(mapping).text);
  accord_note_cause(&finding, &mapping->cause, "that mapping was made here");
  accord_note_place(&finding, end, "its host memory %s here, and the mapping stayed",
                    ends_scope(freed_by) ? "went out of scope" : "was freed");
  accord_finding_help(&finding, "put `%s exit data delete(%s)` before %s",
                      accord_site_sentinel(mapping->cause.site), accord_cause_text(&mapping->cause),
                      moment_of_free(end).text);
  accord_session_report(&finding);
}

// Removing a mapping late is no use of it.
static const AccordMapping *mapping_used(AccordPresent *present, const AccordItem *item) {
  if (item->action == ACCORD_DELETE || item->action == ACCORD_DETACH ||
      item->action == ACCORD_FIRSTPRIVATE || !item->origin)
    return NULL;
  if (accord_section_span(&item->section))
    return accord_present_overlap(present, item->section.start, item->section.end);
  return item->is_pointer ? accord_present_find(present, item->origin) : NULL;
}

void accord_orphans_check(const AccordConstruct *construct, const AccordItem *item) {
  const AccordMapping *mapping = mapping_used(&construct->request.device->present, item);
  if (!mapping)
    return;
  Fate *fate = fate_of(mapping);
  if (!fate || !fate->freed_by || fate->is_reported)
    return;
  fate->is_reported = true;
  report_meeting(construct, item, mapping);
}

void accord_orphans_stop_download(const AccordMapping *mapping, const AccordCause *cause) {
  const AccordCheckSite *freed_by = fate_of(mapping)->freed_by;
  assert(freed_by);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_USE_AFTER_FREE, accord_cause_place(cause),
      "%s is copied back into host memory that has been freed", title_of(mapping).text);
  accord_note_place(&finding, accord_source_place(freed_by), "it was freed here");
  accord_finding_help(&finding, "free it only after its device copy has ended");
  accord_session_report(&finding);
  accord_session_stop();
}

// One whose memory was freed has had its warning, and CUDA Fortran has no directive to pair.
static bool is_leftover(const AccordMapping *mapping) {
  const Fate *fate = fate_of(mapping);
  return fate && !fate->freed_by && !mapping->counts[ACCORD_STRUCTURED] && mapping->cause.site &&
         !accord_site_is_cuda(mapping->cause.site);
}

static void warn_of_leftover(const AccordMapping *mapping) {
  const AccordOperand *operand = mapping->cause.operand;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_USE_AFTER_FREE, accord_cause_place(&mapping->cause),
      "%s is still on the device when the program ends", title_of(mapping).text);
  finding.is_warning = true;
  accord_finding_help(
      &finding, "pair each `enter data` or acc_copyin with an exit: %s exit data delete(%s)",
      accord_site_sentinel(mapping->cause.site), operand && operand->text ? operand->text : "...");
  accord_session_report(&finding);
}

void accord_orphans_warn_of_leftovers(AccordDevice *device) {
  assert(accord_device_is_locked(device));
  ACCORD_EACH_NODE(node, device->present.by_host) {
    const AccordMapping *mapping = ACCORD_OWNER(node, AccordMapping, by_host);
    if (is_leftover(mapping))
      warn_of_leftover(mapping);
  }
}
