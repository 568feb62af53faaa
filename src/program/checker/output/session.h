// What becomes of findings: suppression, the JSON file, the summary and the exit status.
#ifndef ACCORD_CHECKER_OUTPUT_SESSION_H
#define ACCORD_CHECKER_OUTPUT_SESSION_H

#include "report/finding.h"

// Reads the settings.
// Needs: to be called once, before any thread reports.
void accord_session_start(void);
// Ends the program, if the user has asked for that after an error.
// Spoils: the finding.
void accord_session_report(AccordFinding *finding);
// In a kernel, holds an error back until the kernel ends, so that a race or a bad pointer which
// caused it comes first.
// Spoils: the finding.
void accord_session_defer(AccordFinding *finding);
// These two do nothing outside a kernel.
void accord_session_report_deferred(void);
void accord_session_drop_deferred(void);
// Ends the program, because it cannot safely go on.
_Noreturn void accord_session_stop(void);

#endif
