// Response files, as gcc reads them.
#ifndef ACCORD_DRIVER_RESPONSE_H
#define ACCORD_DRIVER_RESPONSE_H

#include "driver/words.h"

// Replaces each @FILE with the words in it. Reports files that are missing or name themselves.
Words response_expand(Words arguments);

#endif
