// Keeps the updates of one fixed element in a register.
#ifndef ACCORD_BACK_ATOMICS_REGISTERS_H
#define ACCORD_BACK_ATOMICS_REGISTERS_H

#include "back/lowering/lowering.h"

// Takes the updates that have this tag.
// Needs: the shares; for lanes, the guards in place and storage placed.
// Spoils: the scopes, and those updates.
void registers_keep_tallies(Lowering *lowering, const char *keeper);

#endif
