// Explains accesses that leave their array, come after its end, or never had it on the device.
#include "checker/words/strays.h"

#include "abi/machine.h"
#include "checker/words/elements.h"
#include "checker/words/names.h"
#include "checker/words/opening.h"
#include "runtime/explanations/foreign.h"
#include "runtime/memory/heap.h"

#include <assert.h>
#include <string.h>

// ---- Through a pointer that is not the device's ----

static const char *path_of(const Incident *incident) {
  const AccordCheckSite *site = incident->access.actor.site;
  if (site && site->pointer)
    return site->pointer;
  return accord_incident_name(incident);
}

static AccordForeignValue value_of(const Access *access, const Provenance *provenance) {
  const char *pointer = access->origin ? access->origin : access->address;
  if ((uintptr_t)pointer < ACCORD_NULL_BYTES)
    return ACCORD_FOREIGN_NULL;
  return provenance->is_unset ? ACCORD_FOREIGN_UNSET : ACCORD_FOREIGN_HOST;
}

static AccordForeignSource source_of(const Access *access, const Provenance *provenance) {
  if (provenance->parent.serial)
    return ACCORD_FOREIGN_IN_MAPPING;
  if (accord_heap_is_managed(access->holder))
    return ACCORD_FOREIGN_IN_MANAGED_MEMORY;
  return access->actor.site ? ACCORD_FOREIGN_IN_KERNEL : ACCORD_FOREIGN_IN_CALL;
}

static AccordForeignPointer pointer_of(const Incident *incident, const Provenance *provenance) {
  const Access *access = &incident->access;
  const AccordCheckSite *site = access->actor.site;
  return (AccordForeignPointer){.path = path_of(incident),
                                .value = value_of(access, provenance),
                                .source = source_of(access, provenance),
                                .user = access->actor.cause,
                                .is_fortran = accord_incident_is_fortran(incident),
                                .is_to_one_object =
                                    site && !site->array && !(site->flags & ACCORD_CHECK_CONTAINER),
                                .is_only_read = !access_writes(access),
                                .is_null_on_host = provenance->is_null_on_host,
                                .parent = provenance->parent,
                                .target = provenance->target,
                                .object = provenance->object};
}

// A library knows no pointer by name, but the mapping that its address bypasses may have one.
AccordFinding accord_describe_foreign(const Incident *incident, const Provenance *provenance) {
  const Actor *actor = &incident->access.actor;
  AccordForeignPointer pointer = pointer_of(incident, provenance);
  AccordPhrase name = accord_foreign_name(pointer.path);
  if (!actor->site)
    name = accord_phrase("%s", accord_actor_name(actor, &provenance->target));
  AccordFinding finding = accord_incident_pointer_finding(
      incident, ACCORD_FINDING_HOST_POINTER, name.text, accord_foreign_way(pointer.value));
  if (actor->site && !strstr(name.text, accord_incident_name(incident)))
    accord_finding_detail(&finding, "the access is to `%s`", accord_incident_name(incident));
  accord_explain_foreign(&finding, &pointer);
  return finding;
}

// ---- After the end ----

AccordFinding accord_describe_deleted(const Incident *incident, const Provenance *provenance) {
  assert(incident->has_memory);
  AccordFinding finding =
      accord_incident_finding(incident, ACCORD_FINDING_USE_AFTER_FREE, ACCORD_AFTER_DELETION);
  accord_explain_deletion(&finding, &incident->memory,
                          provenance->has_parent ? &provenance->parent : NULL);
  return finding;
}

// ---- Out of bounds ----

// Whether the access is to a part of the host's object that was left out of the mapping.
static bool is_left_out(const Incident *incident) {
  const Access *access = &incident->access;
  const AccordHistory *memory = &incident->memory;
  size_t bytes;
  if (!incident->has_memory || access->stray || memory->is_managed)
    return false;
  if (accord_shape_bytes(&incident->shape, &bytes))
    return access_is_within(access, access->origin, bytes);
  if (!memory->host)
    return false;
  const char *on_host = memory->host + (access->address - memory->address);
  return (size_t)(on_host - memory->object.start) < memory->object.bytes;
}

static AccordPhrase what_is_left(const Incident *incident) {
  AccordPhrase bounds = accord_incident_bounds(incident);
  if (is_left_out(incident))
    return accord_phrase(", outside the part that is on the device");
  if (*bounds.text)
    return accord_phrase(", outside `%s`", bounds.text);
  if (incident->access.stray)
    return accord_phrase(" with a subscript that is out of bounds");
  if (incident->has_memory)
    return accord_phrase(", outside %s", accord_history_title(&incident->memory).text);
  return accord_phrase(", outside all of its data");
}

static void add_distance(AccordFinding *finding, const Incident *incident) {
  const Access *access = &incident->access;
  const AccordHistory *memory = &incident->memory;
  const AccordCheckArray *array = access_array(access);
  ptrdiff_t offset = access->address - memory->address;
  if (access_is_within(access, memory->address, memory->bytes))
    return;
  if (array && array->rank == 1 && array->element_bytes > 0 && !memory->is_private)
    accord_finding_detail(finding, "the device has %zu elements, and this is at offset %td in them",
                          memory->bytes / array->element_bytes, offset / array->element_bytes);
  else
    accord_finding_detail(finding, "the device has %s, and this is %s at offset %td",
                          accord_text_size(memory->bytes).text,
                          accord_text_size(access->bytes).text, offset);
}

static void add_stray(AccordFinding *finding, const Stray *stray) {
  int64_t excess = stray->steps - stray->count + 1;
  const char *side = "past the end";
  if (stray->steps < 0) {
    excess = -stray->steps;
    side = "before the start";
  }
  accord_finding_detail(finding, "a subscript is %ld %s of its dimension, which has %ld elements",
                        excess, side, stray->count);
}

// As where a method of a base class has mapped `this`.
static bool is_member_of_larger_object(const Incident *incident) {
  const AccordCheckSite *site = incident->access.actor.site;
  return incident->memory.serial && site && !site->array && !incident->access.stray && site->name &&
         accord_is_member_of_this(site->name) &&
         !strcmp(accord_cause_name(&incident->memory.made), "this");
}

static bool is_before_assumed_shape(const Access *access) {
  const AccordCheckArray *array = access_array(access);
  if (!array || !(array->flags & ACCORD_ARRAY_DESCRIBED) || array->dimensions[0].lower != 1)
    return false;
  return access->stray ? access->stray->steps < 0 : access->address < access->origin;
}

static void help_outside(AccordFinding *finding, const Incident *incident) {
  const Access *access = &incident->access;
  const AccordHistory *memory = &incident->memory;
  const char *name = accord_incident_name(incident);
  if (is_member_of_larger_object(incident))
    accord_finding_help(finding, "map the whole object before %s, which maps only a base class",
                        accord_phrase_cause(&memory->made).text);
  else if (is_left_out(incident))
    accord_finding_help(finding, "widen %s at %s to cover every element that is used",
                        accord_history_title(memory).text, accord_phrase_cause(&memory->made).text);
  else if (is_before_assumed_shape(access))
    accord_finding_help(finding,
                        "an assumed-shape array starts at 1, whatever the caller's bounds: declare "
                        "the lower bound, as in `%s(0:%s)`, or mend the subscript",
                        name, access_array(access)->rank > 1 ? ", ..." : "");
  else if (access->actor.site)
    accord_finding_help(finding, "check the subscripts and loop bounds against the size of `%s`",
                        name);
  else
    accord_finding_help(finding, "check the sizes in the call against the size of `%s`", name);
}

AccordFinding accord_describe_outside(const Incident *incident) {
  AccordFinding finding =
      accord_incident_finding(incident, ACCORD_FINDING_OUT_OF_BOUNDS, what_is_left(incident).text);
  if (incident->access.stray)
    add_stray(&finding, incident->access.stray);
  else if (incident->has_memory)
    add_distance(&finding, incident);
  if (incident->has_memory)
    accord_note_history(&finding, &incident->memory);
  help_outside(&finding, incident);
  return finding;
}
