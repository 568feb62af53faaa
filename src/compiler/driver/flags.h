// The table of flags: what each does, and its line of help.
#ifndef ACCORD_DRIVER_FLAGS_H
#define ACCORD_DRIVER_FLAGS_H

#include "driver/options.h"

// Applies one flag. Says whether it took `next`, which may be null, as its value.
bool flags_apply(Options *options, const char *word, const char *next);
void flags_print_help(void);

#endif
