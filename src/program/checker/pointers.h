// Decides what a device address points into, and reports those that point at nothing.
#ifndef ACCORD_CHECKER_POINTERS_H
#define ACCORD_CHECKER_POINTERS_H

#include "checker/access.h"

// Makes the site remember what holds the access. If it is not sound, this reports it, gives it an
// address that is safe to use and returns false, or else stops the program.
bool accord_pointers_resolve(AccordCheckSite *site, Access *access);
// The same for a transfer or a library: sets the region and the offset, and never stops. The region
// stays null for device memory that the checker does not follow.
bool accord_pointers_locate(Access *access);
// Reports an access that a GPU has judged. Its region is set, but for a host pointer.
void accord_pointers_report(Access *access, AccordFindingKind kind);
// Reports an access whose `stray` is set.
void accord_pointers_report_subscript(Access *access);

#endif
