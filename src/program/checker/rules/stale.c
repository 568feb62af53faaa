// Tells how the two copies of a value came to differ, and which directive would mend that.
#include "checker/rules/stale.h"

#include "checker/output/session.h"
#include "checker/words/names.h"
#include "checker/words/opening.h"

#include <assert.h>

void accord_stale_note_writer(AccordFinding *finding, const Access *access, bool is_on_host) {
  const Actor *writer = NULL;
  for (size_t i = 0; !writer && i < access->bytes; i++)
    writer = accord_shadow_writer_at(access->shadow, access->offset + i);
  if (!writer || writer->is_on_host != is_on_host)
    return;
  AccordPhrase construct = {""};
  if (writer->site && writer->cause.site)
    construct = accord_phrase(", in the construct at %s", accord_phrase_cause(&writer->cause).text);
  accord_note_place(finding, accord_actor_place(writer), "the %s wrote it here%s",
                    is_on_host ? "host" : "device", construct.text);
}

static AccordPhrase before_what(const Access *access, const AccordFinding *finding) {
  const AccordSite *site = access->actor.cause.site;
  if (accord_cause_is_directive(&access->actor.cause))
    return accord_phrase("the construct at %s:%u", site->file, site->line);
  return accord_phrase_place(finding->place);
}

void accord_stale_help_update(AccordFinding *finding, const Incident *incident) {
  accord_note_cause(finding, &incident->access.shadow->idle_upload,
                    "this clause copied nothing, because the data was already present");
  accord_finding_help(finding, "put `%s update device(%s)` before %s",
                      accord_incident_sentinel(incident), accord_incident_operand(incident).text,
                      before_what(&incident->access, finding).text);
}

// The newer value is the host's where the device is stale, and the other way round.
static AccordFinding open_with_history(const Incident *incident, AccordFindingKind kind,
                                       const char *rest) {
  AccordFinding finding = accord_incident_finding(incident, kind, rest);
  accord_note_history(&finding, &incident->memory);
  accord_stale_note_writer(&finding, &incident->access, kind == ACCORD_FINDING_STALE_DEVICE);
  return finding;
}

void accord_stale_report_on_device(const Access *access, bool is_attached) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_DEVICE))
    return;
  Incident incident = accord_incident_of(access);
  AccordFinding finding = open_with_history(&incident, ACCORD_FINDING_STALE_DEVICE,
                                            ", which the host has since replaced");
  if (is_attached) {
    accord_note_cause(&finding, &incident.memory.attached, "a pointer in it was attached here");
    accord_finding_help(&finding,
                        "after the host changes it, attach it again: %s enter data attach(%s)",
                        accord_incident_sentinel(&incident), accord_incident_name(&incident));
  } else {
    accord_stale_help_update(&finding, &incident);
  }
  accord_session_defer(&finding);
}

static void help_update_self(AccordFinding *finding, const Incident *incident) {
  const AccordCause *idle = &incident->access.shadow->idle_download;
  accord_note_cause(finding, idle,
                    "this clause copied nothing back, because another `enter data` or an "
                    "enclosing construct still holds the data");
  accord_finding_help(finding, "put `%s update self(%s)` before %s%s",
                      accord_incident_sentinel(incident), accord_incident_operand(incident).text,
                      accord_phrase_place(finding->place).text,
                      idle->site ? ", or pair each `enter data` with an exit" : "");
}

// The clause that does what this one did, and also copies back.
static const char *clause_with_copyout(const AccordOperand *ending) {
  return ending && ending->action == ACCORD_COPYIN ? "copy" : "copyout";
}

static void help_copy_back(AccordFinding *finding, const Incident *incident) {
  const AccordCause *ended = &incident->memory.ended;
  AccordPhrase operand = accord_incident_operand(incident);
  const char *text = operand.text;
  if (ended->operand && ended->operand->text)
    text = ended->operand->text;
  accord_note_cause(finding, ended, "this deletes the device's copy without copying back");
  accord_finding_help(finding, "change the clause at %s to `%s(%s)`",
                      accord_phrase_cause(ended).text, clause_with_copyout(ended->operand), text);
}

void accord_stale_report_on_host(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_HOST))
    return;
  Incident incident = accord_incident_of(access);
  AccordFinding finding = open_with_history(&incident, ACCORD_FINDING_STALE_HOST,
                                            ", which the device has since replaced");
  if (access->shadow->kind == SHADOW_GHOST)
    help_copy_back(&finding, &incident);
  else
    help_update_self(&finding, &incident);
  accord_session_report(&finding);
}

void accord_stale_report_lost(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_HOST))
    return;
  const Shadow *shadow = access->shadow;
  Incident incident = accord_incident_of(access);
  AccordFinding finding = accord_incident_finding(
      &incident, ACCORD_FINDING_STALE_HOST,
      ", where an old value from the host has replaced what the device computed");
  accord_stale_note_writer(&finding, access, false);
  accord_note_cause(&finding, &shadow->lost, "the device's values were dropped here");
  if (shadow->uploaded.site != shadow->lost.site)
    accord_note_cause(&finding, &shadow->uploaded, "the host's were copied to the device here");
  accord_finding_help(&finding, "bring the results back first, with `copy(%s)` or `%s update self`",
                      accord_incident_operand(&incident).text, accord_incident_sentinel(&incident));
  accord_session_defer(&finding);
}

void accord_stale_report_reverted(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_DEVICE))
    return;
  Incident incident = accord_incident_of(access);
  AccordFinding finding =
      open_with_history(&incident, ACCORD_FINDING_STALE_DEVICE,
                        ", where an old value from the device has replaced what the host wrote");
  accord_finding_help(&finding, "put `%s update device(%s)` after the host writes it",
                      accord_incident_sentinel(&incident), accord_incident_operand(&incident).text);
  accord_session_report(&finding);
}

void accord_stale_report_lost_store(const Access *access) {
  if (access->flags & (ACCORD_CHECK_TEMPORARY | ACCORD_CHECK_VAGUE) ||
      !accord_access_is_news(access, ACCORD_FINDING_STALE_HOST))
    return;
  const AccordCheckSite *store = access->shadow->lost_store;
  assert(store && access->shadow->kind == SHADOW_GHOST);
  Incident incident = accord_incident_of(access);
  AccordFinding finding = accord_incident_finding(
      &incident, ACCORD_FINDING_STALE_HOST, ", but what the device stored in it never comes back");
  accord_finding_note(&finding, accord_source_place(store),
                      "the device sets its own copy of `%s` here, as a scalar in no clause is "
                      "firstprivate",
                      store->name);
  accord_finding_help(&finding,
                      "add `copy(%s)` or a `reduction` clause to that construct, or "
                      "`firstprivate(%s)` if the old value is meant",
                      store->name, store->name);
  accord_session_report(&finding);
}
