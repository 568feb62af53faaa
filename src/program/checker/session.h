// What becomes of findings: suppression, the JSON file, the summary and the exit status.
#ifndef ACCORD_CHECKER_SESSION_H
#define ACCORD_CHECKER_SESSION_H

#include "report/finding.h"
#include "runtime/explanations/cause.h"

// Reads the settings.
void accord_session_start(void);
// Both free the finding.
void accord_session_report(AccordFinding *finding);
// In a kernel, holds the finding back until the kernel ends, so that a race or a bad pointer which
// caused it comes first.
void accord_session_defer(AccordFinding *finding);
void accord_session_report_deferred(void);
void accord_session_drop_deferred(void);
// Ends the program, because it cannot safely go on.
_Noreturn void accord_session_stop(void);
// Shows on a terminal that a launch has begun, or has run so many more iterations.
void accord_session_progress(const AccordSite *site, uint64_t iterations);

// ---- suppress.c ----

void accord_suppress_read(const char *path);
bool accord_suppress_matches(const AccordFinding *finding);

// ---- json.c ----

void accord_json_open(const char *path);
void accord_json_write(const AccordFinding *finding);

#endif
