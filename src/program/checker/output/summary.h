// The last line of a checked run.
#ifndef ACCORD_CHECKER_OUTPUT_SUMMARY_H
#define ACCORD_CHECKER_OUTPUT_SUMMARY_H

#include <stdbool.h>
#include <stddef.h>

bool accord_summary_has_errors(void);
// With nothing to count, it is written only to a terminal.
void accord_summary_write(size_t suppressed_count);

#endif
