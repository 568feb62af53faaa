// What the checker makes of the uses that library routines make of memory.
#ifndef ACCORD_INSTRUMENT_LIBRARY_CALLS_H
#define ACCORD_INSTRUMENT_LIBRARY_CALLS_H

#include "instrument/sites.h"
#include "middle/callees.h"

// A list of the callee's uses for which the call has the arguments, reads first.
const MemoryUse **library_uses_of(Value call, const Callee *callee);
// For a read or a write; still to be built.
Probe library_probe(Value call, const MemoryUse *use);

#endif
