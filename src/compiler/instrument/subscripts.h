// Holds each subscript of an access to its own dimension.
#ifndef ACCORD_INSTRUMENT_SUBSCRIPTS_H
#define ACCORD_INSTRUMENT_SUBSCRIPTS_H

#include "instrument/sites.h"

// For a load or a store of sim's, once its probe is built and while it has its own address.
void subscripts_check(const Probe *probe);

#endif
