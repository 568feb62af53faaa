// The host and multicore devices, which run gangs of one lane on the host's own memory.
#ifndef ACCORD_RUNTIME_DEVICES_CPU_H
#define ACCORD_RUNTIME_DEVICES_CPU_H

#include "runtime/device.h"

extern const AccordOperations accord_host, accord_multicore;

size_t accord_host_memory(void);

#endif
