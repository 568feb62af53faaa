// Keeps flang's alias tags true when a routine is inlined into device code.
#ifndef ACCORD_MIDDLE_ALIAS_TAGS_H
#define ACCORD_MIDDLE_ALIAS_TAGS_H

#include "middle/constructs/region.h"

// Widens the tags of every routine that device code, or a procedure with loop directives, can
// reach. Runs before anything is inlined.
void alias_tags_widen(Region **regions);

#endif
