// Describes how the accesses of a nest's body move through memory as its counters advance.
#include "back/tiling/space.h"

#include "abi/machine.h"
#include "middle/loops/affine.h"
#include "middle/loops/contiguity.h"

static bool is_sweep(const Space *space, const Loop *loop) {
  FOR_EACH (sweep, space->sweeps)
    if (sweep.loop == loop)
      return true;
  return false;
}

// Only what the host passes can show that an argument is the stride of a descriptor.
static bool is_contiguous(const Space *space, Polynomial stride) {
  Polynomial on_host = polynomial_multiple(stride, 1);
  for (unsigned i = 0; i < LLVMCountParams(space->copy->function); i++)
    if (arrlen(on_host) == 1 && on_host[0].atoms[0] == LLVMGetParam(space->copy->function, i))
      on_host[0].atoms[0] = LLVMGetOperand(space->kernel->call, i);
  return stride_is_contiguous(on_host);
}

Walk *walks_find(const Space *space, const Loop *loop) {
  // A guess may overlook that an index wraps.
  Affine affine = {space->forest, space->axes[0].loop, .bits = 8};
  Walk *walks = NULL;
  FOR_EACH_OF (access, memory_accesses(loop->blocks)) {
    const Loop *around = loop_around_value(space->forest, access.instruction);
    if (!ir_address_of(access.instruction) || (around != loop && is_sweep(space, around)))
      continue;
    Walk walk = {access.instruction};
    Shape shape =
        affine_shape(&affine, affine_address(&affine, access.address, walk.access).offset);
    FOR_EACH (axis, space->axes)
      if (is_contiguous(space, shape_coefficient(&shape, axis.loop)))
        walk.contiguous |= 1U << axis_index;
    if (is_sweep(space, loop) && is_contiguous(space, shape_coefficient(&shape, loop)))
      walk.contiguous |= IN_SWEEP;
    arrput(walks, walk);
  }
  return walks;
}

static bool is_complex(Type type) {
  return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type) == 2 &&
         LLVMStructGetTypeAtIndex(type, 0) == LLVMStructGetTypeAtIndex(type, 1) &&
         ir_size_of(type) <= ACCORD_WIDEST_ACCESS_BYTES;
}

static bool is_number(Type type) {
  return type == ir_float || type == ir_double || is_complex(type) ||
         (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && ir_size_of(type) <= ir_size_of(ir_i64));
}

static bool is_stream(const Space *space, const Walk *walk, bool follows_store) {
  Value load = walk->access;
  if (!is_number(LLVMTypeOf(load)) || !instruction_always_runs(space, load))
    return false;
  bool is_leading =
      !follows_store && ir_block_of(load) == space_first_in_body(space_innermost(space));
  return walk->varies & IN_SWEEP || (!space->sweeps && (is_leading || value_is_free(space, load)));
}

void walks_follow(const Space *space, Walk *walks) {
  bool follows_store = false;
  for (Walk *walk = walks; walk < walks + arrlen(walks); walk++) {
    Value address = ir_address_of(walk->access);
    follows_store |= ir_is(walk->access, LLVMStore) != NULL;
    walk->varies = ~0U;
    if (!value_is_free(space, address))
      continue;
    walk->varies = value_varies(space, address);
    walk->is_stream = is_stream(space, walk, follows_store);
  }
}
