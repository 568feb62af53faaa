// Words the findings about accesses that miss their data, on sim and on a GPU alike.
#ifndef ACCORD_CHECKER_WORDS_STRAYS_H
#define ACCORD_CHECKER_WORDS_STRAYS_H

#include "checker/state/incident.h"

// Where the pointer of an access came from.
typedef struct Provenance {
  bool has_parent;
  AccordHistory parent; // the device memory that it was loaded from
  bool is_unset;        // what is stored there is junk
  bool is_null_on_host;
  // What the host's own pointer leads to, if a mapping holds it; otherwise what the address does.
  AccordHistory target;
  AccordHostObject object;
} Provenance;

AccordFinding accord_describe_foreign(const Incident *incident, const Provenance *provenance);
// Needs: the memory that was deleted.
AccordFinding accord_describe_deleted(const Incident *incident, const Provenance *provenance);
AccordFinding accord_describe_outside(const Incident *incident);

#endif
