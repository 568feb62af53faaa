// Keeps device code within a lane's stack, which a GPU sizes before the launch and does not guard.
//
// The driver gives a kernel enough for a call graph of fixed frames with no cycle. For any other,
// the launch says how much more there is, and the code tests that before each use of it.
#include "back/stack.h"

#include "back/device_code.h"
#include "middle/variables.h"

// Every lane that a GPU can hold gets a stack: on an H100, each KiB costs 264 MiB.
enum {
  LARGEST_KERNEL_FRAME = 64 << 10,
  LARGEST_ROUTINE_FRAME = 16 << 10,
  LARGEST_RECURSIVE_FRAME = 128,
  SAVED_REGISTER_BYTES = 1 << 10, // of a frame, beside its variables
  WISH_FOR_FOREIGN_CALLS = 16 << 10,
  WISH_FOR_ARRAYS = 24 << 10,
  WISH_FOR_RECURSION = 64 << 10,
};
// How much of the stack may be in use, in quarters. Arrays leave the rest to calls.
enum { SHARE_OF_RECURSIVE_ARRAYS = 1, SHARE_OF_ARRAYS = 3, SHARE_OF_CALLS = 4 };
enum { HEAP_ALIGNMENT = 16, SPILL_RECORD_BYTES = 16 };

typedef struct Frame {
  Value key, *callees;
  bool is_recursive, reaches_foreign, has_tests;
  int64_t bytes, deepest; // its own, and with its deepest chain of callees
} Frame;

// Arrays that are made together, with the function's list of those that went to the heap.
typedef struct Group {
  Value *arrays, spills;
  int share;
} Group;

bool stack_is_fixed(Value memory) {
  return LLVMIsAAllocaInst(memory) && variable_storage_type(memory) &&
         ir_block_of(memory) == LLVMGetEntryBasicBlock(ir_function_of(memory));
}

Value stack_gather_frame(Value function) {
  Value rest = NULL;
  FOR_EACH_OF (instruction, ir_instructions(LLVMGetEntryBasicBlock(function)))
    if (!stack_is_fixed(instruction))
      rest = rest ? rest : instruction;
    else if (rest)
      shim_move_before(instruction, rest);
  return rest;
}

// ---- The call graph ----

static Value *reached_from(Frame *frames, Value function) {
  Value *reached = NULL;
  Set *seen = NULL;
  for (ptrdiff_t i = -1; i < arrlen(reached); i++)
    FOR_EACH (callee, hmgets(frames, i < 0 ? function : reached[i]).callees)
      if (set_add(&seen, callee))
        arrput(reached, callee);
  hmfree(seen);
  return reached;
}

static Frame *survey(void) {
  Frame *frames = NULL;
  FOR_EACH_OF (function, ir_functions()) {
    Frame frame = {.key = function};
    Set *seen = NULL;
    FOR_EACH_OF (call, ir_all_instructions(function))
      if (ir_callee(call) && set_add(&seen, ir_callee(call)))
        arrput(frame.callees, ir_callee(call));
    hmputs(frames, frame);
  }
  for (Frame *frame = frames; frame < frames + hmlen(frames); frame++)
    FOR_EACH_OF (callee, reached_from(frames, frame->key)) {
      frame->is_recursive |= callee == frame->key;
      frame->reaches_foreign |= device_code_is_import(callee);
    }
  return frames;
}

// Each turn of a cycle tests the stack, so a chain counts each function once.
static int64_t deepest_chain(Frame *frames, Value function) {
  Frame *frame = hmgetp_null(frames, function);
  if (!frame || frame->deepest)
    return frame ? frame->deepest : 0;
  frame->deepest = frame->bytes;
  int64_t below = 0;
  FOR_EACH (callee, frame->callees) {
    int64_t chain = deepest_chain(frames, callee);
    below = chain > below ? chain : below;
  }
  return frame->deepest += below;
}

// ---- Arrays ----

static Value build_stack_pointer(void) {
  return ir_intrinsic("llvm.stacksave", ir_pointer, NULL, 0);
}

static Value build_has_room(Value bytes, int share) {
  return ir_call("accord_stack_has_room", ir_i1, build_stack_pointer(), bytes, ir_int32(share));
}

static int64_t fixed_bytes(Value memory) {
  return ir_size_of(variable_storage_type(memory));
}

// Chooses the largest variables, until the rest are within the limit.
static Set *shrink_frame(Frame *frame, int64_t limit) {
  Set *moved = NULL;
  for (;;) {
    Value largest = NULL;
    frame->bytes = SAVED_REGISTER_BYTES;
    FOR_EACH_OF (memory, ir_instructions(LLVMGetEntryBasicBlock(frame->key)))
      if (stack_is_fixed(memory) && !set_has(moved, memory)) {
        frame->bytes += fixed_bytes(memory);
        largest = largest && fixed_bytes(largest) >= fixed_bytes(memory) ? largest : memory;
      }
    if (frame->bytes <= SAVED_REGISTER_BYTES + limit)
      return moved;
    set_add(&moved, largest);
  }
}

static Value build_array_bytes(Value array, int64_t alignment) {
  Value count = LLVMBuildZExtOrBitCast(ir_builder, LLVMGetOperand(array, 0), ir_i64, "");
  Value bytes = ir_multiply(count, ir_int64(ir_size_of(LLVMGetAllocatedType(array))));
  return ir_and(ir_add(bytes, ir_int64(alignment - 1)), ir_int64(-alignment));
}

// On the heap, the memory is recorded in a small block of the stack, and ends when that does.
static Value build_memory(const Group *group, Value bytes, unsigned alignment) {
  Value fits = build_has_room(bytes, group->share);
  Value block = LLVMBuildArrayAlloca(ir_builder, ir_i8,
                                     ir_select(fits, bytes, ir_int64(SPILL_RECORD_BYTES)), "");
  LLVMSetAlignment(block, alignment);
  Block before = ir_block_of(block);
  Value next = ir_begin_if(LLVMBuildNot(ir_builder, fits, ""));
  const char *purpose = arena_format("the arrays of `%s`", device_code_name(ir_function_of(block)));
  Value spilled = ir_call("accord_stack_spill", ir_pointer, group->spills, block, bytes,
                          ir_int64(alignment), ir_string(purpose));
  Value memory = ir_phi(ir_block_of(next), ir_pointer);
  ir_add_incoming(memory, block, before);
  ir_add_incoming(memory, spilled, ir_block_of(spilled));
  return memory;
}

// One request for all: lanes that each held a part, and waited for the rest, would wait for ever.
static void place_group(Group *group) {
  unsigned alignment = HEAP_ALIGNMENT;
  FOR_EACH (array, group->arrays)
    alignment = LLVMGetAlignment(array) > alignment ? LLVMGetAlignment(array) : alignment;
  Value last = arrlast(group->arrays), bytes = ir_int64(0), *offsets = NULL;
  ir_before(last);
  FOR_EACH (array, group->arrays) {
    arrput(offsets, bytes);
    bytes = ir_add(bytes, build_array_bytes(array, alignment));
  }
  Value memory = build_memory(group, bytes, alignment);
  FOR_EACH (offset, offsets) {
    Value array = group->arrays[offset_index];
    FOR_EACH_OF (user, ir_users(array))
      if (ir_is_annotation(user))
        ir_erase(user);
    ir_before(last);
    ir_replace(array, ir_offset(memory, offset));
  }
  arrfree(group->arrays);
}

static bool ends_group(const Group *group, Value instruction) {
  bool ends = LLVMIsATerminatorInst(instruction) ||
              ir_calls_intrinsic(instruction, "llvm.stacksave") ||
              ir_calls_intrinsic(instruction, "llvm.stackrestore");
  FOR_EACH_OF (operand, ir_is_annotation(instruction) ? NULL : ir_operands(instruction))
    FOR_EACH (array, group->arrays)
      ends |= operand == array;
  return ends;
}

static void release_spills(Value instruction, Value spills) {
  bool is_return = ir_is(instruction, LLVMRet);
  if (!is_return && !ir_calls_intrinsic(instruction, "llvm.stackrestore"))
    return;
  ir_before(instruction);
  ir_call("accord_stack_release", ir_void, spills,
          is_return ? LLVMConstIntToPtr(ir_int64(-1), ir_pointer) : LLVMGetOperand(instruction, 0));
}

static bool is_tested(Value instruction, Set *moved) {
  return LLVMIsAAllocaInst(instruction) &&
         (!stack_is_fixed(instruction) || set_has(moved, instruction));
}

// Returns whether there were any.
static bool place_arrays(const Frame *frame, Set *moved) {
  Value rest = stack_gather_frame(frame->key);
  Set *tested = NULL;
  FOR_EACH_OF (memory, ir_all_instructions(frame->key))
    if (is_tested(memory, moved))
      set_add(&tested, memory);
  if (!tested)
    return false;
  ir_before(rest);
  Group group = {.spills = ir_alloca(ir_pointer),
                 .share = frame->is_recursive ? SHARE_OF_RECURSIVE_ARRAYS : SHARE_OF_ARRAYS};
  ir_store(ir_null(), group.spills);
  for (ptrdiff_t i = 0; i < hmlen(moved); i++)
    shim_move_before((Value)moved[i].key, rest);
  FOR_EACH_OF (instruction, ir_all_instructions(frame->key)) {
    if (!ir_block_of(instruction))
      continue;
    if (group.arrays && ends_group(&group, instruction))
      place_group(&group);
    if (set_has(tested, instruction))
      arrput(group.arrays, instruction);
    release_spills(instruction, group.spills);
  }
  return true;
}

// ---- Calls ----

static void test_depth(Value function) {
  const char *message = arena_format(
      "%s: error: the calls that lead to `%s` have filled a lane's stack\n"
      "  help: look for endless recursion, or set ACCORD_CUDA_STACKSIZE to a size such as 256KB",
      device_code_place(function), device_code_name(function));
  ir_before(stack_gather_frame(function));
  ir_begin_if(LLVMBuildNot(ir_builder, build_has_room(ir_int64(0), SHARE_OF_CALLS), ""));
  ir_call("accord_stop", ir_void, ir_int32(ACCORD_STOP_STATEMENT), ir_int32(1), ir_string(message));
}

static void start_stack(const EntryPoint *entry, Value kernel) {
  ir_remove_attribute(kernel, 1, "readnone");
  ir_before(stack_gather_frame(kernel));
  Value bytes = ir_load(
      ir_i64, ir_offset(LLVMGetParam(kernel, 0), ir_int64(offsetof(AccordHeader, stack_bytes))));
  ir_call("accord_stack_start", ir_void, build_stack_pointer(), bytes);
  launch_add_flags(entry, ACCORD_KERNEL_STACK);
}

static void start_stacks(Frame *frames, const EntryPoint *entries, Value *kernels) {
  FOR_EACH (kernel, kernels) {
    bool is_needed = hmgets(frames, kernel).has_tests || hmgets(frames, kernel).reaches_foreign;
    FOR_EACH_OF (callee, reached_from(frames, kernel))
      is_needed |= hmgets(frames, callee).has_tests;
    if (is_needed)
      start_stack(&entries[kernel_index], kernel);
  }
}

static void raise_to(uint32_t *bytes, int64_t least) {
  *bytes = least > *bytes ? least : *bytes;
}

// A cycle through other files passes through a routine that they can call.
static void bound_frame(Frame *frame, bool is_kernel, AccordStackNeeds *needs) {
  Set *moved = shrink_frame(frame, is_kernel             ? LARGEST_KERNEL_FRAME
                                   : frame->is_recursive ? LARGEST_RECURSIVE_FRAME
                                                         : LARGEST_ROUTINE_FRAME);
  bool has_arrays = place_arrays(frame, moved);
  bool may_recur = frame->is_recursive || (!is_kernel && frame->reaches_foreign &&
                                           LLVMGetLinkage(frame->key) != LLVMInternalLinkage);
  if (may_recur)
    test_depth(frame->key);
  frame->has_tests = has_arrays || may_recur;
  raise_to(&needs->wish, frame->is_recursive ? WISH_FOR_RECURSION
                         : has_arrays        ? WISH_FOR_ARRAYS
                         : may_recur         ? WISH_FOR_FOREIGN_CALLS
                                             : 0);
}

AccordStackNeeds stack_bound(const EntryPoint *entries, Value *kernels) {
  AccordStackNeeds needs = {0};
  Frame *frames = survey();
  Set *is_kernel = NULL;
  FOR_EACH (kernel, kernels)
    set_add(&is_kernel, kernel);
  for (Frame *frame = frames; frame < frames + hmlen(frames); frame++)
    bound_frame(frame, set_has(is_kernel, frame->key), &needs);
  for (Frame *frame = frames; frame < frames + hmlen(frames); frame++)
    if (!set_has(is_kernel, frame->key))
      raise_to(&needs.frames, deepest_chain(frames, frame->key));
  start_stacks(frames, entries, kernels);
  return needs;
}

void stack_bound_recursion(const EntryPoint *entries, Value *kernels) {
  Frame *frames = survey();
  for (Frame *frame = frames; frame < frames + hmlen(frames); frame++)
    if ((frame->has_tests = frame->is_recursive))
      test_depth(frame->key);
  start_stacks(frames, entries, kernels);
}
