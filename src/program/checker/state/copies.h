// Carries marks and snapshots along as values are copied between the host and the device. The first
// three take the device's side of one row of a transfer, before the bytes move. All need all of the
// checker's lock.
#ifndef ACCORD_CHECKER_STATE_COPIES_H
#define ACCORD_CHECKER_STATE_COPIES_H

#include "checker/state/shadow.h"

// From the twin, and to it.
// Needs: a row within a shadow whose twin is still there.
// Spoils: the row's marks and snapshot.
void accord_copies_upload(const Access *access);
void accord_copies_download(const Access *access);
// Follows unset values into other host memory, if that has no mapping.
// Spoils: the ghosts there.
void accord_copies_leave_junk(const Access *access, char *to);
// A new mapping takes over from the ghosts of earlier ones.
// Spoils: those ghosts.
void accord_copies_inherit(Shadow *shadow);
// Whether a mapping that ends now leaves the host with a value that it must not read.
// Needs: a shadow whose twin is still there.
// Spoils: the marks of what the device wrote without changing it.
bool accord_copies_leave_bad_values(Shadow *shadow);

#endif
