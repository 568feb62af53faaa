// Mends the code into which flang expands `cshift` and `eoshift`.
#ifndef ACCORD_MIDDLE_SHIFTS_H
#define ACCORD_MIDDLE_SHIFTS_H

#include "llvm/ir.h"

// Takes flang's IR as it comes. It needs no more than ir_module and ir_context.
void shifts_mend(void);

#endif
