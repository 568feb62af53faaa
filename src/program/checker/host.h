// Checks what host code reads and writes.
#ifndef ACCORD_CHECKER_HOST_H
#define ACCORD_CHECKER_HOST_H

#include "checker/access.h"

// Says whether the memory may be touched.
bool accord_host_check(Access *access);
// Checks each run of a Fortran descriptor's elements, and stops the program if one is not safe.
void accord_check_elements(Access access, const void *descriptor, bool (*check)(Access *access));

#endif
