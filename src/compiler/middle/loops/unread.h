// Removes local variables that are only written.
#ifndef ACCORD_MIDDLE_LOOPS_UNREAD_H
#define ACCORD_MIDDLE_LOOPS_UNREAD_H

#include "llvm/ir.h"

// Needs: SSA form.
// Spoils: those variables, and the copies into them.
void unread_variables_remove(Value function);

#endif
