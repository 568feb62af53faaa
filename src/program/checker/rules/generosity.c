// Finds what would fail with another compiler, and says how to write it for all.
#include "checker/rules/generosity.h"

#include "checker/output/session.h"
#include "checker/words/operands.h"
#include "runtime/explanations/reporting.h"

#include <string.h>

static void warn_of_copy(const AccordCause *cause, const char *reason, const char *section) {
  const char *name = accord_cause_name(cause);
  AccordPlace place = accord_cause_place(cause);
  if (accord_finding_is_repeat(ACCORD_FINDING_NOT_PRESENT, true, place))
    return;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_NOT_PRESENT, place, "`%s` is not on the device, and is copied only because %s",
      name, reason);
  finding.is_warning = true;
  accord_finding_help(&finding, "add `%s(%s%s)` to the construct",
                      cause->operand->action == ACCORD_COPY ? "copy" : "copyin", name, section);
  accord_session_report(&finding);
}

void accord_generosity_check_mapping(const AccordCause *cause) {
  if (!accord_cause_is_implicit(cause) || cause->operand->flags & ACCORD_OPERAND_REDUCED)
    return;
  if (!strcmp(accord_cause_name(cause), "this"))
    warn_of_copy(cause, "this compiler is generous", "[0:1]");
  else if (cause->operand->flags & ACCORD_OPERAND_POINTER)
    warn_of_copy(cause, "its extent was inferred", accord_open_section(cause->site->is_fortran));
}

static bool holds_attached_pointer(AccordPresent *present, const AccordSection *section) {
  const AccordMapping *mapping = accord_present_find(present, section->start);
  if (!mapping)
    return false;
  const AccordNode *pointer = accord_tree_ceiling(mapping->attachments, (uintptr_t)section->start);
  return pointer && pointer->key < (uintptr_t)section->end;
}

static void warn_of_update(const AccordConstruct *construct, const AccordItem *item,
                           AccordFindingKind kind, const char *harm) {
  const AccordCause *cause = &construct->request.cause;
  if (item->section.rank || item->is_table || !accord_cause_is_directive(cause) ||
      !holds_attached_pointer(&construct->request.device->present, &item->section))
    return;
  AccordFinding finding = accord_finding_start(
      kind, accord_cause_place(cause),
      "%s holds an attached pointer, which this update spares only because this compiler is "
      "generous",
      accord_item_title(item).text);
  finding.is_warning = true;
  accord_finding_help(&finding, "update only the members that have changed: elsewhere %s", harm);
  accord_session_report(&finding);
}

// The standard copies an attached pointer like any other bytes, and so do NVIDIA's compilers.
void accord_generosity_check_update(const AccordConstruct *construct, const AccordItem *item) {
  if (item->action == ACCORD_UPDATE_DEVICE)
    warn_of_update(construct, item, ACCORD_FINDING_HOST_POINTER,
                   "the device would get the host's address");
  else if (item->action == ACCORD_UPDATE_HOST)
    warn_of_update(construct, item, ACCORD_FINDING_DEVICE_POINTER_ON_HOST,
                   "the host would get the device's address");
}
