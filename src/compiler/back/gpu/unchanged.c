// Marks the loads that nothing in a lowered kernel can overwrite, with its routines in sight.
//
// lowering/read_only.c says what the mark promises. That pass gives up at a call of another file's
// routine, which the link may have inlined by now. As there, the address must come from a parameter
// or a marked pointer, so that the memory is older than the launch, and each write of the kernel is
// asked, whatever its lane and iteration. A write cannot reach the load for one of these reasons.
//
// 1. It goes to memory that was made for the launch: a stack, shared memory, scratch, or a new
//    block of the heap. Taking and freeing such a block are no writes.
// 2. It is a primitive, such as a barrier, that is given no address, or a routine whose writes
//    are all of these two kinds.
// 3. The two lie in variables of different names.
// 4. The load reads a scalar of a Fortran variable, and the write is to an element of an array
//    that is reached through another pointer. No array has such a scalar for an element.
// 5. Their type tags differ.
#include "back/gpu/unchanged.h"

#include "back/device_code.h"
#include "back/gpu/lane_arrays.h"
#include "back/gpu/spaces.h"
#include "back/lowering/storage.h"
#include "back/pointees.h"
#include "middle/callees.h"
#include "middle/memory.h"

// The work grows with the product of reads and writes.
enum { MOST_WRITES = 400 };
enum { DEEPEST_CALL = 2 };

typedef struct Write {
  Value instruction;
  const char *name; // of its variable, or null
  bool is_element;
} Write;

// Only the libraries have a GPU's assembly code.
static bool is_primitive(Value callee) {
  return LLVMIsAInlineAsm(callee) ||
         (LLVMIsAFunction(callee) && LLVMIsDeclaration(callee) && !device_code_is_import(callee) &&
          callee_is_primitive(callee));
}

static bool is_primitive_without_address(Value call) {
  if (!ir_is(call, LLVMCall) || !is_primitive(LLVMGetCalledValue(call)))
    return false;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (ir_is_pointer(LLVMGetOperand(call, i)) && !LLVMIsAFunction(LLVMGetOperand(call, i)))
      return false;
  return true;
}

static bool is_new_memory(Value address) {
  Value *origins = origins_of(address);
  FOR_EACH (origin, origins) {
    unsigned space = space_of(origin);
    bool is_vouched_for = LLVMIsAInstruction(origin) && ir_has_tag(origin, TAG_HARMLESS);
    if (space != SPACE_LOCAL && space != SPACE_SHARED && !pointee_is_runtime_memory(origin) &&
        !lane_array_is_made_by(origin) && !is_vouched_for)
      return false;
  }
  return origins != NULL;
}

static bool is_given_new_memory(Value call, Value parameter) {
  if (!LLVMIsAArgument(parameter))
    return false;
  Value argument = ir_passed_for(call, parameter);
  return argument && is_new_memory(argument);
}

static bool is_harmless(const Access *write, int depth);

// Such as the parts of the maths library that are never inlined.
static bool calls_harmless_routine(Value call, int depth) {
  Value callee = ir_callee(call);
  if (!callee || LLVMGetLinkage(callee) != LLVMInternalLinkage || depth == DEEPEST_CALL)
    return false;
  FOR_EACH_OF (access, memory_accesses(ir_blocks(callee)))
    if (access.writes && !is_harmless(&access, depth + 1) &&
        !(access.address && is_given_new_memory(call, memory_base(access.address))))
      return false;
  return true;
}

static bool is_harmless(const Access *write, int depth) {
  Value call = write->instruction;
  if (write->address)
    return is_new_memory(write->address);
  if (ir_has_tag(call, TAG_HARMLESS) || ir_has_tag(call, TAG_ALLOCATES))
    return true;
  if (ir_has_tag(call, TAG_FREES))
    return lane_array_is_made_by(LLVMGetOperand(call, 0));
  return is_primitive_without_address(call) || calls_harmless_routine(call, depth);
}

static Write describe(const Access *access) {
  Value base = memory_base(access->address);
  bool is_indexed = false;
  memory_member_offset(access->address, &is_indexed);
  return (Write){access->instruction, pointee_of(base).name, is_indexed && ir_is(base, LLVMLoad)};
}

static bool is_older_than_launch(Value base) {
  return ir_is_read_only_load(base) && !pointee_is_runtime_memory(base);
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
    if (!access.writes || is_harmless(&access, 0))
      continue;
    if (!access.address || arrlen(writes) == MOST_WRITES)
      return;
    arrput(writes, describe(&access));
  }
  FOR_EACH (read, accesses)
    if (ir_is(read.instruction, LLVMLoad) && !ir_is_read_only_load(read.instruction) &&
        is_unchanged(read.instruction, writes))
      ir_mark_read_only(read.instruction);
}
