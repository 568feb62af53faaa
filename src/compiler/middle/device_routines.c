// The functions that device code can reach.
#include "middle/device_routines.h"

#include "middle/constructs/cuf.h"
#include "middle/intrinsics.h"
#include "middle/routines.h"

// Those that it calls, or passes on.
static void add_routines_of(Value function, Value **routines) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAFunction(operand))
        arrput(*routines, routine_bound(operand));
}

Value *device_routines(Region **regions) {
  Value *pending = routines_exported(), *routines = NULL;
  FOR_EACH (region, regions)
    add_routines_of(region->function, &pending);
  FOR_EACH_OF (function, ir_functions())
    if (cuf_is_kernel(function) || intrinsics_in(function, INTRINSIC_LOOP))
      add_routines_of(function, &pending);
  Set *seen = NULL;
  FOR_EACH (routine, pending)
    if (set_add(&seen, routine)) {
      arrput(routines, routine);
      add_routines_of(routine, &pending);
    }
  return routines;
}
