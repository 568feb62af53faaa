// Gives a string of deferred length its new length before the construct that assigns it.
//
// Device code cannot reallocate, and stops where it would have to. The host may do it first, if the
// assignment is sure to run, is the first use of the string, and has a length that the host can
// work out. A string that has a device copy must stay where it is.
#include "middle/loops/lengths.h"

#include "middle/constructs/reference.h"
#include "middle/loops/on_host.h"
#include "middle/memory.h"

static bool fills(Value user, Value home) {
  return ir_is(user, LLVMStore) && ir_base_of(ir_address_of(user)) == home;
}

static bool is_first_use(ShimAnalyses *analyses, Value assignment, const Capture *capture) {
  Value home = LLVMGetOperand(assignment, 0), *uses = memory_users(home);
  FOR_EACH_OF (field, ir_users(capture->value.parameter)) {
    if (!ir_is(field, LLVMExtractValue))
      return false;
    FOR_EACH_OF (user, ir_users(field))
      arrput(uses, user);
  }
  FOR_EACH (use, uses)
    if (use != assignment && !fills(use, home) && !ir_is_annotation(use) &&
        !shim_comes_first(analyses, assignment, use))
      return false;
  return home != LLVMGetOperand(assignment, 1);
}

static bool may_go_first(const Region *region, Value assignment, const Capture *capture) {
  ShimAnalyses *analyses = shim_analyse(region->function);
  bool may = is_first_use(analyses, assignment, capture);
  FOR_EACH_OF (block, ir_blocks(region->function))
    may &= !ir_is(ir_terminator(block), LLVMRet) ||
           shim_dominates(analyses, ir_block_of(assignment), block);
  shim_forget(analyses);
  return may;
}

static void build_reallocation(const Region *region, Value descriptor, Value length) {
  ir_before(region->construct->enter);
  Value is_due =
      ir_call("accord_needs_new_length", ir_i32, region->construct->handle, descriptor, length);
  ir_begin_if(LLVMBuildIsNotNull(ir_builder, is_due, ""));
  ir_call_library("free", ir_void, IR_LIST(ir_load(ir_pointer, descriptor)));
  ir_store(ir_call_library("malloc", ir_pointer, IR_LIST(ir_max(length, ir_int64(1)))), descriptor);
  ir_store(length, ir_offset(descriptor, ir_int64(DESCRIPTOR_ELEMENT_BYTES)));
}

void length_set_early(const Region *region, Value assignment, const Capture *capture) {
  Value length = descriptor_field(descriptor_temporary(LLVMGetOperand(assignment, 1)),
                                  DESCRIPTOR_ELEMENT_BYTES);
  ValueMap *built = NULL;
  if (!descriptor_rank(capture->type) && !capture->is_mapped && length &&
      may_go_first(region, assignment, capture) && (length = on_host_build(region, length, &built)))
    build_reallocation(region, capture->root, length);
}
