// The side of the convention that calls.
#ifndef ACCORD_BACK_TEAMS_CALLERS_H
#define ACCORD_BACK_TEAMS_CALLERS_H

#include "back/lowering/lowering.h"
#include "back/teams/convention.h"

typedef struct TeamCall {
  Value call;
  Scope scope;
  bool wants_gangs;
} TeamCall;

// Makes the marked calls those of team versions, and gives them as a list.
// Needs: current scopes; private memory classified, and no guards yet.
// Spoils: the marked calls.
TeamCall *callers_redirect(Lowering *lowering);
// In a kernel: adds a room to the shared memory and to the scratch that it needs, and passes it.
// Needs: all else that it needs of both.
// Spoils: nothing.
void callers_provide_room(Lowering *lowering, TeamCall *calls);
// Also ends the call with a barrier. The room is that of the whole gang, or of the whole team.
// Needs: the builder before the call.
void callers_pass_team(const Lowering *lowering, TeamCall call, Room room);

#endif
