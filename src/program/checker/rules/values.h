// Judges the values that each side reads: unset, or replaced by the other side since.
//
// Code that the checker cannot see may write either copy. So a mark only raises a suspicion, which
// the bytes themselves must confirm:
//
// - A value is unset if it is marked so and is still the junk that its memory was filled with.
// - The device's is stale if the host's has left the snapshot, and so was written after the last
//   transfer and after the device's last write that was seen. If the device's has left it too, by
//   no write that was seen, then either may be the newer, and nothing is said.
// - The host's is stale if the device has been seen to write, and the host's still equals the
//   snapshot that was taken then.
//
// In both cases the two copies must also differ. The price is that a stale value is missed where it
// equals the new one, and then this run's result was right.
#ifndef ACCORD_CHECKER_RULES_VALUES_H
#define ACCORD_CHECKER_RULES_VALUES_H

#include "checker/state/access.h"

// These take an access within its shadow.

// Says whether an access that only copies has met unset bytes, which are then no error yet.
// Needs: sim's lock.
// Spoils: the marks and snapshot of bytes that prove to have been written unseen.
bool accord_values_read_on_device(const Access *access);
// `writer` is the actor's part of a mark.
// Needs: sim's lock. The bytes have not been written yet.
void accord_values_write_on_device(const Access *access, uint8_t writer);
// Needs: a share of the checker's lock, and a twin that is still there.
void accord_values_read_on_host(const Access *access);
void accord_values_write_on_host(const Access *access);

#endif
