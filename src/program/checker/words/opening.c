// Words the headline of a finding about an access, and the way that led to it.
#include "checker/words/opening.h"

#include "checker/words/elements.h"
#include "checker/words/names.h"
#include "runtime/explanations/calls.h"

#include <execinfo.h>
#include <string.h>

enum { MOST_FRAMES = 32, MOST_CALLERS = 6 };
// The outermost frames start the program or the thread. Flang adds a `main` of its own.
enum { STARTING_FRAMES = 3, FORTRAN_STARTING_FRAMES = 4 };

typedef struct Callers {
  size_t count;
  AccordPlace places[MOST_CALLERS];
} Callers;

static void add_indices(AccordPhrase *phrase, const Iteration *iteration) {
  const char *const *names = iteration->loop->indices;
  for (int i = 0; i < ACCORD_CHECK_INDICES && names[i]; i++)
    if (*names[i])
      *phrase = accord_phrase("%s%s%s = %ld", phrase->text, *phrase->text ? ", " : "", names[i],
                              iteration->indices[i]);
}

AccordPhrase accord_phrase_position(const Position *position) {
  AccordPhrase phrase = {""};
  for (uint32_t i = 0; i < position->count; i++)
    if (position->loops[i].has_started)
      add_indices(&phrase, &position->loops[i]);
  return phrase;
}

static bool is_users(AccordPlace place) {
  size_t own_tree = strlen(__FILE__) - strlen("checker/words/opening.c");
  return place.line && strncmp(place.file, __FILE__, own_tree) != 0 &&
         !accord_is_system_header(place.file) && place.file[0] != '.';
}

static AccordPlace from_folder(AccordPlace place, const char *folder) {
  size_t length = strlen(folder);
  if (!strncmp(place.file, folder, length) && place.file[length] == '/')
    return (AccordPlace){place.file + length + 1, folder, place.line, 0};
  return place;
}

// The user's lines on the host's stack, from the caller of the function that holds the access.
static Callers find_callers(const Access *access) {
  Callers callers = {0};
  if (!access->caller)
    return callers;
  void *frames[MOST_FRAMES];
  int count = backtrace(frames, MOST_FRAMES), next = 0;
  while (next < count && frames[next] != access->caller)
    next++;
  count -= access->flags & ACCORD_CHECK_FORTRAN ? FORTRAN_STARTING_FRAMES : STARTING_FRAMES;
  for (next++; next < count && callers.count < MOST_CALLERS; next++) {
    AccordPlace place = accord_place_of_call(frames[next]);
    if (is_users(place))
      callers.places[callers.count++] = from_folder(place, access->actor.site->folder);
  }
  return callers;
}

static void note_call(AccordFinding *finding, AccordPlace place, const char *callee) {
  accord_finding_note(finding, place, "`%s` is called here", callee);
}

static void add_inlined_calls(AccordFinding *finding, const AccordCheckSite *site) {
  for (int64_t i = 1; site && i < site->frame_count; i++)
    note_call(finding, accord_frame_place(site, i), site->frames[i - 1].function);
}

static void add_device_context(AccordFinding *finding, const Incident *incident,
                               const char *outer_name) {
  const Actor *actor = &incident->access.actor;
  if (!actor->site || !actor->cause.site)
    return;
  accord_detail_construct(finding, actor->cause.site,
                          accord_phrase_position(&incident->position).text);
  if (outer_name)
    accord_finding_detail(finding, "the data is that of `%s`", outer_name);
  add_inlined_calls(finding, actor->site);
  for (uint32_t i = incident->call_count; i--;) {
    const AccordCheckSite *call = incident->calls[i];
    if (!call->frame_count)
      continue;
    note_call(finding, accord_source_place(call), call->name);
    add_inlined_calls(finding, call);
  }
}

static void add_compilers_notes(AccordFinding *finding, const AccordCheckSite *site) {
  if (!site)
    return;
  for (const AccordCheckNote *note = site->notes; note && note->text; note++)
    if (note->line != finding->place.line || !finding->place.file ||
        strcmp(note->file, finding->place.file) != 0)
      accord_finding_note(finding, (AccordPlace){note->file, site->folder, (uint32_t)note->line, 0},
                          "%s", note->text);
}

static AccordPhrase subject(const Actor *actor) {
  if (actor->routine)
    return accord_phrase("`%s`", actor->routine);
  if (actor->site)
    return accord_phrase(actor->is_on_host ? "the host" : "the device");
  if (accord_cause_is_directive(&actor->cause))
    return accord_phrase("this `%s` directive", accord_site_name(actor->cause.site));
  return accord_phrase("`%s`", accord_site_name(actor->cause.site));
}

static const char *verb(const Access *access) {
  if (access->is_release)
    return "frees";
  if (access->flags & ACCORD_CHECK_ATOMIC && access->flags & ACCORD_CHECK_UPDATES)
    return "updates";
  return accord_verb(access_writes(access));
}

// An access in a system header has no line of the user's, so its innermost caller stands for it.
static AccordFinding open_finding(const Incident *incident, AccordFindingKind kind,
                                  const char *object, const char *outer_name, const char *rest) {
  const Access *access = &incident->access;
  AccordPlace place = accord_actor_place(&access->actor);
  Callers callers = find_callers(access);
  size_t next = 0;
  if (!place.file && callers.count)
    place = callers.places[next++];
  AccordFinding finding = accord_finding_start(
      kind, place, "%s %s `%s`%s", subject(&access->actor).text, verb(access), object, rest);
  if (access->actor.operand)
    accord_finding_detail(&finding, "as its operand `%s`", access->actor.operand);
  if (access->actor.is_on_host)
    add_inlined_calls(&finding, access->actor.site);
  else
    add_device_context(&finding, incident, outer_name);
  add_compilers_notes(&finding, access->actor.site);
  for (; next < callers.count; next++)
    accord_finding_note(&finding, callers.places[next], "reached from the call here");
  return finding;
}

AccordFinding accord_incident_finding(const Incident *incident, AccordFindingKind kind,
                                      const char *rest) {
  return open_finding(incident, kind, accord_incident_element(incident).text,
                      accord_incident_outer_name(incident), rest);
}

// A pointer is already named in the construct's terms.
AccordFinding accord_incident_pointer_finding(const Incident *incident, AccordFindingKind kind,
                                              const char *pointer, const char *rest) {
  return open_finding(incident, kind, pointer, NULL, rest);
}
