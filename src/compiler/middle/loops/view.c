// Reads an array's base, extents and strides out of its descriptor.
#include "middle/loops/view.h"

#include "middle/constructs/reference.h"

int view_rank(Value descriptor) {
  return LLVMIsAAllocaInst(descriptor) ? descriptor_rank(LLVMGetAllocatedType(descriptor)) : -1;
}

View view_read(Value descriptor, int own_rank, int rank) {
  View view = {.base = ir_load(ir_pointer, descriptor)};
  for (int i = 0; i < rank; i++) {
    int64_t dimension = DESCRIPTOR_DIMENSIONS + (int64_t)i * DESCRIPTOR_DIMENSION_BYTES;
    view.extents[i] =
        own_rank ? ir_load(ir_i64, ir_offset(descriptor, ir_int64(dimension + 8))) : NULL;
    view.strides[i] =
        own_rank ? ir_load(ir_i64, ir_offset(descriptor, ir_int64(dimension + 16))) : ir_int64(0);
  }
  return view;
}
