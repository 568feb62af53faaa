// The parts of the sim device: its address space, and the running of lanes.
//
// All sim devices have one lock, which is held while a kernel runs. It guards everything here.
#ifndef ACCORD_RUNTIME_DEVICES_SIM_H
#define ACCORD_RUNTIME_DEVICES_SIM_H

#include "runtime/devices/watched.h"

// ---- sim.c ----

extern const AccordOperations accord_sim;

// What fresh memory holds: neither a small number nor a valid address.
enum { ACCORD_SIM_JUNK = 0xCB };

// ---- sim_space.c ----

// Reserves the range that accord_sim_start and accord_sim_size describe, the first time.
void accord_sim_reserve(void);
// Memory with a wide unmapped gap on each side, which ends where the gap begins. Null if the system
// has no more.
// Needs: the reserved range.
void *accord_sim_map(size_t bytes);
// Needs: the address and the size of one call of accord_sim_map.
void accord_sim_unmap(void *address, size_t bytes);

// The bytes from an address to the end of the memory that it is mapped in; 0 if it is in none.
size_t accord_sim_bytes_after(const void *address);

// Stack 0 serves kernels without barriers, and 1 + n serves lane n of the others. They are inside
// the range, so that device code needs no call to use them.
char *accord_sim_stack_top(uint32_t number);
size_t accord_sim_stack_bytes(uint32_t number);

// ---- sim_lanes.c ----

typedef struct AccordSimRun {
  AccordDevice *device;
  const AccordLaunch *launch;
} AccordSimRun;

// What this thread is running; both null outside sim's kernels.
extern _Thread_local AccordSimRun accord_sim_run;

// Runs all lanes to their end.
// Needs: the lock; an admitted launch; the modules' tables filled for this device.
// Spoils: the stacks, and with them the parameters and shared memory of the launch before.
void accord_sim_execute(AccordDevice *device, const AccordLaunch *launch);

// Whether the address is in the running gang's shared memory, or in its parameters.
bool accord_sim_is_shared(const void *address);

// ---- sim_limits.c ----

// Stops the program if a GPU would refuse the launch, and says how much stack its lanes get.
// Needs: its geometry.
void accord_sim_admit(AccordLaunch *launch);
// Stops the program if the range starts in sim's memory and leaves its buffer.
void accord_sim_check_range(const AccordCause *cause, const void *start, size_t bytes);

// ---- sim_faults.c ----

// Makes a fault in a kernel on this thread end in a finding.
void accord_sim_watch_faults(void);

#endif
