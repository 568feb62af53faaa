// Decides what an address of sim's points into, and reports those that point at nothing. Everything
// here needs sim's lock.
#ifndef ACCORD_CHECKER_RULES_POINTERS_H
#define ACCORD_CHECKER_RULES_POINTERS_H

#include "checker/state/access.h"

// Makes the site remember what holds the access. If it is not sound, this reports it, gives it an
// address that is safe to use and returns false, or else stops the program.
// Needs: a running kernel.
// Spoils: what the site remembered; the access's shadow, offset and perhaps address.
bool accord_pointers_resolve(AccordCheckSite *site, Access *access);
// The same for a transfer or a library: sets the shadow and the offset, and never stops. The shadow
// stays null for device memory that the checker does not follow.
bool accord_pointers_locate(Access *access);
// Reports an access whose `stray` is set.
void accord_pointers_report_subscript(Access *access);

#endif
