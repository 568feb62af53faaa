// Which functions have a device version, and under which name.
#ifndef ACCORD_MIDDLE_ROUTINES_H
#define ACCORD_MIDDLE_ROUTINES_H

#include "middle/unit.h"

// What the device version of a function is called in objects, and in PTX.
#define DEVICE_SUFFIX ".accord.device"
#define PTX_SUFFIX "_accord_device"

typedef enum RoutineLevel {
  ROUTINE_SEQ,
  ROUTINE_VECTOR,
  ROUTINE_WORKER,
  ROUTINE_GANG
} RoutineLevel;

// Matches the unit's routine directives to its functions.
// Needs: the module as the front end made it, with its debug info.
// Spoils: llvm.global.annotations, which it deletes.
void routines_find(void);
// The directive that marks a function, or null.
const Directive *routine_of(Value function);
// The routine directive of the function that a loop's token was written in, or null.
const Directive *routine_around(Value token);
// The function that device code calls instead, by a bind clause; or the function itself. It
// declares that function if the module lacks it.
Value routine_bound(Value function);
// The highest level that a `routine` or `loop` directive names for a GPU.
RoutineLevel routine_level_named(const Directive *directive);
// Whether other files may call it.
bool routine_is_exported(Value function);
// All of those.
Value *routines_exported(void);

#endif
