// Lists the pointers that a kernel follows, so that the runtime can explain a fault at no cost
// before.
#include "middle/kernels/kernel.h"

#include "middle/intrinsics.h"

enum { MOST_PATHS = 256 };

typedef struct Finder {
  Kernel *kernel;
  Value *rows;
} Finder;

static Value first_access(Value pointer) {
  Value first = NULL;
  FOR_EACH_OF (user, memory_users(pointer))
    if ((ir_address_of(user) || ir_is(user, LLVMCall)) &&
        (!first || location_of(user).line < location_of(first).line))
      first = user;
  return first;
}

static void add_path(Finder *finder, Value pointer, Path path, ptrdiff_t parent, int64_t offset) {
  Value access = first_access(pointer);
  if (!access || !path.text || arrlen(finder->rows) >= MOST_PATHS)
    return;
  Location where = location_of(access);
  ptrdiff_t own = arrlen(finder->rows);
  arrput(finder->rows, ir_struct(ir_string(path.text), ir_string(where.file), ir_int32(where.line),
                                 ir_int32(parent), ir_int64(offset)));
  FOR_EACH_OF (user, memory_users(pointer)) {
    bool is_indexed = false;
    if (ir_is(user, LLVMLoad) && ir_is_pointer(user) && memory_base(ir_address_of(user)) == pointer)
      add_path(finder, user, memory_follow(path, ir_address_of(user)), own,
               memory_member_offset(ir_address_of(user), &is_indexed));
  }
}

void kernel_find_paths(Kernel *kernel, const int64_t *offsets) {
  Finder finder = {kernel, NULL};
  for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
    Value parameter = LLVMGetParam(kernel->function, i);
    if (ir_is_pointer(parameter))
      add_path(&finder, parameter, memory_path(kernel->region, LLVMGetOperand(kernel->call, i)), -1,
               offsets[i]);
  }
  kernel->paths = ir_table("accord.paths", finder.rows);
  kernel->path_count = arrlen(finder.rows);
}
