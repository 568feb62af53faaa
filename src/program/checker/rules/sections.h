// Finds sections that leave the host's object.
#ifndef ACCORD_CHECKER_RULES_SECTIONS_H
#define ACCORD_CHECKER_RULES_SECTIONS_H

#include "runtime/constructs/construct.h"

// Stops the program at such a section, before the runtime would copy it.
// Needs: the device's lock.
// Spoils: nothing.
void accord_sections_check(const AccordConstruct *construct, const AccordItem *item);

#endif
