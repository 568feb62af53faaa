// The opening of every finding about an access: who did what, and how the program came there.
#ifndef ACCORD_CHECKER_WORDS_OPENING_H
#define ACCORD_CHECKER_WORDS_OPENING_H

#include "checker/state/incident.h"

// Starts an error whose headline is `the device reads `a[3]`` and then the rest, with the
// construct, the iteration and the calls that led there.
// Needs: for an access of the host's, to be called below the entry point that made it.
AccordFinding accord_incident_finding(const Incident *incident, AccordFindingKind kind,
                                      const char *rest);
// The same with the name of a pointer in place of the element.
AccordFinding accord_incident_pointer_finding(const Incident *incident, AccordFindingKind kind,
                                              const char *pointer, const char *rest);
// `i = 3, j = 0`; empty outside loops.
AccordPhrase accord_phrase_position(const Position *position);

#endif
