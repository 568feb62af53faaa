// Reports host code that uses a device address.
#ifndef ACCORD_CHECKER_RULES_DEVICE_ADDRESSES_H
#define ACCORD_CHECKER_RULES_DEVICE_ADDRESSES_H

#include "checker/state/access.h"

// Says whether the memory is still there to be touched.
// Needs: a share of the checker's lock, and an address of sim's.
// Spoils: the access's shadow and offset.
bool accord_device_address_check(Access *access);

#endif
