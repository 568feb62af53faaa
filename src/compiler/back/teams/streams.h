// Lets a team version overlap the loads of its light sequential loops.
#ifndef ACCORD_BACK_TEAMS_STREAMS_H
#define ACCORD_BACK_TEAMS_STREAMS_H

#include "llvm/ir.h"

// Asks the optimiser to unroll them.
// Needs: a lowered team version, whose loops have latches.
// Spoils: nothing.
void streams_unroll(Value version);

#endif
