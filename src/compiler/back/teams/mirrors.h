// Lets a routine that only reads a small variable get each lane's own copy of it.
#ifndef ACCORD_BACK_TEAMS_MIRRORS_H
#define ACCORD_BACK_TEAMS_MIRRORS_H

#include "back/lowering/lowering.h"

// Needs: current scopes; private memory classified; the calls redirected, and no guards yet.
// Spoils: nothing. It adds to `per_lane` and `needed_if`, but adds no block.
void mirrors_add(Lowering *lowering);
// Decides which copy each call gets, by the routines that the module now has.
// Needs: a target's module, before team versions are inlined.
// Spoils: the functions that have such calls, as ir_run_passes does.
void mirrors_choose(void);

#endif
