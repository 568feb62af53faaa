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

// What is declared and used is the unit's, and the pipeline starts it.
void globals_start(void);
// Notes a declare directive.
void global_declare(Value global);
// Gives a global a device copy for the whole run, by an AccordAction.
// Needs: globals_finish still to come.
void global_declare_at_start(Value global, const char *name, unsigned action, Location where);
// Whether a value is a global that this file declares, or its module in another file.
bool global_is_declared(Value global);
// Whether a value is a global that device code cannot simply have its own constant copy of.
bool global_needs_mapping(Value value);
// Notes that a routine uses a global, and reports it if it has no declare. Returns its number.
// Needs: the `declare` directives of all functions lowered, and a global of the host's module.
ptrdiff_t global_use(Value global, Value instruction);
DeviceGlobal *globals_used(void);
// Builds the constructor that declares those, and the ones that cannot have a directive, such as
// static locals.
// Needs: the device code gathered, and with it every global_use.
// Spoils: nothing.
void globals_finish(void);

#endif
