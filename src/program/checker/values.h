// Judges the values that each side reads: unset, or replaced by the other side since.
#ifndef ACCORD_CHECKER_VALUES_H
#define ACCORD_CHECKER_VALUES_H

#include "checker/access.h"

// Long accesses and transfers are judged this many bytes at a time.
enum { VALUE_UNIT = 8 };

// Says whether an access that only copies has met unset bytes, which are then no error yet.
bool accord_values_read_on_device(const Access *access);
// `writer` is the actor's part of a mark.
void accord_values_write_on_device(const Access *access, uint8_t writer);
void accord_values_read_on_host(const Access *access);
void accord_values_write_on_host(const Access *access);
// Makes the host's reads of the region reach the checker.
void accord_values_watch(Region *region);

#endif
