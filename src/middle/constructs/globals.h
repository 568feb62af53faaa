// Global and module variables as device code sees them.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_GLOBALS_H
#define ACCORD_MIDDLE_CONSTRUCTS_GLOBALS_H

#include "middle/unit.h"

typedef struct DeviceGlobal {
  Value variable;
  Value record; // its AccordGlobal, as a constant structure
} DeviceGlobal;

// Of constructors. A module registers before it declares, and both come before the user's own.
enum { PRIORITY_REGISTER = 101, PRIORITY_DECLARE, PRIORITY_HEAP };

void globals_start(void);
// Notes a declare directive. One at global scope is also made known to other files.
void global_declare(Value global, bool for_whole_program);
// Builds whether another file has declared a module variable. Null where the compiler can tell.
Value global_build_is_declared(Value global);
// Whether a value is a global that device code cannot simply have its own constant copy of.
bool global_needs_mapping(Value value);
// Notes that a routine uses a global, and reports it if it has no declare. Returns its number.
ptrdiff_t global_use(Value global, Value instruction);
DeviceGlobal *globals_used(void);
// Declares those globals that cannot have a directive, such as static locals.
void globals_finish(void);

#endif
