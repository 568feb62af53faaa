// Checks what host code reads and writes.
#ifndef ACCORD_CHECKER_ENTRIES_HOST_H
#define ACCORD_CHECKER_ENTRIES_HOST_H

#include "checker/state/access.h"

// Says whether the memory may be touched.
// Needs: none of the checker's lock without sim's, which this may take.
// Spoils: the access's shadow and offset.
bool accord_host_check(Access *access);

#endif
