// The findings that ACCORD_CHECK_SUPPRESS hides.
#ifndef ACCORD_CHECKER_OUTPUT_SUPPRESS_H
#define ACCORD_CHECKER_OUTPUT_SUPPRESS_H

#include "report/finding.h"

// Ends the program if the file cannot be read or has a mistake.
// Needs: no thread that reports yet, as nothing guards the rules.
void accord_suppress_read(const char *path);
bool accord_suppress_matches(const AccordFinding *finding);

#endif
