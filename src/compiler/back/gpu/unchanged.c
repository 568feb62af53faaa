// Marks the loads that nothing in a lowered kernel can overwrite, with its routines in sight.
//
// lowering/read_only.c says what the mark promises. It gives up at a call of another file's
// routine, which the link may have inlined by now. As there, the address must come from a parameter
// or a marked pointer, so that the memory is older than the launch, and each write of the kernel is
// asked, whatever its lane and iteration. A write cannot reach the load for one of these reasons.
//
// 1. It goes to memory that was made for the launch: a stack, shared memory, scratch, or a lane's
//    array.
// 2. It is a primitive, such as a barrier, that is given no address.
// 3. The two lie in variables of different names.
// 4. The load reads a scalar of a Fortran variable, and the write is to an element of an array
//    that is reached through another pointer. No array has such a scalar for an element.
// 5. Their type tags differ.
#include "back/gpu/unchanged.h"

#include "back/device_code.h"
#include "back/gpu/spaces.h"
#include "back/lowering/storage.h"
#include "back/pointees.h"
#include "middle/callees.h"
#include "middle/memory.h"

// The work grows with the product of reads and writes.
enum { MOST_WRITES = 400 };

typedef struct Write {
  Value instruction;
  const char *name; // of its variable, or null
  bool is_element;
} Write;

static bool is_primitive_without_address(Value call) {
  Value callee = ir_callee(call);
  if (!callee || !LLVMIsDeclaration(callee) || device_code_is_import(callee) ||
      !callee_is_primitive(callee))
    return false;
  FOR_EACH_OF (operand, ir_operands(call))
    if (ir_is_pointer(operand) && !LLVMIsAFunction(operand))
      return false;
  return true;
}

static bool is_harmless(const Access *write) {
  if (!write->address)
    return ir_has_tag(write->instruction, TAG_LANE_HEAP) ||
           is_primitive_without_address(write->instruction);
  Value base = memory_base(write->address);
  unsigned space = space_of(write->address);
  return space == SPACE_LOCAL || space == SPACE_SHARED || pointee_is_runtime_memory(base) ||
         ir_calls(base, CALL_LANE_ARRAY);
}

static Write describe(const Access *access) {
  Value base = memory_base(access->address);
  bool is_indexed = false;
  memory_member_offset(access->address, &is_indexed);
  return (Write){access->instruction, pointee_of(base).name, is_indexed && ir_is(base, LLVMLoad)};
}

static bool is_older_than_launch(Value base) {
  return ir_is(base, LLVMLoad) && ir_has_tag(base, "invariant.load") &&
         !pointee_is_runtime_memory(base);
}

static bool is_fortran_scalar(Value load, Value base, Pointee pointee) {
  int64_t offset;
  return pointee.is_fortran && ir_split_offset(ir_address_of(load), &offset) == base &&
         pointee_has_scalar_at(pointee, offset, ir_size_of(LLVMTypeOf(load)));
}

static bool is_unchanged(Value load, Write *writes) {
  Value base = memory_base(ir_address_of(load));
  if (shim_has_effects(load) || !is_older_than_launch(base))
    return false;
  Pointee pointee = pointee_of(base);
  bool is_scalar = is_fortran_scalar(load, base, pointee);
  FOR_EACH (write, writes) {
    bool is_apart = is_scalar && write.is_element;
    if (pointee.name && write.name)
      is_apart = !text_equals(pointee.name, write.name);
    if (!is_apart && !shim_types_differ(load, write.instruction))
      return false;
  }
  return true;
}

// In the order of the blocks, a pointer is marked before what is read through it.
void unchanged_mark(Value kernel) {
  Access *accesses = memory_accesses(ir_blocks_in_order(kernel));
  Write *writes = NULL;
  FOR_EACH (access, accesses) {
    if (!access.writes || is_harmless(&access))
      continue;
    if (!access.address || arrlen(writes) == MOST_WRITES)
      return;
    arrput(writes, describe(&access));
  }
  FOR_EACH (read, accesses)
    if (ir_is(read.instruction, LLVMLoad) && !ir_has_tag(read.instruction, "invariant.load") &&
        is_unchanged(read.instruction, writes))
      ir_tag(read.instruction, "invariant.load", NULL);
}
