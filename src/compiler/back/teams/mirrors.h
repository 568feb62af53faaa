// Lets a routine that only reads a small variable get each lane's own copy of it.
#ifndef ACCORD_BACK_TEAMS_MIRRORS_H
#define ACCORD_BACK_TEAMS_MIRRORS_H

#include "back/lowering/lowering.h"

// Needs: current scopes; private memory classified; the calls redirected, and no guards yet.
// Spoils: nothing. It adds to `per_lane`, but adds no block.
void mirrors_add(Lowering *lowering);
// Decides which copy each call gets, by the routines that the module now has.
// Needs: a target's module, before team versions are inlined.
// Spoils: the questions that mirrors_add has left.
void mirrors_choose(void);

#endif
