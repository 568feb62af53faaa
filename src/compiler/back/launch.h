// Makes a kernel's entry points, and the host code that launches it.
#ifndef ACCORD_BACK_LAUNCH_H
#define ACCORD_BACK_LAUNCH_H

#include "middle/kernels/kernel.h"

typedef struct EntryPoint {
  Value lanes;   // the function for nvidia and sim, which device modules take over
  Value checked; // in a checked build, the one for sim instead
  Value sim;     // what the host module calls the sim version until that is linked in
  Value record;  // its AccordKernel
  Type parameters;
  int64_t shared_bytes;
  bool is_unrolled;
  Location location;
} EntryPoint;

// `module_record` is the unit's AccordModule.
EntryPoint launch_build(Kernel *kernel, Value module_record);
// Whether they are too large to be passed by value.
bool launch_has_far_parameters(const EntryPoint *entry);
// Adds to the flags that the runtime sees.
void launch_add_flags(const EntryPoint *entry, unsigned flags);
// Ends symbols that must differ from those of every other object.
extern const char *unit_tag;
// Sets it.
void launches_start(void);

#endif
