// Errors that only the lowered text has, such as an unknown variable in a clause.
#ifndef ACCORD_DRIVER_REWORD_H
#define ACCORD_DRIVER_REWORD_H

#include "driver/options.h"

// Reports the errors in clang's or flang's `messages` against the user's own lines.
void reword_failure(const char *messages, const Source *source, Directive **directives);

#endif
