// Finds the place of a call in the running program.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_CALLS_H
#define ACCORD_RUNTIME_EXPLANATIONS_CALLS_H

#include "report/place.h"

// The call that returns to this address. This runs addr2line, so it is for
// reports only. Without line information the file is `program+0x1234`. The strings last for good.
AccordPlace accord_place_of_call(const void *return_address);

#endif
