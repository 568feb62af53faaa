// Lets a kernel set the width of its own workers, where only it knows the length of their rows.
#ifndef ACCORD_BACK_LOWERING_WIDTHS_H
#define ACCORD_BACK_LOWERING_WIDTHS_H

#include "back/lowering/lowering.h"

// Does nothing if the launch can choose, or if rows differ in length.
// Needs: the private memory classified, and no use of the lowering's `lane` and `lanes` yet.
// Spoils: those two, which are then known only from the gang nest on.
void widths_choose(Lowering *lowering);

#endif
