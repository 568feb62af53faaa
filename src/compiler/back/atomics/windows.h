// Keeps a CPU thread's updates of a small array in a window on its stack.
#ifndef ACCORD_BACK_ATOMICS_WINDOWS_H
#define ACCORD_BACK_ATOMICS_WINDOWS_H

#include "back/atomics/tally.h"

// Takes a list from tallies_kept_in_nests. The windows are empty where `is_needless` holds.
// Needs: the shares.
// Spoils: the scopes. Each update stays, for the elements that its window lacks.
void windows_keep_tallies(const Tally *tallies, Value is_needless);

#endif
