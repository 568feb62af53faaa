// Finds the shared libraries that a link has used.
#ifndef ACCORD_DRIVER_LIBRARIES_H
#define ACCORD_DRIVER_LIBRARIES_H

#include "driver/words.h"

// The paths of those with these names, as far as the link's arguments lead to them.
Words libraries_find(Words names, Words arguments);

#endif
