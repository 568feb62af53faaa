// A lane's own arrays, and the places that suit them on a GPU: registers, or else coalesced memory.
//
// Where an array lies, and how, can be changed if all its accesses are in sight and reach nothing
// else. If they also have constant subscripts, no phi holds its address. So when the instruction
// that makes it runs again, the former array is out of reach, and one variable serves for all.
#include "back/gpu/lane_arrays.h"

#include "abi/machine.h"
#include "back/calls.h"
#include "back/gpu/stack.h"
#include "back/lowering/sharing.h"
#include "back/lowering/storage.h"
#include "middle/memory.h"

#include <limits.h>
#include <sys/param.h>

// With all that may reach it, if that is in doubt.
static Access *accesses_of(Value array) {
  Access *accesses = NULL;
  FOR_EACH_OF (user, memory_users(array)) {
    if (ir_address_of(user))
      arrput(accesses, memory_access_of(user));
    for (unsigned i = 0; LLVMIsAMemIntrinsic(user) && i < 2; i++) {
      Value address = LLVMGetOperand(user, i);
      if (ir_is_pointer(address) && memory_may_point_into(address, array))
        arrput(accesses, ((Access){user, address, LLVMGetOperand(user, 2)}));
    }
  }
  return accesses;
}

static bool is_in_sight(Value array) {
  FOR_EACH_OF (access, accesses_of(array))
    if (memory_base(access.address) != array || LLVMIsAtomic(access.instruction))
      return false;
  FOR_EACH_OF (user, memory_users(array)) {
    bool frees = ir_has_tag(user, TAG_FREES) && LLVMGetOperand(user, 0) == array;
    if (!frees && (memory_user_leaks(user, array) || memory_user_leaks_number(user)))
      return false;
  }
  return true;
}

bool lane_array_is_made_by(Value value) {
  return LLVMIsAAllocaInst(value) || ir_calls(value, CALL_LANE_ARRAY) ||
         (ir_is(value, LLVMCall) && ir_has_tag(value, TAG_ALLOCATES));
}

Value *lane_arrays_in(Value function) {
  Value *arrays = NULL;
  FOR_EACH_OF (memory, ir_all_instructions(function))
    if (lane_array_is_made_by(memory) && is_in_sight(memory))
      arrput(arrays, memory);
  return arrays;
}

Value *lane_array_subscripts(Value array) {
  Value *subscripts = NULL;
  FOR_EACH_OF (access, accesses_of(array)) {
    arrput(subscripts, access.address);
    arrput(subscripts, access.bytes);
  }
  return subscripts;
}

// ---- Copies and fills ----

// The smallest that the array is loaded or stored in, up to a double.
static unsigned element_bytes(Value array) {
  int64_t least = sizeof(double);
  FOR_EACH_OF (access, accesses_of(array))
    if (ir_address_of(access.instruction))
      least = MIN(least, ir_accessed_bytes(access.instruction));
  return least > 0 && powerof2(least) ? least : 1;
}

static void build_copy_loop(Value call, Value first, Value count, unsigned word) {
  Type type = LLVMIntTypeInContext(ir_context, CHAR_BIT * word);
  Value after, index = ir_begin_loop(count, &after), value = LLVMConstNull(type);
  Value offset = ir_add(first, ir_multiply(index, ir_int64(word)));
  if (!LLVMIsAMemSetInst(call))
    value = ir_load(type, ir_offset(LLVMGetOperand(call, 1), offset));
  ir_store(value, ir_offset(LLVMGetOperand(call, 0), offset));
  ir_before(after);
}

// Whole words first, and then the bytes that are left.
static void expand_copy(Value call, unsigned word) {
  bool clears = LLVMIsAMemSetInst(call) && LLVMIsNull(LLVMGetOperand(call, 1));
  if (!(clears || LLVMIsAMemCpyInst(call)) || LLVMIsAConstant(LLVMGetOperand(call, 2)))
    return;
  word = MIN(word, call_argument_alignment(call, 0));
  if (!clears)
    word = MIN(word, call_argument_alignment(call, 1));
  ir_before(call);
  Value bytes = ir_widen(LLVMGetOperand(call, 2), false);
  Value rest = ir_and(bytes, ir_int64(word - 1)), whole = ir_subtract(bytes, rest);
  build_copy_loop(call, ir_int64(0), ir_divide(bytes, ir_int64(word)), word);
  if (word > 1)
    build_copy_loop(call, whole, rest, 1);
  ir_erase(call);
}

// A stack is coalesced as it is.
void lane_arrays_expand_copies(Value function) {
  FOR_EACH_OF (array, lane_arrays_in(function))
    FOR_EACH_OF (user, memory_users(array))
      if (!LLVMIsAAllocaInst(array) && LLVMIsAMemIntrinsic(user))
        expand_copy(user, element_bytes(array));
}

// ---- Registers ----

static bool tests_for_null(Value user, Value address) {
  if (!ir_is(user, LLVMPtrToInt))
    return LLVMGetOperand(user, 0) == address && LLVMIsNull(LLVMGetOperand(user, 1));
  FOR_EACH_OF (test, ir_users(user))
    if (!ir_is(test, LLVMICmp) || !tests_for_null(test, user))
      return false;
  return LLVMGetOperand(user, 0) == address;
}

// Such a use could tell that the array has become shorter.
static bool has_compared_addresses(Value array) {
  FOR_EACH_OF (user, memory_users(array))
    if ((ir_is(user, LLVMPtrToInt) || ir_is(user, LLVMICmp)) && !tests_for_null(user, array))
      return true;
  return false;
}

// False unless all subscripts are constants.
static bool find_extent(Value array, int64_t *first, int64_t *end) {
  *first = *end = 0;
  FOR_EACH_OF (access, accesses_of(array)) {
    int64_t offset, bytes;
    if (ir_split_offset(access.address, &offset) != array || !ir_constant_of(access.bytes, &bytes))
      return false;
    *first = MIN(*first, offset);
    *end = MAX(*end, offset + bytes);
  }
  return true;
}

// Code that is never run may have subscripts below the array, so the variable may start there.
static void replace_by_variable(Value array, int64_t first, int64_t end) {
  unsigned alignment = LLVMIsAAllocaInst(array) ? LLVMGetAlignment(array) : 0;
  alignment = MAX(alignment, ACCORD_WIDEST_ACCESS_BYTES);
  int64_t below = roundup(-first, alignment);
  FOR_EACH_OF (user, memory_users(array))
    if (ir_is_annotation(user) || ir_has_tag(user, TAG_FREES))
      ir_erase(user);
  ir_before(array);
  Value variable = ir_alloca(LLVMArrayType2(ir_i8, below + MAX(end, 1)));
  LLVMSetAlignment(variable, alignment);
  FOR_EACH_OF (access, accesses_of(array)) {
    int64_t offset;
    ir_split_offset(access.address, &offset);
    ir_replace_operand(access.instruction, access.address,
                       ir_offset(variable, ir_int64(below + offset)));
  }
  ir_replace(array, variable);
}

bool lane_array_make_fixed(Value array, int64_t *bytes) {
  int64_t first, end;
  if (!find_extent(array, &first, &end) || end - first > LARGEST_IN_LANE ||
      has_compared_addresses(array))
    return false;
  if (!stack_is_fixed(array))
    replace_by_variable(array, first, end);
  *bytes += end;
  return true;
}

// ---- Scratch and shared memory ----
//
// The arrays of a warp's lanes lie side by side, each with the same room. The same memory can be
// cut into rows of one cell for each lane. Lanes that use one subscript then read one row, as they
// do in a stack. An access that is no larger than a cell, and is aligned to its size, lies in one
// cell.

// The size of the largest access; 0 if any might straddle two cells.
static int64_t cell_of(Access *accesses) {
  int64_t cell = 0;
  FOR_EACH (access, accesses) {
    int64_t bytes;
    if (!ir_address_of(access.instruction) || !ir_constant_of(access.bytes, &bytes) ||
        !powerof2(bytes) || bytes > LEAST_STORAGE_ALIGNMENT ||
        LLVMGetAlignment(access.instruction) < bytes)
      return 0;
    cell = MAX(cell, bytes);
  }
  return cell;
}

static Value build_interleaved(Value array, Value own_cell, Value address, int64_t cell) {
  Value offset = ir_subtract(ir_resize(address, ir_i64), ir_resize(array, ir_i64));
  Value row = ir_multiply(ir_and(offset, ir_int64(-cell)), ir_int64(ACCORD_WARP));
  return ir_offset(own_cell, ir_add(row, ir_and(offset, ir_int64(cell - 1))));
}

bool lane_array_has_neighbours(Value array) {
  return ir_calls(array, CALL_LANE_ARRAY) &&
         !LLVMIsAConstant(LLVMGetOperand(array, LANE_ARRAY_LANE));
}

bool lane_array_interleave(Value array) {
  if (!lane_array_has_neighbours(array))
    return false;
  Access *accesses = accesses_of(array);
  int64_t cell = cell_of(accesses);
  if (!cell)
    return false;
  ir_after(array);
  Value gap = ir_subtract(ir_int64(cell), LLVMGetOperand(array, LANE_ARRAY_ROOM));
  Value own_cell = ir_offset(array, ir_multiply(LLVMGetOperand(array, LANE_ARRAY_LANE), gap));
  FOR_EACH (access, accesses) {
    ir_before(access.instruction);
    LLVMSetOperand(access.instruction, ir_address_position(access.instruction),
                   build_interleaved(array, own_cell, access.address, cell));
    LLVMSetAlignment(access.instruction, MIN(LLVMGetAlignment(access.instruction), cell));
  }
  return true;
}

void lane_arrays_unmark(void) {
  FOR_EACH_OF (mark, calls_of(CALL_LANE_ARRAY))
    ir_replace(mark, LLVMGetOperand(mark, LANE_ARRAY_PLACE));
}
