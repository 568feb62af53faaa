// The environment variables, read once.
#ifndef ACCORD_RUNTIME_SETTINGS_H
#define ACCORD_RUNTIME_SETTINGS_H

#include <stdint.h>

// Whatever is not set is null or 0, but for the device's number, which is -1.
typedef struct AccordSettings {
  const char *device_type, *profiling_libraries, *trace;
  int64_t device_number, cores, sim_devices, sim_seed;
  int64_t time, notify, synchronous, oversubscribes;
  int64_t heap_bytes, stack_bytes, sim_bytes;
} AccordSettings;

const AccordSettings *accord_settings(void);

#endif
