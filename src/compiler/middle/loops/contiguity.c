// Finds the loops that walk memory in order, which are the best for neighbouring lanes.
#include "middle/loops/contiguity.h"

#include "middle/intrinsics.h"
#include "middle/loops/affine.h"

#include <stdlib.h>

// Lanes that step by no more bytes than this leave no sector of a GPU's memory out between them.
enum { LONGEST_STEP = 32 };

// The stride of a descriptor's first dimension is mostly that of neighbouring elements.
static bool is_first_stride(Value atom) {
  int64_t offset = 0;
  if (ir_is(atom, LLVMLoad) && unit_is_fortran()) {
    Value address = ir_address_of(atom);
    if (ir_is(address, LLVMSelect))
      address = LLVMGetOperand(address, 1);
    ir_split_offset(address, &offset);
    return offset == DESCRIPTOR_FIRST_STRIDE;
  }
  return ir_is(atom, LLVMExtractValue) && LLVMGetNumIndices(atom) == 3 &&
         LLVMGetIndices(atom)[1] == 0 && LLVMGetIndices(atom)[2] == FIELD_STRIDE;
}

bool stride_is_contiguous(Polynomial stride) {
  if (arrlen(stride) != 1)
    return false;
  if (!stride[0].count)
    return llabs(stride[0].factor) <= LONGEST_STEP;
  return stride[0].count == 1 && is_first_stride(stride[0].atoms[0]);
}

static int weight_of(const Forest *forest, Value instruction) {
  enum { HEAVIEST = 1 << 10 };
  int weight = 1;
  for (const Loop *loop = loop_around(forest, ir_block_of(instruction)); loop && weight < HEAVIEST;
       loop = loop->parent)
    weight *= 2;
  return weight;
}

int loop_contiguity(const Forest *forest, const Loop *loop) {
  // A guess may overlook that an index wraps.
  Affine affine = {forest, loop, .bits = 8};
  int count = 0;
  FOR_EACH_OF (access, memory_accesses(loop->blocks)) {
    if (!access.address || memory_is_local(memory_base(access.address)))
      continue;
    Shape shape =
        affine_shape(&affine, affine_address(&affine, access.address, access.instruction).offset);
    if (stride_is_contiguous(shape_coefficient(&shape, loop)))
      count += weight_of(forest, access.instruction);
  }
  return count;
}
