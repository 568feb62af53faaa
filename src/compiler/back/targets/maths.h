// Gives a GPU's code the maths functions of libdevice.
#ifndef ACCORD_BACK_TARGETS_MATHS_H
#define ACCORD_BACK_TARGETS_MATHS_H

#include <stdbool.h>

// For the current module. Fails if libdevice is needed and missing.
// Needs: the device library linked, since it does maths too; code that the optimiser has yet to
// see.
// Spoils: the calls and remainders that it replaces; under -gpu=fastmath, denormal floats.
bool maths_link(void);

#endif
