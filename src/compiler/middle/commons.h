// Fortran's common blocks, and the globals that hold a set of equivalenced variables.
#ifndef ACCORD_MIDDLE_COMMONS_H
#define ACCORD_MIDDLE_COMMONS_H

#include "middle/variables.h"

// Gives each member a global of its own, until commons_join. A procedure that has
// constructs gets the members of its own layout, so two of these globals may overlap.
// Needs: variables_start and routines_find, and every marker still there.
// Spoils: constant expressions on a block, which become instructions. No pass may inline host code
// or optimise the module until the join.
void commons_split(void);
// Takes those globals back.
// Needs: device code gathered, since it reaches each member by itself.
// Spoils: the members' globals, which are deleted.
void commons_join(void);
// The block that a member's global stands for a part of; null for any other value.
Value commons_block_of(Value global);
// Those that overlap a member's global, itself included. Any other global is alone.
Value *commons_overlapping(Value global);

#endif
