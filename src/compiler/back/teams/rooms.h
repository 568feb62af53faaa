// Places a team version's private memory in its room.
#ifndef ACCORD_BACK_TEAMS_ROOMS_H
#define ACCORD_BACK_TEAMS_ROOMS_H

#include "back/teams/callers.h"

// Makes the function that tells a launch how much room it wants.
// Needs: current scopes, and private memory classified.
// Spoils: nothing.
void rooms_announce(const Lowering *lowering);
// Places what is neither small and a lane's own, nor of a size that varies between lanes or
// workers, and passes the rest of the room on.
// Needs: current scopes, and the guards in place.
// Spoils: that storage and its releases; the scopes.
void rooms_place(Lowering *lowering, TeamCall *calls);

#endif
