// What routines ask of a launch, as the host works it out.
#ifndef ACCORD_BACK_TEAMS_DEMANDS_H
#define ACCORD_BACK_TEAMS_DEMANDS_H

#include "back/lowering/lowering.h"

typedef enum DemandField {
  // Of room: for the team, and for each of its workers and lanes.
  DEMAND_TEAM_BYTES,
  DEMAND_WORKER_BYTES,
  DEMAND_LANE_BYTES,
  DEMAND_ROW_LENGTH, // as in AccordWork
  DEMAND_FLAGS,      // ACCORD_KERNEL_GANGS and ACCORD_KERNEL_GANG_DIMENSIONS
  DEMAND_FIELDS
} DemandField;

typedef struct Demand {
  Value of[DEMAND_FIELDS]; // 64 bits each
} Demand;

// So many bytes for each owner of that scope.
typedef struct Claim {
  Value bytes;
  Scope owner;
} Claim;

// Makes the host ask the routines that a kernel calls, and pass the answer as its last arguments.
// Needs: the kernel's call, not yet made a launch.
// Spoils: its function and its call, which are replaced if it has team calls.
void demand_add_to_kernel(Kernel *kernel);
// Those parameters, in a copy of such a kernel.
Demand demand_of_kernel(Value function);
// Makes the host function by which a team version answers.
// Needs: its team calls marked, and not yet redirected.
// Spoils: nothing.
void demand_define(const Lowering *lowering, Claim *claims);

#endif
