// Reports the findings of a running program, each site once.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_REPORTING_H
#define ACCORD_RUNTIME_EXPLANATIONS_REPORTING_H

#include "report/finding.h"

// Whether a finding of this kind and severity has been reported on this line.
bool accord_finding_is_repeat(AccordFindingKind kind, bool is_warning, AccordPlace place);
// Prints the finding on standard error unless it is a repeat, and frees it. Says whether it
// printed. It does not end the program. Any thread may call it.
bool accord_finding_report(AccordFinding *finding);
// How many have been printed.
size_t accord_finding_count(AccordFindingKind kind, bool is_warning);
// The filter sees each finding that is not a repeat, and returns false to keep it from being
// printed and counted. Set it before any thread reports.
void accord_finding_set_filter(bool (*filter)(const AccordFinding *finding));

#endif
