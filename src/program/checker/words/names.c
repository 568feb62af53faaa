// Chooses among the names that a site, a directive and a declaration give to the same data.
#include "checker/words/names.h"

#include <string.h>

static const char *memory_name(const AccordHistory *memory) {
  if (accord_cause_is_named(&memory->made))
    return accord_cause_name(&memory->made);
  return memory->variable;
}

const char *accord_actor_name(const Actor *actor, const AccordHistory *memory) {
  if (actor->site && actor->site->name && *actor->site->name)
    return actor->site->name;
  if (actor->site && actor->site->pointer)
    return actor->site->pointer;
  if (accord_cause_is_named(&actor->cause))
    return accord_cause_name(&actor->cause);
  if (memory_name(memory))
    return memory_name(memory);
  return actor->operand ? actor->operand : "the data";
}

const char *accord_incident_name(const Incident *incident) {
  return accord_actor_name(&incident->access.actor, &incident->memory);
}

// The compiler has followed the pointer only through the routines that it inlined.
static const char *name_in_construct(const Incident *incident) {
  const AccordCheckSite *site = incident->access.actor.site;
  if (incident->call_count && incident->has_memory)
    return memory_name(&incident->memory);
  return site->frame_count > 1 ? site->pointer : NULL;
}

const char *accord_incident_outer_name(const Incident *incident) {
  const Actor *actor = &incident->access.actor;
  if (!actor->site || actor->is_on_host || !actor->site->name)
    return NULL;
  const char *name = name_in_construct(incident);
  if (!name || strstr(actor->site->name, name) || strstr(actor->site->name, "this->"))
    return NULL;
  return name;
}

// Only a variable as a whole can stand for what the construct passed.
static bool is_whole_variable(const Incident *incident) {
  const AccordCheckSite *site = incident->access.actor.site;
  return site && !strpbrk(accord_incident_name(incident), "%.>") &&
         !(site->member && *site->member);
}

const char *accord_incident_clause_name(const Incident *incident) {
  const char *outer = accord_incident_outer_name(incident);
  if (outer && is_whole_variable(incident))
    return accord_without_this(outer);
  return accord_without_this(accord_incident_name(incident));
}

// Whether the clause that mapped the data has an operand that can be repeated for it.
static bool can_repeat_clause(const Incident *incident, const char *name) {
  const AccordCause *made = &incident->memory.made;
  return accord_cause_is_named(made) && accord_cause_is_directive(made) &&
         !(made->operand->flags & ACCORD_OPERAND_POINTER) &&
         (!strcmp(accord_cause_name(made), name) ||
          incident->access.flags & ACCORD_CHECK_CONTAINER);
}

static bool needs_section(const Access *access) {
  const AccordCheckArray *array = access_array(access);
  return !(access->flags & ACCORD_CHECK_FORTRAN) && array && array->rank &&
         array->dimensions[array->rank - 1].count == ACCORD_CHECK_UNKNOWN;
}

AccordPhrase accord_incident_operand(const Incident *incident) {
  const Access *access = &incident->access;
  const char *name = accord_incident_clause_name(incident);
  if (can_repeat_clause(incident, name))
    return accord_phrase("%s", accord_cause_text(&incident->memory.made));
  if (!needs_section(access))
    return accord_phrase("%s", name);
  const AccordCheckArray *array = access_array(access);
  bool starts_memory = incident->has_memory && access->origin == access->address - access->offset;
  if (starts_memory && array->rank == 1 && array->element_bytes > 0)
    return accord_phrase("%s[0:%zu]", name, incident->memory.bytes / array->element_bytes);
  return accord_phrase("%s[0:n]", name);
}

// A call of a library does not say which language it came from, so whatever made the memory does.
bool accord_incident_is_fortran(const Incident *incident) {
  const Access *access = &incident->access;
  if (access->actor.site)
    return access->flags & ACCORD_CHECK_FORTRAN;
  const AccordCause *cause = &access->actor.cause;
  if (!accord_cause_is_directive(cause) && incident->has_memory)
    cause = &incident->memory.made;
  return cause->site && cause->site->is_fortran;
}

const char *accord_incident_sentinel(const Incident *incident) {
  return accord_sentinel(accord_incident_is_fortran(incident));
}
