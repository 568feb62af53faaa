// Marks the loads that nothing in a kernel can overwrite.
//
// A marked load may move past any store or barrier, and a GPU serves it from a cache that stores do
// not update. So its memory must stay the same for the whole launch, whichever lane might write it.
// Each write of the kernel is asked, with no regard to iterations or order, and a call that may
// write counts as a write to anything. The lowering adds writes only to memory of its own. A write
// by the host or by another kernel would be a race, unless the load is atomic or volatile, and
// those are not marked.
//
// The address must come from a parameter, or from a pointer that is itself marked. The memory was
// then there before the launch, and is none that the kernel sets aside and uses again. So no write
// to such memory need be asked.
#include "back/lowering/read_only.h"

#include "middle/intrinsics.h"
#include "middle/memory.h"

#include <assert.h>

// The work grows with the product of reads and writes.
enum { MOST_WRITES = 200 };

// Whether the kernel also gets an address that the host's code has computed from the parameter.
static bool has_second_name(const Kernel *kernel, Value parameter) {
  FOR_EACH_OF (operand, ir_operands(kernel->call))
    if (operand != parameter && ir_is_pointer(operand) && memory_may_point_into(operand, parameter))
      return true;
  return false;
}

// `restrict` does not keep a pointer apart from its second name, which the kernel cannot tell from
// any other argument.
Region read_only_view(const Kernel *kernel, Value function) {
  Region view = {.function = kernel->region->function, .call = kernel->region->call};
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    const Capture *capture = region_capture_of(kernel->region, LLVMGetOperand(kernel->call, i));
    if (!capture || (type_is_restrict(capture->variable.type) &&
                     has_second_name(kernel, capture->value.parameter)))
      continue;
    arrput(view.captures, *capture);
    arrlast(view.captures).value.parameter = LLVMGetParam(function, i);
  }
  return view;
}

static bool may_overwrite(const Region *region, const Access *write, const Access *read) {
  // The gangs' results are written when all have done, and to a variable of their own.
  if (ir_has_tag(write->instruction, TAG_ONCE) && LLVMIsAArgument(write->address))
    return memory_base(read->address) == write->address;
  return memory_may_overlap(region, write, read);
}

static bool is_read_only(const Region *view, Access *writes, const Access *read) {
  if (!ir_is(read->instruction, LLVMLoad) || shim_has_effects(read->instruction))
    return false;
  Value base = memory_base(read->address);
  if (!LLVMIsAArgument(base) && !ir_is_read_only_load(base))
    return false;
  FOR_EACH (write, writes)
    if (may_overwrite(view, &write, read))
      return false;
  return true;
}

void read_only_mark(const Kernel *kernel, Value function) {
  assert(function != kernel->function &&
         LLVMCountParams(function) == LLVMGetNumArgOperands(kernel->call));
  Region view = read_only_view(kernel, function);
  Access *accesses = memory_accesses(ir_blocks(function)), *writes = NULL;
  FOR_EACH (access, accesses)
    if (access.writes && !(access.address && memory_is_local(memory_base(access.address))))
      arrput(writes, access);
  if (arrlen(writes) > MOST_WRITES)
    return;
  FOR_EACH (read, accesses)
    if (is_read_only(&view, writes, &read))
      ir_mark_read_only(read.instruction);
}
