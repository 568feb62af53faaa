// What the user calls the data of an access, and in which language.
#ifndef ACCORD_CHECKER_WORDS_NAMES_H
#define ACCORD_CHECKER_WORDS_NAMES_H

#include "checker/state/incident.h"

// The variable, without subscripts. The memory names it where the actor cannot, and may be empty.
const char *accord_actor_name(const Actor *actor, const AccordHistory *memory);
const char *accord_incident_name(const Incident *incident);
// What the construct calls the data of an access in a routine; null unless that is another name.
const char *accord_incident_outer_name(const Incident *incident);
// The variable as a directive of the construct would name it.
const char *accord_incident_clause_name(const Incident *incident);
// The same with a section, where it needs one.
AccordPhrase accord_incident_operand(const Incident *incident);
bool accord_incident_is_fortran(const Incident *incident);
const char *accord_incident_sentinel(const Incident *incident);

#endif
