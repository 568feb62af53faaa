// Lets the gangs along the second dimension each take a slice of one row.
#ifndef ACCORD_BACK_LOWERING_SLICES_H
#define ACCORD_BACK_LOWERING_SLICES_H

#include "back/lowering/lowering.h"

// Does nothing unless the scheduler allows it, and the launch can tell when.
// Needs: the private memory classified, and no guards or barriers yet.
// Spoils: the scopes.
void slices_cut(Lowering *lowering);

#endif
