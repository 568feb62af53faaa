// The steps by which the lowering of a team version differs from a kernel's.
#ifndef ACCORD_BACK_TEAMS_TEAMS_H
#define ACCORD_BACK_TEAMS_TEAMS_H

#include "back/lowering/lowering.h"

// Takes the lane's number from the parameters, and makes a worker of each warp.
// Needs: `has_workers` filled in.
// Spoils: nothing.
void team_identify_lane(Lowering *lowering);
// Takes `noalias` from the parameters through which lanes may tell each other something, and
// adds `readonly` to those that are only read, and that it does not hand on.
// Needs: current scopes.
// Spoils: nothing.
void team_limit_aliasing(const Lowering *lowering);
// Gives the bits that the scope's first lane has, if the others have zeroes.
Value team_build_broadcast(const Lowering *lowering, Value bits, int64_t bytes, Scope scope);
// Needs: all else lowered.
// Spoils: the calls that stand for shared memory.
void team_finish(const Lowering *lowering);

#endif
