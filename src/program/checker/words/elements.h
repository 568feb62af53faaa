// Spells the element that an access touches, and the bounds of its array.
#ifndef ACCORD_CHECKER_WORDS_ELEMENTS_H
#define ACCORD_CHECKER_WORDS_ELEMENTS_H

#include "checker/state/incident.h"

// As the user would write it: `mesh%u(3,41)`.
AccordPhrase accord_incident_element(const Incident *incident);
// `mesh%u(1:6,1:40)`; empty if the bounds are not known.
AccordPhrase accord_incident_bounds(const Incident *incident);

#endif
