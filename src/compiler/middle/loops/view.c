// Reads an array's base, extents and strides out of its descriptor.
#include "middle/loops/view.h"

#include "middle/constructs/reference.h"

#include <assert.h>

int view_rank(Value descriptor) {
  return LLVMIsAAllocaInst(descriptor) ? descriptor_rank(LLVMGetAllocatedType(descriptor)) : -1;
}

View view_read(Value descriptor, int own_rank, int rank) {
  assert(rank >= 0 && rank <= ACCORD_MAX_RANK);
  View view = {.base = ir_load(ir_pointer, descriptor)};
  for (int i = 0; i < rank; i++) {
    view.strides[i] = ir_int64(0);
    if (!own_rank)
      continue;
    int64_t dimension = (int64_t)i * DESCRIPTOR_DIMENSION_BYTES;
    view.extents[i] =
        ir_load(ir_i64, ir_offset(descriptor, ir_int64(DESCRIPTOR_FIRST_EXTENT + dimension)));
    view.strides[i] =
        ir_load(ir_i64, ir_offset(descriptor, ir_int64(DESCRIPTOR_FIRST_STRIDE + dimension)));
  }
  return view;
}
