// Adds the tests by which sim's code faults where a GPU would.
#include "back/targets/sim_tests.h"

#include "abi/machine.h"
#include "back/calls.h"
#include "back/gpu/spaces.h"
#include "back/gpu/stack.h"
#include "back/records.h"
#include "middle/memory.h"
#include "middle/unit.h"

#include <sys/param.h>

enum { LARGEST_FRAME = 512 << 10 };

typedef struct Tester {
  Set *parameters; // of kernels
  ValueMap *files;
  Value start, size; // of global memory, in the current function
} Tester;

static Value load_runtime_word(const char *name) {
  Value global = LLVMGetNamedGlobal(ir_module, name);
  if (!global)
    global = LLVMAddGlobal(ir_module, ir_i64, name);
  Value load = ir_load(ir_i64, global);
  ir_mark_read_only(load);
  return load;
}

static unsigned stated_alignment(const Access *access) {
  Value instruction = access->instruction;
  if (ir_address_of(instruction))
    return LLVMGetAlignment(instruction);
  if (!LLVMIsAMemIntrinsic(instruction))
    return 1;
  return call_argument_alignment(instruction, access->writes ? 0 : 1);
}

// A GPU moves values, and their neighbours with them, in the widest pieces that their stated
// alignment allows.
static unsigned needed_alignment(const Access *access) {
  return MIN(stated_alignment(access), ACCORD_WIDEST_ACCESS_BYTES);
}

static bool is_atomic(const Access *access) {
  return ir_address_of(access->instruction) && LLVMIsAtomic(access->instruction);
}

static bool is_surely_allowed(const Tester *tester, const Access *access) {
  unsigned space = space_of(access->address);
  Value base = memory_base(access->address);
  return (space == SPACE_LOCAL && !is_atomic(access)) || space == SPACE_SHARED ||
         LLVMIsAGlobalVariable(base) || set_has(tester->parameters, base);
}

static Value access_record(Tester *tester, const Access *access) {
  Location where = location_of(access->instruction);
  if (!map_get(tester->files, where.file))
    map_put(&tester->files, where.file, ir_string(where.file));
  return record_access((AccessFacts){.file = map_get(tester->files, where.file),
                                     .line = where.line,
                                     .alignment = needed_alignment(access),
                                     .is_write = access->writes,
                                     .is_atomic = is_atomic(access),
                                     .is_global = space_of(access->address) == SPACE_GLOBAL});
}

// Rotating the offset puts any misalignment in its highest bits, so one comparison tests both.
static void test_address(Tester *tester, const Access *access) {
  Value record = access_record(tester, access);
  ir_before(access->instruction);
  Value offset = ir_subtract(ir_resize(access->address, ir_i64), tester->start),
        shift = ir_int64(__builtin_ctz(needed_alignment(access)));
  Value is_doubtful =
      ir_compare(LLVMIntUGE, ir_intrinsic("llvm.fshr", ir_i64, IR_LIST(offset, offset, shift)),
                 LLVMBuildLShr(ir_builder, tester->size, shift, ""));
  ir_begin_if(
      ir_and(is_doubtful, ir_compare(LLVMIntNE, ir_resize(access->bytes, ir_i64), ir_int64(0))));
  Value check = ir_call("accord_sim_check", ir_void, access->address, record);
  shim_set_memory_effects(check, true);
  ir_add_attribute(check, LLVMAttributeFunctionIndex, "cold");
}

static bool fits_stack(Value array) {
  if (stack_is_fixed(array))
    return ir_size_of(variable_storage_type(array)) <= LARGEST_FRAME;
  return stack_is_arena(array);
}

static void refuse_array(Value array, Value after_frame) {
  ir_before(stack_is_fixed(array) ? after_frame : array);
  Value bytes = variable_build_bytes(array, NULL);
  ir_call("accord_sim_refuse_array", ir_void, bytes ? bytes : ir_int64(0));
}

static void test_function(Tester *tester, Value function) {
  Access *accesses = memory_accesses(ir_blocks(function));
  Value after_frame = stack_gather_frame(function);
  ir_before(after_frame);
  tester->start = load_runtime_word("accord_sim_global_start");
  tester->size = load_runtime_word("accord_sim_global_size");
  FOR_EACH_OF (array, ir_all_instructions(function))
    if (LLVMIsAAllocaInst(array) && !fits_stack(array))
      refuse_array(array, after_frame);
  FOR_EACH (access, accesses)
    if (access.address && access.bytes && !is_surely_allowed(tester, &access))
      test_address(tester, &access);
}

static void remove_marks(Value function) {
  FOR_EACH_OF (generic, ir_all_instructions(function)) {
    if (!ir_is(generic, LLVMAddrSpaceCast) || LLVMTypeOf(generic) != ir_pointer)
      continue;
    Value marked = LLVMGetOperand(generic, 0);
    if (ir_is(marked, LLVMAddrSpaceCast)) {
      ir_replace(generic, LLVMGetOperand(marked, 0));
      ir_erase_if_dead(marked);
    }
  }
}

void sim_add_tests(Value *kernels) {
  Tester tester = {0};
  FOR_EACH (kernel, kernels)
    set_add(&tester.parameters, LLVMGetParam(kernel, 0));
  FOR_EACH_OF (function, ir_functions()) {
    test_function(&tester, function);
    remove_marks(function);
  }
}
