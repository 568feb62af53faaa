// The report of -Minfo.
#ifndef ACCORD_MIDDLE_INFO_H
#define ACCORD_MIDDLE_INFO_H

#include "support/diagnostic.h"

// Collects a line.
ACCORD_PRINTF(3) void info_add(const char *function, Location where, const char *format, ...);
// Says which directives are hints that have no effect.
void info_add_unused_hints(void);
// On and then off again, around the compiling of a second version of a construct.
void info_mute(bool mute);
void info_print(void);

#endif
