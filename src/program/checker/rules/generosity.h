// Warns of what works only because this compiler does more than the standard asks. Both need the
// device's lock.
#ifndef ACCORD_CHECKER_RULES_GENEROSITY_H
#define ACCORD_CHECKER_RULES_GENEROSITY_H

#include "runtime/constructs/construct.h"

// For the cause of a new mapping: an implicit `this`, or an extent that was inferred.
void accord_generosity_check_mapping(const AccordCause *cause);
// For an update of an object with an attached pointer, which the runtime spares.
void accord_generosity_check_update(const AccordConstruct *construct, const AccordItem *item);

#endif
