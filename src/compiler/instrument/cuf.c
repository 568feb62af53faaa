// Tells the checker of what only CUDA kernels have: threads that meet, fences and shared memory.
#include "instrument/cuf.h"

#include "instrument/instrument.h"
#include "instrument/marks.h"
#include "instrument/sites.h"
#include "middle/callees.h"
#include "middle/constructs/cuf.h"

Value instrument_copy_cuda_kernel(Value function) {
  Value copy = ir_clone_function(function);
  ir_rename(copy, arena_format("%s.checked", ir_name(function)));
  FOR_EACH_OF (access, ir_all_instructions(copy))
    if ((ir_address_of(access) && !ir_is_read_only_load(access)) || LLVMIsAMemIntrinsic(access))
      ir_tag(access, TAG_CHECKED, NULL);
  ir_set_text_attribute(copy, ATTRIBUTE_THREADS, "");
  return copy;
}

// With these, threads can order their accesses in ways that the checker does not follow.
static bool may_order(Value instruction) {
  return call_has(instruction, CALLEE_FENCE) || ir_has_tag(instruction, CUF_TAG_LOCK);
}

void instrument_cuda(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    bool is_static = ir_calls(instruction, CUF_STATIC_SHARED);
    if (may_order(instruction)) {
      ir_before(instruction);
      ir_call_with("accord_check_fence", ir_void, NULL, 0);
    }
    if (call_has(instruction, CALLEE_BARRIER)) {
      ir_after(instruction);
      ir_call_with("accord_check_thread", ir_void, NULL, 0);
    } else if (call_has(instruction, CALLEE_GIVES_SHARED)) {
      Value site = site_of(instruction, NULL);
      ir_after(instruction);
      ir_call("accord_check_shared", ir_void, site, instruction,
              is_static ? LLVMGetOperand(instruction, 1) : ir_int64(-1));
    }
  }
}
