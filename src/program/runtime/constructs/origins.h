// What the origin of an item stands for on the device, where no clause of its own decides.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_ORIGINS_H
#define ACCORD_RUNTIME_CONSTRUCTS_ORIGINS_H

#include "runtime/constructs/construct.h"

// Finds that without mapping anything, and says whether it has. A null mapping then means that the
// origin stands for itself.
// Needs: the device's lock, and a construct whose clauses have had their turn.
bool accord_origins_resolve(const AccordConstruct *construct, const AccordItem *item,
                            AccordMapping **mapping);
// Cuts each section with a declared size down to the mapping of its origin, if there is one.
// Needs: the device's lock, and a construct that has mapped nothing yet.
void accord_origins_trim(AccordConstruct *construct);
// Notes if the table alone would not do for this operand's origin. Called once it has its place.
void accord_origins_note(AccordConstruct *construct, const AccordItem *item);

#endif
