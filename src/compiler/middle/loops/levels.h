// Chooses the gangs, workers and lanes that each parallel loop is shared among.
#ifndef ACCORD_MIDDLE_LOOPS_LEVELS_H
#define ACCORD_MIDDLE_LOOPS_LEVELS_H

#include "middle/loops/plan.h"

// Fills in each plan's levels, and collapses further loops where that helps.
// Needs: plans that have been examined, and their forest still current.
// Spoils: the builder's place. It leaves dead code in preheaders; the forest holds.
void levels_choose(Planner *planner);
// Whether the construct says how many workers or lanes a gang should have.
bool levels_are_sized(const Planner *planner);
// Reports a loop that is declared independent but has no trip count.
// Needs: the levels chosen.
// Spoils: nothing.
void levels_check_uncounted(const Planner *planner, const Plan *plan);

#endif
