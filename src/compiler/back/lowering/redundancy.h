// Makes code that all lanes run act on memory once.
#ifndef ACCORD_BACK_LOWERING_REDUNDANCY_H
#define ACCORD_BACK_LOWERING_REDUNDANCY_H

#include "back/lowering/lowering.h"

// Where lanes run the same code, lets one of them act, and makes the others wait for it.
// Needs: a kernel with lanes; current scopes; private memory classified, but not yet placed.
// Spoils: the scopes.
void redundancy_guard(Lowering *lowering);

#endif
