// The types of device, and the parts that some of them play in the choice among them.
#ifndef ACCORD_RUNTIME_DEVICES_TYPES_H
#define ACCORD_RUNTIME_DEVICES_TYPES_H

#include "runtime/device.h"

// In order of preference.
extern const AccordOperations *const accord_types[ACCORD_DEVICE_TYPES];
extern const AccordOperations *const accord_accelerator_type; // what `not_host` means
extern const AccordOperations *const accord_local_type;       // runs on the calling thread
extern const AccordOperations *const accord_checking_type;    // the default of a checked program

// Takes the next type out of the ACCORD_ON_* bits of a device_type clause, and gives the name that
// the program used for it, or acc_device_none once there are no more.
acc_device_t accord_types_take(uint32_t *bits);

#endif
