// What code does to an object, followed through the functions that it is passed to.
#ifndef ACCORD_MIDDLE_EFFECTS_H
#define ACCORD_MIDDLE_EFFECTS_H

#include "llvm/ir.h"

typedef struct Effects {
  bool writes;    // something stores into it
  bool is_atomic; // some access to it is atomic
  bool escapes;   // its address is stored, or made into a number
  bool is_passed; // to a function that cannot be read
  bool is_kept;   // code that was not read may store its address, or give it back
} Effects;

// Of a call, through the arguments that may point into an object.
Effects effects_of_call(Value call, Value base);
// Of these users of an address.
// Needs: routines_find. Variables may still be in memory.
// Spoils: nothing, though it may declare the function that a `bind` clause names.
Effects effects_of(Value address, Value *users);

static inline bool effects_may_write(Effects effects) {
  return effects.writes || effects.escapes || effects.is_passed;
}

#endif
