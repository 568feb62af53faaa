// Puts accesses, the way to them, and the history of their data into the user's words.
#include "checker/access.h"

#include "checker/blocks.h"
#include "checker/launch.h"
#include "checker/races.h"

#include <execinfo.h>
#include <string.h>

enum { MOST_FRAMES = 32, MOST_CALLERS = 6 };

Phrase accord_phrase(const char *format, ...) {
  Phrase phrase;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
  va_end(arguments);
  return phrase;
}

Phrase accord_phrase_place(AccordPlace place) {
  return place.line ? accord_phrase("%s:%u", place.file, place.line)
                    : accord_phrase("%s", place.file ? place.file : "an unknown line");
}

static AccordPlace frame_place(const AccordCheckSite *site, int64_t number) {
  const AccordCheckFrame *frame = &site->frames[number];
  return (AccordPlace){frame->file, site->folder, (uint32_t)frame->line, 0};
}

AccordPlace accord_site_place(const AccordCheckSite *site) {
  return site && site->frame_count ? frame_place(site, 0) : (AccordPlace){0};
}

AccordPlace accord_actor_place(const Actor *actor) {
  AccordPlace place = accord_site_place(actor->site);
  return place.file ? place : accord_cause_place(&actor->cause);
}

bool accord_access_is_news(const Access *access, AccordFindingKind kind) {
  if (!access->actor.site)
    return !accord_finding_is_repeat(kind, false, accord_actor_place(&access->actor));
  SiteState *state = site_state(access->actor.site);
  bool is_news = !(state->reported >> kind & 1);
  state->reported |= 1U << kind;
  return is_news;
}

static bool is_named(const AccordCause *cause) {
  return cause->operand && cause->operand->name;
}

static const char *declared_name(const Region *region) {
  Block block;
  if (region->kind == REGION_MANAGED && accord_blocks_find(region->address, &block))
    return block.site->name;
  return region->declaration ? region->declaration->name : NULL;
}

const char *accord_access_name(const Access *access) {
  const Actor *actor = &access->actor;
  const Region *region = access->region;
  if (actor->site && actor->site->name && *actor->site->name)
    return actor->site->name;
  if (actor->site && actor->site->pointer)
    return actor->site->pointer;
  if (is_named(&actor->cause))
    return actor->cause.operand->name;
  if (region && is_named(&region->made))
    return region->made.operand->name;
  if (region && declared_name(region))
    return declared_name(region);
  return actor->operand ? actor->operand : "the data";
}

// What the construct calls the data of an access in a routine, if that is another name.
static const char *outer_name(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  if (!site || access->actor.is_on_host || !site->name)
    return NULL;
  const Region *region = access->region;
  const char *name = site->frame_count > 1 ? site->pointer : NULL;
  if (accord_running.call_depth && region)
    name = is_named(&region->made) ? region->made.operand->name : declared_name(region);
  return name && !strstr(site->name, name) && !strstr(site->name, "this->") ? name : NULL;
}

const char *accord_access_clause_name(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  bool is_whole =
      site && !strpbrk(accord_access_name(access), "%.>") && !(site->member && *site->member);
  const char *outer = is_whole ? outer_name(access) : NULL;
  const char *name = outer ? outer : accord_access_name(access);
  return name + (strncmp(name, "this->", strlen("this->")) ? 0 : strlen("this->"));
}

Phrase accord_access_operand(const Access *access) {
  const Region *region = access->region;
  const char *name = accord_access_clause_name(access);
  if (region && is_named(&region->made) && region->made.site->file &&
      (!strcmp(region->made.operand->name, name) || access->flags & ACCORD_CHECK_CONTAINER) &&
      !(region->made.operand->flags & ACCORD_OPERAND_POINTER))
    return accord_phrase("%s", accord_cause_text(&region->made));
  const AccordCheckArray *array = access->actor.site ? access->actor.site->array : NULL;
  if (access->flags & ACCORD_CHECK_FORTRAN || !array || !array->rank ||
      array->dimensions[array->rank - 1].count != ACCORD_CHECK_UNKNOWN)
    return accord_phrase("%s", name);
  if (region && array->rank == 1 && array->element_bytes > 0 &&
      access->origin == access->address - access->offset)
    return accord_phrase("%s[0:%zu]", name, region->bytes / array->element_bytes);
  return accord_phrase("%s[0:n]", name);
}

const char *accord_access_sentinel(const Access *access) {
  if (access->flags & ACCORD_CHECK_FORTRAN)
    return "!$acc";
  const AccordSite *site = access->actor.cause.site;
  if (!access->actor.site && !(site && site->file) && access->region)
    site = access->region->made.site;
  return accord_site_sentinel(access->actor.site ? NULL : site);
}

static bool is_users(AccordPlace place) {
  size_t own_tree = strlen(__FILE__) - strlen("checker/describe.c");
  return place.line && strncmp(place.file, __FILE__, own_tree) != 0 &&
         strncmp(place.file, "/usr/", strlen("/usr/")) != 0 &&
         !strstr(place.file, "/include/c++/") && place.file[0] != '.';
}

static AccordPlace from_folder(AccordPlace place, const char *folder) {
  size_t length = strlen(folder);
  if (!strncmp(place.file, folder, length) && place.file[length] == '/')
    return (AccordPlace){place.file + length + 1, folder, place.line, 0};
  return place;
}

// The user's lines on the host's stack, from the caller of the function that holds the access.
static size_t find_callers(const Access *access, AccordPlace *callers) {
  void *frames[MOST_FRAMES];
  int count = access->caller ? backtrace(frames, MOST_FRAMES) : 0, next = 0;
  while (next < count && frames[next] != access->caller)
    next++;
  size_t found = 0;
  // The last frames start the program or the thread; flang adds a `main` of its own.
  count -= access->flags & ACCORD_CHECK_FORTRAN ? 4 : 3;
  for (next++; next < count && found < MOST_CALLERS; next++) {
    AccordPlace place = accord_place_of_call(frames[next]);
    if (is_users(place))
      callers[found++] = from_folder(place, access->actor.site->folder);
  }
  return found;
}

static void add_inlined_calls(AccordFinding *finding, const AccordCheckSite *site) {
  for (int64_t i = 1; site && i < site->frame_count; i++)
    accord_finding_note(finding, frame_place(site, i), "`%s` is called here",
                        site->frames[i - 1].function);
}

static void add_device_context(AccordFinding *finding, const Access *access) {
  const AccordSite *site = access->actor.cause.site;
  if (!access->actor.site || !site)
    return;
  Phrase iteration = accord_races_iteration();
  accord_finding_detail(finding, "in the %s construct at %s:%u%s%s", accord_site_name(site),
                        site->file, site->line, *iteration.text ? ", iteration " : "",
                        iteration.text);
  if (outer_name(access))
    accord_finding_detail(finding, "the data is that of `%s`", outer_name(access));
  add_inlined_calls(finding, access->actor.site);
  for (uint32_t depth = accord_running.call_depth; depth--;) {
    const AccordCheckSite *call = depth < MOST_CALLS ? accord_running.calls[depth] : NULL;
    if (!call || !call->frame_count)
      continue;
    accord_finding_note(finding, accord_site_place(call), "`%s` is called here", call->name);
    add_inlined_calls(finding, call);
  }
}

static void add_notes(AccordFinding *finding, const AccordCheckSite *site) {
  for (const AccordCheckNote *note = site ? site->notes : NULL; note && note->text; note++)
    if (note->line != finding->place.line || !finding->place.file ||
        strcmp(note->file, finding->place.file) != 0)
      accord_finding_note(finding, (AccordPlace){note->file, site->folder, (uint32_t)note->line, 0},
                          "%s", note->text);
}

static Phrase subject(const Access *access) {
  const Actor *actor = &access->actor;
  if (actor->routine)
    return accord_phrase("`%s`", actor->routine);
  if (actor->site)
    return accord_phrase(actor->is_on_host ? "the host" : "the device");
  const AccordSite *site = actor->cause.site;
  return accord_phrase(site && site->file ? "this `%s` directive" : "`%s`", accord_site_name(site));
}

static const char *verb(const Access *access) {
  if (access->is_release)
    return "frees";
  if (access->flags & ACCORD_CHECK_ATOMIC && access->flags & ACCORD_CHECK_UPDATES)
    return "updates";
  return access_writes(access) ? "writes" : "reads";
}

AccordFinding accord_access_finding(const Access *access, AccordFindingKind kind,
                                    const char *rest) {
  AccordPlace callers[MOST_CALLERS], place = accord_actor_place(&access->actor);
  size_t count = find_callers(access, callers), first = !place.file && count;
  AccordFinding finding =
      accord_finding_start(kind, first ? callers[0] : place, "%s %s `%s`%s", subject(access).text,
                           verb(access), accord_shape_element(access).text, rest);
  if (access->actor.operand)
    accord_finding_detail(&finding, "as its operand `%s`", access->actor.operand);
  if (access->actor.is_on_host)
    add_inlined_calls(&finding, access->actor.site);
  else
    add_device_context(&finding, access);
  add_notes(&finding, access->actor.site);
  for (size_t i = first; i < count; i++)
    accord_finding_note(&finding, callers[i], "reached from the call here");
  return finding;
}

Phrase accord_region_title(const Region *region) {
  if (is_named(&region->made))
    return accord_phrase("`%s`", accord_cause_text(&region->made));
  if (declared_name(region))
    return accord_phrase("`%s`", declared_name(region));
  return accord_phrase("a block of %s", accord_text_size(region->bytes).text);
}

void accord_note_cause(AccordFinding *finding, const AccordCause *cause, const char *text) {
  AccordPlace place = accord_cause_place(cause);
  if (place.file)
    accord_finding_note(finding, place, "%s", text);
}

void accord_note_allocation(AccordFinding *finding, const char *host) {
  Block block;
  if (!accord_blocks_find(host, &block) || !block.site->frame_count)
    return;
  if (block.kind >= ACCORD_BLOCK_STACK && block.site->name)
    accord_finding_note(finding, accord_site_place(block.site), "`%s` is declared here, with %s",
                        block.site->name, accord_text_size(block.bytes).text);
  else if (block.site->name)
    accord_finding_note(finding, accord_site_place(block.site),
                        "the host's memory (%s) was allocated here, for `%s`",
                        accord_text_size(block.bytes).text, block.site->name);
  else
    accord_finding_note(finding, accord_site_place(block.site),
                        "the host's memory (%s) was allocated here",
                        accord_text_size(block.bytes).text);
}

static const char *making(const Region *region) {
  const AccordOperand *operand = region->made.operand;
  if (!operand || operand->action == ACCORD_DEVICEPTR)
    return "allocated on the device here";
  if (accord_cause_is_implicit(&region->made))
    return "copied to the device here, implicitly";
  if (operand->action == ACCORD_COPY || operand->action == ACCORD_COPYIN)
    return "copied to the device here";
  return operand->action == ACCORD_FIRSTPRIVATE ? "made firstprivate here"
                                                : "created on the device here, with no values";
}

void accord_note_history(AccordFinding *finding, const Region *region) {
  Phrase title = accord_region_title(region);
  if (region->declaration && region->declaration->frame_count)
    accord_finding_note(finding, accord_site_place(region->declaration),
                        "the private copy of %s starts here, with no values", title.text);
  if (region->host || region->kind == REGION_MANAGED)
    accord_note_allocation(finding, region->host ? region->host : region->address);
  accord_note_cause(finding, &region->made,
                    accord_phrase("%s was %s", title.text, making(region)).text);
  if (region->uploaded.site != region->made.site)
    accord_note_cause(finding, &region->uploaded, "it was last copied to the device here");
  accord_note_cause(finding, &region->downloaded, "it was last copied to the host here");
}
