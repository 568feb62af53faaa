// Reports the reads of values that nothing has set.
#ifndef ACCORD_CHECKER_RULES_UNSET_H
#define ACCORD_CHECKER_RULES_UNSET_H

#include "checker/state/access.h"

// For one value that values.c has judged.
// Needs: the lock under which it did.
void accord_unset_report(const Access *access);
// For a private scalar, which device code has judged itself.
// Needs: sim's lock and a running kernel.
void accord_unset_report_private(const AccordCheckSite *site);

#endif
