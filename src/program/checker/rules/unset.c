// Tells where an unset value came from, and who should have set it.
#include "checker/rules/unset.h"

#include "checker/output/session.h"
#include "checker/rules/stale.h"
#include "checker/words/names.h"
#include "checker/words/opening.h"

#include <assert.h>

static void note_source(AccordFinding *finding, const Shadow *shadow) {
  const AccordCheckSite *site = shadow->unset_source.site;
  if (!accord_source_place(site).file)
    return;
  accord_finding_note(finding, accord_source_place(site),
                      "unset values were copied into it here, from `%s`",
                      accord_actor_name(&(Actor){.site = site}, &(AccordHistory){0}));
  accord_note_cause(finding, &shadow->unset_source.made, "`%s` got its device memory here",
                    accord_cause_text(&shadow->unset_source.made));
}

// Whether no transfer could have brought the device a value.
static bool is_unset_on_host_too(const Access *access) {
  const Shadow *shadow = access->shadow;
  return !shadow->host || (!access->actor.is_on_host &&
                           accord_is_junk(shadow->host + access->offset, access->bytes));
}

// Whether the data stays on the device and is updated there, so that its clause is not at fault.
static bool is_kept_by_updates(const Access *access) {
  const Shadow *shadow = access->shadow;
  return !access->actor.is_on_host && (shadow->idle_upload.site || shadow->uploaded.site ||
                                       shadow->made.site->kind >= ACCORD_SITE_DECLARE);
}

static void help_with_clause(AccordFinding *finding, const AccordCause *made) {
  assert(made->operand);
  if (!accord_cause_is_directive(made) || accord_site_is_cuda(made->site))
    accord_finding_help(finding,
                        "copy `%s` to the device first, or have the device set every element",
                        accord_cause_name(made));
  else if (accord_cause_copies_in(made))
    accord_finding_help(finding, "set all of `%s` before %s, or have the device set every element",
                        accord_cause_name(made), accord_phrase_cause(made).text);
  else
    accord_finding_help(
        finding, "change the clause at %s to `%s(%s)`, or have the device set every element",
        accord_phrase_cause(made).text, made->operand->action == ACCORD_COPYOUT ? "copy" : "copyin",
        accord_cause_text(made));
}

static const char *cure_for_threads(const AccordHistory *memory) {
  if (memory->is_private)
    return "set it first; a thread sees what others set once it has called `syncthreads`";
  return "set it on the device before this launch, as by an assignment from the host";
}

// Where the value was copied from other memory, the cure lies with that memory's clause.
static void add_help(AccordFinding *finding, const Incident *incident) {
  const Access *access = &incident->access;
  const Shadow *shadow = access->shadow;
  bool is_own = !shadow->unset_source.site;
  const AccordCause *made = is_own ? &shadow->made : &shadow->unset_source.made;
  if (accord_site_is_cuda(access->actor.cause.site))
    accord_finding_help(finding, "%s", cure_for_threads(&incident->memory));
  else if (accord_cause_only_allocates(made) || (is_own && is_unset_on_host_too(access)))
    accord_finding_help(finding, "set `%s` before it is read%s", accord_incident_name(incident),
                        incident->memory.is_private ? ", or make it `firstprivate`" : "");
  else if (is_own && is_kept_by_updates(access))
    accord_stale_help_update(finding, incident);
  else
    help_with_clause(finding, made);
}

static const char *complaint(const Access *access) {
  if (access->actor.is_on_host)
    return ", which was copied back although the device never set it";
  return ", which nothing has set on the device";
}

void accord_unset_report(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_UNINITIALIZED))
    return;
  Incident incident = accord_incident_of(access);
  AccordFinding finding =
      accord_incident_finding(&incident, ACCORD_FINDING_UNINITIALIZED, complaint(access));
  accord_note_history(&finding, &incident.memory);
  accord_stale_note_writer(&finding, access, true);
  note_source(&finding, access->shadow);
  add_help(&finding, &incident);
  accord_session_defer(&finding);
}

void accord_unset_report_private(const AccordCheckSite *site) {
  Access access = launch_access(site);
  if (!accord_access_is_news(&access, ACCORD_FINDING_UNINITIALIZED))
    return;
  Incident incident = accord_incident_of(&access);
  AccordFinding finding = accord_incident_finding(&incident, ACCORD_FINDING_UNINITIALIZED,
                                                  ", which is private and has not been set");
  accord_finding_help(&finding,
                      "set `%s` first, or change `private(%s)` to `firstprivate` or `reduction`",
                      site->name, site->name);
  accord_session_defer(&finding);
}
