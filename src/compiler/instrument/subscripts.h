// Holds each subscript of an access to its own dimension.
#ifndef ACCORD_INSTRUMENT_SUBSCRIPTS_H
#define ACCORD_INSTRUMENT_SUBSCRIPTS_H

#include "instrument/sites.h"

// For an access of sim's.
// Needs: its probe built, and its address not yet replaced by the checker's.
// Spoils: nothing; it adds no block to the function.
void subscripts_check(const Probe *probe);

#endif
