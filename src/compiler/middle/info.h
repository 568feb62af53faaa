// The report of -Minfo.
#ifndef ACCORD_MIDDLE_INFO_H
#define ACCORD_MIDDLE_INFO_H

#include "support/diagnostic.h"

struct Directive;

// Collects a line.
ACCORD_PRINTF(3) void info_add(const char *function, Location where, const char *format, ...);
// Says of each cache directive and tile clause that it has no effect.
void info_add_unused_hints(void);
// These take that back, or add the reason. They do nothing for another directive.
void info_use_hint(const struct Directive *directive);
void info_explain_hint(const struct Directive *directive, const char *reason);
// On and then off again, around the compiling of a second version of a construct.
void info_mute(bool mute);
void info_print(void);

#endif
