// Mends the code into which flang expands `cshift` and `eoshift`.
#ifndef ACCORD_MIDDLE_SHIFTS_H
#define ACCORD_MIDDLE_SHIFTS_H

#include "llvm/ir.h"

// Needs: flang's IR as it comes. Of the compiler's state, only ir_module and ir_context.
// Spoils: `nuw` on every sum and difference. The loops that it bypasses stay, as dead code.
void shifts_mend(void);

#endif
