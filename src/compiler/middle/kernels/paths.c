// Lists the pointers that a kernel follows, so that the runtime can explain a fault at no cost
// before.
#include "middle/kernels/kernel.h"

#include "middle/intrinsics.h"

#include <assert.h>

enum { MOST_PATHS = 256 };

static Value first_access(Value pointer) {
  Value first = NULL;
  FOR_EACH_OF (user, memory_users(pointer))
    if ((ir_address_of(user) || ir_is(user, LLVMCall)) &&
        (!first || location_of(user).line < location_of(first).line))
      first = user;
  return first;
}

static void add_path(KernelPath **found, Value pointer, Path path, ptrdiff_t parent,
                     int64_t offset) {
  Value access = first_access(pointer);
  if (!access || !path.text || arrlen(*found) >= MOST_PATHS)
    return;
  ptrdiff_t own = arrlen(*found);
  arrput(*found, ((KernelPath){path.text, location_of(access), parent, offset}));
  FOR_EACH_OF (user, memory_users(pointer)) {
    bool is_indexed = false;
    if (ir_is(user, LLVMLoad) && ir_is_pointer(user) && memory_base(ir_address_of(user)) == pointer)
      add_path(found, user, memory_follow(path, ir_address_of(user)), own,
               memory_member_offset(ir_address_of(user), &is_indexed));
  }
}

KernelPath *kernel_find_paths(const Kernel *kernel, const int64_t *offsets) {
  assert(ir_block_of(kernel->call) && ir_callee(kernel->call) == kernel->function);
  KernelPath *found = NULL;
  for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
    Value parameter = LLVMGetParam(kernel->function, i);
    if (ir_is_pointer(parameter))
      add_path(&found, parameter, memory_path(kernel->region, LLVMGetOperand(kernel->call, i)), -1,
               offsets[i]);
  }
  return found;
}
