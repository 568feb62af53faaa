// Gives team calls their room, and places a team version's private memory in its own.
#ifndef ACCORD_BACK_TEAMS_ROOMS_H
#define ACCORD_BACK_TEAMS_ROOMS_H

#include "back/lowering/lowering.h"

typedef struct TeamCall {
  Value call;
  Scope scope;
  bool wants_gangs;
} TeamCall;

// Makes the marked calls those of team versions, and gives them as a list.
// Needs: current scopes, and no guards yet.
// Spoils: the marked calls.
TeamCall *rooms_redirect_calls(Lowering *lowering);

// In a kernel: adds a room to the shared memory and to the scratch that it needs, and passes it.
// Needs: all else that it needs of both.
// Spoils: nothing.
void rooms_provide(Lowering *lowering, TeamCall *calls);

// In a team version: makes the function that tells a launch how much room it wants.
// Needs: current scopes, and private memory classified.
// Spoils: nothing.
void rooms_announce(const Lowering *lowering);
// Places there what is neither small and a lane's own, nor of a size that varies between lanes or
// workers, and passes the rest of the room on.
// Needs: current scopes, and the guards in place.
// Spoils: that storage and its releases; the scopes.
void rooms_place(Lowering *lowering, TeamCall *calls);

#endif
