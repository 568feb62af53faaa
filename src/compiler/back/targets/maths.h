// Gives a GPU's code the maths functions of libdevice.
#ifndef ACCORD_BACK_TARGETS_MATHS_H
#define ACCORD_BACK_TARGETS_MATHS_H

#include <stdbool.h>

// For the current module, before the optimiser. Fails if libdevice is needed and missing.
bool maths_link(void);

#endif
