// Finds iterations, gangs and threads that race. clock.h has the argument. Everything here needs
// sim's lock and a running kernel.
#ifndef ACCORD_CHECKER_RULES_RACES_H
#define ACCORD_CHECKER_RULES_RACES_H

#include "checker/state/access.h"

// Checks and records an access. One write in each cell is enough, by the argument for a read in
// cells.h: a write that races with the one that it replaces has been reported already.
// Needs: an access within its shadow, whose marks still name the last writer.
// Spoils: what sites remember of the shadow, if the access is finer than its cells.
void accord_races_visit(const Access *access);
// Reports the read of a scalar that holds what an earlier iteration left.
void accord_races_report_carried(const AccordCheckSite *site);

#endif
