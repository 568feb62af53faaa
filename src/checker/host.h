// Checks what host code reads and writes.
#ifndef ACCORD_CHECKER_HOST_H
#define ACCORD_CHECKER_HOST_H

#include "checker/access.h"

// Says whether the memory may be touched.
bool accord_host_check(Access *access);

#endif
