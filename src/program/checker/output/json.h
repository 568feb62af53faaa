// The file of findings that ACCORD_CHECK_JSON names.
#ifndef ACCORD_CHECKER_OUTPUT_JSON_H
#define ACCORD_CHECKER_OUTPUT_JSON_H

#include "report/finding.h"

// Ends the program if it cannot be written.
// Needs: no file that is open already.
void accord_json_open(const char *path);
// Does nothing without one. A finding leaves in one write, so ranks may share the file.
void accord_json_write(const AccordFinding *finding);

#endif
