// Flang's tags tell the variables of one call apart. Once a routine is inlined twice, or into a
// loop, LLVM would apply them between calls too, where one call's result is the next one's
// argument. Only the difference between data and descriptors holds there, so only that is kept.
#include "middle/alias_tags.h"

#include "middle/constructs/cuf.h"
#include "middle/intrinsics.h"
#include "middle/routines.h"

#include <string.h>

static const char ANY_DATA[] = "any data access";

// A type is {name, parent, 0}, and the root has only a name.
static Value data_type_above(Value type) {
  for (; LLVMGetNumOperands(type) > 1; type = LLVMGetOperand(type, 1)) {
    unsigned length;
    const char *name = LLVMGetMDString(LLVMGetOperand(type, 0), &length);
    if (length == strlen(ANY_DATA) && memcmp(name, ANY_DATA, length) == 0)
      return type;
  }
  return NULL;
}

// A tag is {type, type, 0}.
static void widen(Value instruction) {
  Value tag = ir_get_tag(instruction, "tbaa");
  Value type = tag ? data_type_above(LLVMGetOperand(tag, 0)) : NULL;
  if (!type)
    return;
  Metadata parts[] = {LLVMValueAsMetadata(type), LLVMValueAsMetadata(type),
                      LLVMValueAsMetadata(ir_int64(0))};
  ir_set_tag(instruction, "tbaa", LLVMMDNodeInContext2(ir_context, parts, COUNT_OF(parts)));
}

// Those that it calls, or passes on.
static void add_routines_of(Value function, Value **routines) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAFunction(operand))
        arrput(*routines, routine_bound(operand));
}

void alias_tags_widen(Region **regions) {
  if (!unit_is_fortran())
    return;
  Value *routines = routines_exported();
  FOR_EACH (region, regions)
    add_routines_of(region->function, &routines);
  FOR_EACH_OF (function, ir_functions())
    if (cuf_is_kernel(function) || intrinsics_in(function, INTRINSIC_LOOP))
      add_routines_of(function, &routines);
  Set *done = NULL;
  FOR_EACH (routine, routines) {
    if (!set_add(&done, routine))
      continue;
    FOR_EACH_OF (instruction, ir_all_instructions(routine))
      widen(instruction);
    add_routines_of(routine, &routines);
  }
}
