// The line on a terminal that shows how far a long run has come.
#ifndef ACCORD_CHECKER_OUTPUT_PROGRESS_H
#define ACCORD_CHECKER_OUTPUT_PROGRESS_H

#include "abi/abi.h"

void accord_progress_start(void);
// Whether someone is watching: standard error is a terminal, and this is the first rank.
bool accord_progress_has_terminal(void);
// A launch has begun, or has run so many more iterations.
// Needs: sim's lock.
void accord_progress_launch(const AccordSite *site);
void accord_progress_iterations(const AccordSite *site, uint64_t count);
// Makes way for other text.
void accord_progress_clear(void);

#endif
