// Keeps device code within a lane's stack, which a GPU sizes before the launch and does not guard.
//
// The driver gives a kernel enough for a call graph of fixed frames with no cycle. For any other,
// the launch says how much more there is, and the code tests that before each use of it.
//
// Why the tests suffice. Every function on a cycle tests the stack as it starts. So does a routine
// that other files can call, if it leads to one of theirs, since a cycle through several files
// passes such a routine. Between two tests, then, no function is entered twice, and the calls lie
// in at most two files. The launch leaves room beyond the limit for the deepest chain of frames in
// each, and for the frame that fails the test. A frame's size is an estimate: its variables, and an
// allowance for what ptxas saves and spills.
//
// Only a kernel's frame has a size that varies: it holds one arena, from which all arrays of
// run-time size are taken. In a routine with such a frame, ptxas 13 may save registers through a
// frame pointer that it has not yet set.
#include "back/gpu/stack.h"

#include "abi/lane_stack.h"
#include "abi/machine.h"
#include "back/device_code.h"
#include "back/records.h"
#include "middle/variables.h"

#include <assert.h>
#include <sys/param.h>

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

#define TAG_ARENA "accord.arena"

typedef struct Frame {
  Value key, *callees;
  bool is_recursive, reaches_foreign, has_arrays, has_tests;
  int64_t bytes, deepest; // its own, and with its deepest chain of callees
} Frame;

bool stack_is_arena(Value memory) {
  return ir_has_tag(memory, TAG_ARENA);
}

bool stack_is_fixed(Value memory) {
  return LLVMIsAAllocaInst(memory) && variable_storage_type(memory) &&
         ir_block_of(memory) == LLVMGetEntryBasicBlock(ir_function_of(memory));
}

Value stack_gather_frame(Value function) {
  Value rest = NULL;
  FOR_EACH_OF (instruction, ir_instructions(LLVMGetEntryBasicBlock(function)))
    if (!rest && !stack_is_fixed(instruction))
      rest = instruction;
    else if (rest && stack_is_fixed(instruction))
      shim_move_before(instruction, rest);
  return rest;
}

// ---- The call graph ----

// With declarations. The function itself is among them only if it is recursive.
static Value *reached_from(Frame *frames, Value function) {
  Value *reached = NULL;
  Set *seen = NULL;
  FOR_EACH (callee, hmgets(frames, function).callees)
    if (set_add(&seen, callee))
      arrput(reached, callee);
  FOR_EACH (caller, reached)
    FOR_EACH (callee, hmgets(frames, caller).callees)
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
  if (!frame)
    return 0;
  if (frame->deepest)
    return frame->deepest;
  assert(frame->bytes > 0); // which ends the search where a cycle comes round
  frame->deepest = frame->bytes;
  int64_t below = 0;
  FOR_EACH (callee, frame->callees) {
    int64_t chain = deepest_chain(frames, callee);
    below = MAX(below, chain);
  }
  return frame->deepest += below;
}

// ---- Arrays ----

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
        if (!largest || fixed_bytes(memory) > fixed_bytes(largest))
          largest = memory;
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

// One request for all: lanes that each held a part, and waited for the rest, would wait for ever.
static void place_group(Value *arrays) {
  unsigned alignment = ACCORD_WIDEST_ACCESS_BYTES;
  FOR_EACH (array, arrays)
    alignment = MAX(alignment, LLVMGetAlignment(array));
  Value last = arrlast(arrays), bytes = ir_int64(0), *offsets = NULL;
  ir_before(last);
  FOR_EACH (array, arrays) {
    arrput(offsets, bytes);
    bytes = ir_add(bytes, build_array_bytes(array, alignment));
  }
  const char *purpose = arena_format("the arrays of `%s`", device_code_name(ir_function_of(last)));
  Value memory =
      ir_call("accord_stack_take", ir_pointer, bytes, ir_int64(alignment), ir_string(purpose));
  FOR_EACH (offset, offsets) {
    Value array = arrays[offset_index];
    FOR_EACH_OF (user, ir_users(array))
      if (ir_is_annotation(user))
        ir_erase(user);
    ir_before(last);
    ir_replace(array, ir_offset(memory, offset));
  }
}

static bool is_save(Value instruction) {
  return ir_calls_intrinsic(instruction, "llvm.stacksave");
}

static bool is_restore(Value instruction) {
  return ir_calls_intrinsic(instruction, "llvm.stackrestore");
}

// A group is taken where its last array is made, so none may be used before that.
static bool ends_group(Value *arrays, Value instruction) {
  if (LLVMIsATerminatorInst(instruction) || is_save(instruction) || is_restore(instruction))
    return true;
  if (ir_is_annotation(instruction))
    return false;
  FOR_EACH_OF (operand, ir_operands(instruction))
    FOR_EACH (array, arrays)
      if (operand == array)
        return true;
  return false;
}

static Value build_mark(void) {
  return ir_call_with("accord_stack_mark", ir_i64, NULL, 0);
}

// `first_mark` is null in a function that takes nothing from the arena.
static void replace_marks(Value function, Value first_mark) {
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    ir_before(instruction);
    if (is_save(instruction) && first_mark) {
      ir_replace(instruction, LLVMBuildIntToPtr(ir_builder, build_mark(), ir_pointer, ""));
    } else if (is_save(instruction)) {
      ir_replace(instruction, ir_null());
    } else if (is_restore(instruction)) {
      if (first_mark)
        ir_call("accord_stack_release", ir_void, ir_resize(LLVMGetOperand(instruction, 0), ir_i64));
      ir_erase(instruction);
    } else if (first_mark && ir_is(instruction, LLVMRet)) {
      ir_call("accord_stack_release", ir_void, first_mark);
    }
  }
}

static void place_groups(Value function, Set *arrays) {
  Value **groups = NULL, *group = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    if (group && ends_group(group, instruction)) {
      arrput(groups, group);
      group = NULL;
    }
    if (set_has(arrays, instruction))
      arrput(group, instruction);
  }
  FOR_EACH (members, groups)
    place_group(members);
}

// Returns whether there were any.
static bool place_arrays(Value function, Set *moved) {
  Value rest = stack_gather_frame(function), first_mark = NULL;
  Set *arrays = NULL;
  FOR_EACH_OF (memory, ir_all_instructions(function))
    if (LLVMIsAAllocaInst(memory) && (!stack_is_fixed(memory) || set_has(moved, memory)))
      set_add(&arrays, memory);
  if (arrays) {
    ir_before(rest);
    first_mark = build_mark();
  }
  for (ptrdiff_t i = 0; i < hmlen(moved); i++)
    shim_move_before((Value)moved[i].key, rest);
  place_groups(function, arrays);
  replace_marks(function, first_mark);
  FOR_EACH_OF (memory, ir_all_instructions(function))
    assert(!LLVMIsAAllocaInst(memory) || stack_is_fixed(memory));
  return arrays != NULL;
}

// ---- Calls ----

static void test_depth(Value function) {
  const char *message = arena_format(
      "%s: error: the calls that lead to `%s` have filled a lane's stack\n"
      "  help: look for endless recursion, or set ACCORD_CUDA_STACKSIZE to a size such as 256KB",
      device_code_place(function), device_code_name(function));
  ir_before(stack_gather_frame(function));
  ir_begin_if(ir_call("accord_stack_is_full", ir_i1, ir_alloca(ir_i8)));
  ir_call("accord_stop", ir_void, ir_int32(ACCORD_STOP_STATEMENT), ir_int32(1), ir_string(message));
}

// With no bytes the stack has not been enlarged, and must not grow even by an alignment.
static Value build_arena(Value bytes) {
  Value is_needed = ir_compare(LLVMIntNE, bytes, ir_int32(0));
  Block before = LLVMGetInsertBlock(ir_builder);
  Value next = ir_begin_if(is_needed);
  Value memory = LLVMBuildArrayAlloca(ir_builder, ir_i8, bytes, "");
  LLVMSetAlignment(memory, ACCORD_WIDEST_ACCESS_BYTES);
  ir_tag(memory, TAG_ARENA, NULL);
  Value arena = ir_phi(ir_block_of(next), ir_pointer);
  ir_add_incoming(arena, ir_null(), before);
  ir_add_incoming(arena, memory, ir_block_of(memory));
  ir_before(next);
  return arena;
}

static Value load_header_word(Value kernel, int64_t offset) {
  return ir_load(ir_i32, ir_offset(LLVMGetParam(kernel, 0), ir_int64(offset)));
}

static void start_stack(const EntryPoint *entry, Value kernel, bool has_arena) {
  ir_remove_attribute(kernel, 1, "readnone");
  ir_before(stack_gather_frame(kernel));
  Value record = ir_alloca(LLVMArrayType2(ir_i64, sizeof(LaneStack) / sizeof(uint64_t)));
  Value calls = load_header_word(kernel, offsetof(AccordHeader, stack.calls));
  Value arrays = ir_int32(0), arena = ir_null();
  if (has_arena) {
    arrays = load_header_word(kernel, offsetof(AccordHeader, stack.arrays));
    arena = build_arena(arrays);
  }
  ir_call("accord_stack_start", ir_void, record, arena, arrays,
          ir_intrinsic("llvm.stacksave", ir_pointer, NULL, 0), calls);
  record_add_kernel_flags(entry, ACCORD_KERNEL_STACK);
}

static void start_stacks(Frame *frames, const EntryPoint *entries, Value *kernels) {
  FOR_EACH (kernel, kernels) {
    Frame own = hmgets(frames, kernel);
    assert(own.key == kernel && !own.is_recursive); // nothing calls an entry point
    bool has_arena = own.has_arrays || own.reaches_foreign, has_tests = false;
    FOR_EACH_OF (callee, reached_from(frames, kernel)) {
      has_arena |= hmgets(frames, callee).has_arrays;
      has_tests |= hmgets(frames, callee).has_tests;
    }
    if (has_arena || has_tests)
      start_stack(&entries[kernel_index], kernel, has_arena);
  }
}

static void raise_to(uint32_t *bytes, int64_t least) {
  *bytes = MAX(*bytes, least);
}

static int64_t frame_limit(const Frame *frame, bool is_kernel) {
  if (is_kernel)
    return LARGEST_KERNEL_FRAME;
  return frame->is_recursive ? LARGEST_RECURSIVE_FRAME : LARGEST_ROUTINE_FRAME;
}

static void bound_frame(Frame *frame, bool is_kernel, AccordStackNeeds *needs) {
  Set *moved = shrink_frame(frame, frame_limit(frame, is_kernel));
  frame->has_arrays = place_arrays(frame->key, moved);
  frame->has_tests = frame->is_recursive || (!is_kernel && frame->reaches_foreign &&
                                             LLVMGetLinkage(frame->key) != LLVMInternalLinkage);
  if (frame->has_arrays)
    raise_to(&needs->wish.arrays, WISH_FOR_ARRAYS);
  if (frame->has_tests) {
    test_depth(frame->key);
    raise_to(&needs->wish.calls, frame->is_recursive ? WISH_FOR_RECURSION : WISH_FOR_FOREIGN_CALLS);
  }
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
