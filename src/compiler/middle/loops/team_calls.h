// Chooses the calls that all lanes of a gang or of a worker make together, as a team.
#ifndef ACCORD_MIDDLE_LOOPS_TEAM_CALLS_H
#define ACCORD_MIDDLE_LOOPS_TEAM_CALLS_H

#include "middle/loops/plan.h"
#include "middle/routines.h"

// That of the routine which an instruction calls. It is `seq` if no team could call that.
RoutineLevel team_call_level(Value call);
// Fills in `call_levels`, so that the loops around a call leave it the levels of its routine.
// Needs: plans that have been examined.
// Spoils: nothing.
void team_calls_survey(Planner *planner);
// Marks those calls that have been left more than one lane, and says so in -Minfo.
// Needs: the levels chosen.
// Spoils: nothing.
void team_calls_mark(const Planner *planner);

// To a target that has no lanes, a marked call is an ordinary one.
bool team_call_is_marked(Value instruction);
Value *team_calls_in(Value function);
// Whose lanes make such a call.
Scope team_call_scope(Value call);
// Whether more gangs should be launched for the gang loops that its routine may have.
bool team_call_wants_gangs(Value call);
// Whether lanes could call a function of this type together, and each get its result.
bool team_can_call(Type function);

#endif
