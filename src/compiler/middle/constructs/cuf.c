// Gives CUDA Fortran's intrinsics and shared variables their form in the IR.
#include "middle/constructs/cuf.h"

#include "abi/abi.h"
#include "abi/cuda.h"
#include "middle/callees.h"
#include "middle/constructs/host_records.h"
#include "middle/flang.h"

#include <assert.h>
#include <llvm-c/Target.h>

#define PREFIX "accord_cuda_"

// ---- Thread indices ----

static const struct {
  const char *variable, *query;
  int first;
} indices[] = {{"threadidx", PREFIX "thread", 1},
               {"blockdim", PREFIX "threads", 0},
               {"blockidx", "accord_gang", 1},
               {"griddim", "accord_gangs", 0}};

static Value build_index(size_t row) {
  Value copy = ir_alloca(LLVMArrayType2(ir_i32, 3));
  for (int dimension = 0; dimension < 3; dimension++) {
    Value answer = ir_call(indices[row].query, ir_i32, ir_int32(dimension));
    ir_make_pure(answer);
    ir_add_attribute(answer, LLVMAttributeFunctionIndex, "nounwind");
    ir_store(ir_add(answer, ir_int32(indices[row].first)),
             ir_offset(copy, ir_int64(4L * dimension)));
  }
  return copy;
}

// Each function gets a copy of its own.
static void lower_index(size_t row) {
  Value global = LLVMGetNamedGlobal(
      ir_module, flang_module_symbol((ModuleVariable){"cudadevice", indices[row].variable}));
  if (!global)
    return;
  shim_expand_constants(global, NULL);
  ValueMap *copies = NULL;
  FOR_EACH_OF (user, ir_users(global)) {
    if (!LLVMIsAInstruction(user))
      continue;
    Value function = ir_function_of(user);
    if (!map_get(copies, function)) {
      ir_at_entry(function);
      map_put(&copies, function, build_index(row));
    }
    ir_replace_operand(user, global, map_get(copies, function));
  }
}

// ---- Atomic functions ----

static const struct {
  const char *name;
  LLVMAtomicRMWBinOp on_integers, on_reals;
} atomics[] = {{PREFIX "atomic_add", LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpFAdd},
               {PREFIX "atomic_sub", LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpFSub},
               {PREFIX "atomic_max", LLVMAtomicRMWBinOpMax, LLVMAtomicRMWBinOpFMax},
               {PREFIX "atomic_min", LLVMAtomicRMWBinOpMin, LLVMAtomicRMWBinOpFMin},
               {PREFIX "atomic_exch", LLVMAtomicRMWBinOpXchg, LLVMAtomicRMWBinOpXchg},
               {PREFIX "atomic_and", LLVMAtomicRMWBinOpAnd},
               {PREFIX "atomic_or", LLVMAtomicRMWBinOpOr},
               {PREFIX "atomic_xor", LLVMAtomicRMWBinOpXor},
               {PREFIX "atomic_inc", LLVMAtomicRMWBinOpUIncWrap},
               {PREFIX "atomic_dec", LLVMAtomicRMWBinOpUDecWrap}};

static Value build_compare_and_swap(Value call) {
  Type type = LLVMTypeOf(call), bits = LLVMIntTypeInContext(ir_context, 8 * ir_size_of(type));
  Value pair =
      LLVMBuildAtomicCmpXchg(ir_builder, LLVMGetOperand(call, 0),
                             LLVMBuildBitCast(ir_builder, LLVMGetOperand(call, 1), bits, ""),
                             LLVMBuildBitCast(ir_builder, LLVMGetOperand(call, 2), bits, ""),
                             LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
  ir_tag(pair, CUF_TAG_LOCK, NULL);
  return LLVMBuildBitCast(ir_builder, LLVMBuildExtractValue(ir_builder, pair, 0, ""), type, "");
}

static Value build_atomic(Value call) {
  const char *name = callee_of(ir_callee(call))->name;
  for (size_t row = 0; row < COUNT_OF(atomics); row++) {
    if (!text_equals(name, atomics[row].name))
      continue;
    LLVMAtomicRMWBinOp operation =
        ir_is_integer(call) ? atomics[row].on_integers : atomics[row].on_reals;
    return LLVMBuildAtomicRMW(ir_builder, operation, LLVMGetOperand(call, 0),
                              LLVMGetOperand(call, 1), LLVMAtomicOrderingMonotonic, false);
  }
  assert(text_equals(name, PREFIX "atomic_cas") && "callees.c has a row that `atomics` lacks");
  return build_compare_and_swap(call);
}

static void lower_atomic(Value call) {
  ir_before(call);
  ir_replace(call, build_atomic(call));
}

// ---- Shared variables ----

static void replace_memory(Value memory, Value address) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_is_annotation(user))
      ir_erase(user);
  ir_replace(memory, address);
}

static Value build_size(Value memory) {
  return ir_multiply(ir_resize(LLVMGetOperand(memory, 0), ir_i64),
                     ir_int64(ir_size_of(LLVMGetAllocatedType(memory))));
}

static Value build_dynamic(Value offset, Value end) {
  return ir_offset(ir_call(CUF_DYNAMIC_SHARED, ir_pointer, end), offset);
}

// Automatic arrays follow one another in the memory that the launch asks for. Gives the end.
static Value place_automatic(Value memory, Value offset) {
  Type element = LLVMGetAllocatedType(memory);
  int64_t alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(ir_module), element);
  ir_before(memory);
  offset = ir_and(ir_add(offset, ir_int64(alignment - 1)), ir_int64(-alignment));
  Value end = ir_add(offset, build_size(memory));
  replace_memory(memory, build_dynamic(offset, end));
  return end;
}

static void place_static(Value memory, ptrdiff_t number) {
  char *identity =
      arena_format("%s %s %td", unit_options->source, ir_name(ir_function_of(memory)), number);
  int64_t bytes = ir_size_of(LLVMGetAllocatedType(memory)) * ir_constant_operand(memory, 0);
  ir_before(memory);
  replace_memory(memory, ir_call(CUF_STATIC_SHARED, ir_pointer,
                                 ir_int64((int64_t)(stbds_hash_string(identity, 0) >> 1 | 1)),
                                 ir_int64(bytes)));
}

// Arrays of assumed size all start where the automatic ones end.
static void place_assumed_size(Value memory, Value offset) {
  if (LLVMIsAInstruction(offset))
    ir_after(offset);
  else
    ir_before(memory);
  offset = ir_and(ir_add(offset, ir_int64(7)), ir_int64(-8));
  replace_memory(memory, build_dynamic(offset, ir_int64(0)));
}

static void lower_shared(Value function) {
  Set *sized = NULL;
  Value *unsized = NULL, end = ir_int64(0);
  FOR_EACH_OF (mark, ir_all_instructions(function)) {
    if (!ir_calls(mark, PREFIX "mark_shared"))
      continue;
    Value memory = ir_base_of(LLVMGetOperand(mark, 0));
    if (!LLVMIsAAllocaInst(memory))
      diagnose_error(location_of(mark), "`shared` data must be a plain local variable, which is "
                                        "not saved, initialised, allocatable or a pointer");
    else if (ir_constant_operand(mark, 1))
      arrput(unsized, memory);
    else
      set_add(&sized, memory);
    ir_erase(mark);
  }
  FOR_EACH_OF (memory, ir_all_instructions(function))
    if (set_has(sized, memory) && LLVMIsAConstant(LLVMGetOperand(memory, 0)))
      place_static(memory, memory_index);
    else if (set_has(sized, memory))
      end = place_automatic(memory, end);
  FOR_EACH (memory, unsized)
    place_assumed_size(memory, end);
}

// ---- Shadows ----

static void move_to_heap(Value memory) {
  ir_before(memory);
  Value bytes = build_size(memory);
  Value block = ir_call_library("malloc", ir_pointer, IR_LIST(ir_max(bytes, ir_int64(1))));
  FOR_EACH_OF (exit, ir_all_instructions(ir_function_of(memory)))
    if (ir_is(exit, LLVMRet)) {
      ir_before(exit);
      ir_call_library("free", ir_void, IR_LIST(block));
    }
  replace_memory(memory, block);
}

static Value *calls_of(const char *name) {
  Value marker = LLVMGetNamedFunction(ir_module, name);
  return marker ? ir_users(marker) : NULL;
}

void cuf_move_shadows(void) {
  FOR_EACH_OF (mark, calls_of(PREFIX "mark_shadow")) {
    Value memory = ir_base_of(LLVMGetOperand(mark, 0));
    ir_erase(mark);
    if (LLVMIsAAllocaInst(memory))
      move_to_heap(memory);
  }
}

// ---- Functions ----

bool cuf_is_kernel(Value function) {
  FOR_EACH_OF (mark, calls_of(CUF_MARK_KERNEL))
    if (ir_function_of(mark) == function)
      return true;
  return false;
}

static void locate(Value call) {
  AccordSiteKind kind =
      ir_calls(call, PREFIX "configure_") ? ACCORD_SITE_PARALLEL : ACCORD_SITE_UPDATE;
  ir_before(call);
  ir_call(PREFIX "locate", ir_void,
          host_site(location_of(call), function_name(ir_function_of(call)), ACCORD_CUDA_SITE_TEXT,
                    kind));
}

static bool is_volatile_access(Value instruction) {
  return (ir_is(instruction, LLVMLoad) || ir_is(instruction, LLVMStore)) &&
         LLVMGetVolatile(instruction);
}

// Other threads reach what the arguments point to, and do so while this one waits for them.
static void make_concurrent(Value function) {
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent");
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    ir_remove_attribute(function, i + 1, "noalias");
    ir_remove_attribute(function, i + 1, "captures");
  }
  FOR_EACH_OF (access, ir_all_instructions(function))
    if (is_volatile_access(access)) {
      ir_after(access);
      ir_call_with(PREFIX "sync_step", ir_void, NULL, 0);
    }
}

static void prepare_function_for_cuda(Value function) {
  bool is_device_code = false;
  FOR_EACH_OF (call, ir_all_instructions(function)) {
    is_device_code |= ir_calls(call, CUF_MARK_KERNEL) || ir_calls(call, PREFIX "mark_device");
    if (ir_calls(call, PREFIX "mark_device"))
      ir_erase(call);
    else if (call_has(call, CALLEE_ATOMIC))
      lower_atomic(call);
    else if (call_has(call, CALLEE_CUDA_HOST))
      locate(call);
  }
  if (!is_device_code)
    return;
  lower_shared(function);
  make_concurrent(function);
}

void cuf_prepare(void) {
  if (!unit_is_fortran())
    return;
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    if (callee_has(next, CALLEE_BARRIER))
      ir_add_attribute(next, LLVMAttributeFunctionIndex, "convergent");
  FOR_EACH_OF (function, ir_functions())
    prepare_function_for_cuda(function);
  for (size_t row = 0; row < COUNT_OF(indices); row++)
    lower_index(row);
}
