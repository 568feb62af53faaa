// Makes host code call the checker: for accesses to watched pages, and as objects come and go.
#include "abi/check.h"
#include "instrument/instrument.h"
#include "instrument/library_calls.h"
#include "middle/callees.h"
#include "middle/constructs/globals.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

// A smaller array is not worth a record, which only serves to check sections and to tell its story.
enum { SMALLEST_RECORDED = 128 };
// Filling more of a local could touch stack that the program never meant to use.
enum { MOST_FILLED = 64 << 10 };

typedef struct Instrumenter {
  Value function;
  Value access, release; // the helpers
  Set *shared;           // the allocas that a directive could know of
  bool has_directives;
} Instrumenter;

static Value load_watch(Type type, size_t offset) {
  Value watch = LLVMGetNamedGlobal(ir_module, "accord_check_watch");
  if (!watch)
    watch = LLVMAddGlobal(ir_module, LLVMArrayType2(ir_i64, 2), "accord_check_watch");
  Value load = ir_load(type, ir_offset(watch, ir_int64((int64_t)offset)));
  ir_mark_read_only(load);
  return load;
}

// helper(bits, site, address, ...) calls the checker with all but `bits` if the page has one.
static Value make_helper(const char *callee, Type *parameters, unsigned count) {
  Value helper = helper_start(arena_format("%s.watched", callee), ir_void, parameters, count);
  Value arguments[6];
  assert(count <= COUNT_OF(arguments));
  LLVMGetParams(helper, arguments);
  Value page = LLVMBuildLShr(ir_builder, ir_resize(arguments[2], ir_i64),
                             ir_int64(ACCORD_WATCH_PAGE_BITS), "");
  page = ir_and(page, load_watch(ir_i64, offsetof(AccordCheckWatch, mask)));
  Value bits = ir_and(ir_load(ir_i8, ir_offset(load_watch(ir_pointer, 0), page)), arguments[0]);
  ir_begin_if(LLVMBuildIsNotNull(ir_builder, bits, ""));
  Value call = ir_call_with(callee, ir_void, arguments + 1, count - 1);
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "cold");
  LLVMSetTailCallKind(call, LLVMTailCallKindNoTail);
  return helper;
}

static bool is_checked(const Instrumenter *instrumenter, Value address) {
  Value base = ir_base_of(address);
  if (LLVMGetPointerAddressSpace(LLVMTypeOf(address)))
    return false;
  if (LLVMIsAGlobalVariable(base))
    return !LLVMIsGlobalConstant(base);
  return !LLVMIsAAllocaInst(base) || set_has(instrumenter->shared, base);
}

static unsigned flags_of(Value access) {
  unsigned flags = 0;
  if (!ir_is(access, LLVMLoad))
    flags |= ACCORD_CHECK_WRITES;
  if (!naming_of(access))
    flags |= ACCORD_CHECK_VAGUE;
  if (probe_copying_store(access))
    flags |= ACCORD_CHECK_COPIES;
  return flags;
}

static void check_access(const Instrumenter *instrumenter, Value instruction) {
  const Naming *naming = naming_of(instruction);
  bool writes = !ir_is(instruction, LLVMLoad);
  if (!is_checked(instrumenter, ir_address_of(instruction)) || (naming && naming->is_exempt))
    return;
  Probe probe = {instruction, ir_address_of(instruction), naming, flags_of(instruction),
                 ir_accessed_bytes(instruction)};
  probe_build(&probe);
  Value bit = LLVMConstInt(ir_i8, writes ? ACCORD_WATCH_WRITES : ACCORD_WATCH_READS, false);
  ir_call_function(instrumenter->access, IR_LIST(bit, probe.site, probe.address, probe.origin,
                                                 probe.holder, ir_int64(probe.bytes)));
}

static Value build_bytes(Value call, const MemoryUse *use) {
  if (use->size == SIZE_OF_STRING)
    return ir_int64(1);
  assert(use->size >= 0);
  Value size = ir_resize(LLVMGetOperand(call, use->size), ir_i64);
  if (use->count == NO_ARGUMENT)
    return size;
  return ir_multiply(size, ir_resize(LLVMGetOperand(call, use->count), ir_i64));
}

static void check_argument(const Instrumenter *instrumenter, Value call, const MemoryUse *use) {
  Probe probe = library_probe(call, use);
  if (use->size != SIZE_IN_DESCRIPTOR && !is_checked(instrumenter, probe.address))
    return;
  probe_build(&probe);
  if (use->size == SIZE_IN_DESCRIPTOR)
    ir_call("accord_check_host_array", ir_void, probe.site, probe.address);
  else
    ir_call("accord_check_host", ir_void, probe.site, probe.address, probe.origin, probe.holder,
            build_bytes(call, use));
}

// Other paths may join the block that an invoke goes on in.
static void make_room_after(Value call) {
  if (ir_is(call, LLVMInvoke))
    shim_split_edge(ir_block_of(call), LLVMGetNormalDest(call));
}

static void follow_allocation(Value call, const MemoryUse *use) {
  Value site = site_of(call, naming_name(call));
  make_room_after(call);
  ir_after(call);
  if (use->size == SIZE_IN_DESCRIPTOR)
    ir_call("accord_check_allocate_array", ir_void, site, LLVMGetOperand(call, use->argument));
  else
    ir_call("accord_check_allocate", ir_void, site, call, build_bytes(call, use),
            ir_int32(use->kind == USE_ALLOCATES ? ACCORD_BLOCK_FRESH : ACCORD_BLOCK_FILLED));
}

// Fortran passes the count and the datatype by address.
static void check_message(Value call, const MemoryUse *use) {
  Probe probe = library_probe(call, use);
  Value count = LLVMGetOperand(call, use->count), type = LLVMGetOperand(call, use->count + 1);
  if (ir_is_pointer(count) != unit_is_fortran())
    return;
  probe_build(&probe);
  ir_call("accord_check_message", ir_void, probe.site, probe.address,
          unit_is_fortran() ? ir_load(ir_i32, count) : ir_resize(count, ir_i32),
          ir_resize(type, ir_i64));
}

static void check_call(const Instrumenter *instrumenter, Value call) {
  FOR_EACH_OF (use, library_uses_of(call, callee_of(ir_callee(call)))) {
    ir_before(call);
    if (use->size == SIZE_OF_DATATYPE)
      check_message(call, use);
    else if (use->kind <= USE_WRITES)
      check_argument(instrumenter, call, use);
    else if (use->kind != USE_FREES)
      follow_allocation(call, use);
    else if (use->size == SIZE_IN_DESCRIPTOR)
      ir_call("accord_check_free_array", ir_void, site_of(call, NULL), LLVMGetOperand(call, 0));
    else
      ir_call("accord_check_free", ir_void, site_of(call, NULL), LLVMGetOperand(call, 0),
              ir_int64(-1));
  }
}

// The data of one of the runtime's routines: its result, its device address, or its first argument.
static void name_routine(Value call) {
  const Naming *naming = naming_of(call);
  int position = callee_of(ir_callee(call))->data;
  if (position != CALL_RESULT)
    naming = naming_argument(naming, position);
  if (!naming || !naming->name)
    return;
  make_room_after(call);
  site_announce(call, "accord_check_routine", site_of(call, naming->name));
}

static bool calls_routine(Value call) {
  return call_has(call, CALLEE_TAKES_DATA) && LLVMIsDeclaration(ir_callee(call));
}

// The load that follows reads the cell that the runtime has filled.
static void name_fetch(Value call) {
  const char *name = NULL;
  FOR_EACH_OF (user, ir_users(LLVMGetOperand(call, 2)))
    if (ir_is(user, LLVMLoad) && naming_of(user))
      name = naming_of(user)->name;
  site_announce(call, "accord_check_fetch", site_of(call, name));
}

// A return ends every local. A stackrestore ends those of run-time size since its stacksave.
static bool is_ended_by(ShimAnalyses *analyses, Value memory, Value instruction) {
  if (!ir_calls_intrinsic(instruction, "llvm.stackrestore"))
    return ir_is(instruction, LLVMRet);
  Value save = LLVMIsAInstruction(LLVMGetOperand(instruction, 0));
  return save && !variable_storage_type(memory) && shim_comes_first(analyses, save, memory);
}

// The first exit that ends the local on each path from its start. The return after a stackrestore
// would end it again. One that a path without the local can reach cannot name it.
static Value *first_exits(ShimAnalyses *analyses, Value memory) {
  Value *exits = NULL, *starts = NULL;
  Set *seen = NULL;
  arrput(starts, memory);
  FOR_EACH (start, starts) {
    Value next = start;
    while (next && !is_ended_by(analyses, memory, next))
      next = LLVMGetNextInstruction(next);
    if (next) {
      if (shim_comes_first(analyses, memory, next))
        arrput(exits, next);
      continue;
    }
    FOR_EACH_OF (block, ir_successors(ir_block_of(start)))
      if (block != ir_block_of(memory) && set_add(&seen, block))
        arrput(starts, LLVMGetFirstInstruction(block));
  }
  return exits;
}

static Value *ends_of(ShimAnalyses *analyses, Value memory) {
  Value *ends = NULL;
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_calls_intrinsic(user, "llvm.lifetime.end"))
      arrput(ends, user);
  return ends ? ends : first_exits(analyses, memory);
}

static Value *starts_of(Value memory) {
  Value *starts = NULL;
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_calls_intrinsic(user, "llvm.lifetime.start"))
      arrput(starts, user);
  if (!starts)
    arrput(starts, memory);
  return starts;
}

// Unset bytes then show when they reach the device.
static void fill_variable(Value memory) {
  FOR_EACH_OF (start, starts_of(memory)) {
    ir_after(start);
    Value bytes = ir_min(variable_build_bytes(memory, NULL), ir_int64(MOST_FILLED));
    LLVMBuildMemSet(ir_builder, memory, LLVMConstInt(ir_i8, ACCORD_CHECK_JUNK, false), bytes, 1);
  }
}

static void record_variable(Value memory, const char *name) {
  FOR_EACH_OF (start, starts_of(memory)) {
    ir_after(start);
    ir_call("accord_check_allocate", ir_void, site_of(start, name), memory,
            variable_build_bytes(memory, NULL), ir_int32(ACCORD_BLOCK_STACK));
  }
}

static void follow_variable(const Instrumenter *instrumenter, Value memory, Value *ends) {
  Type type = variable_storage_type(memory);
  const char *name = naming_stem(memory);
  if (type && (!ir_size_of(type) || descriptor_rank(type) >= 0))
    return;
  bool is_recorded = *name && ends &&
                     (!type || (LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
                                ir_size_of(type) >= SMALLEST_RECORDED));
  if (is_recorded)
    record_variable(memory, name);
  if (*name && instrumenter->has_directives)
    fill_variable(memory);
  FOR_EACH (end, ends) {
    ir_before(end);
    Value arguments[] = {LLVMConstInt(ir_i8, ACCORD_WATCH_WRITES, false), site_of(end, name),
                         memory, variable_build_bytes(memory, NULL)};
    if (is_recorded)
      ir_call_with("accord_check_free", ir_void, arguments + 1, 3);
    else
      ir_call_function(instrumenter->release, arguments, 4);
  }
}

// What only goes to the launch of a kernel, or to the checker, is the compiler's.
static bool is_shared(Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (ir_is(user, LLVMPtrToInt) ||
        (memory_user_leaks(user, memory) && !call_has(user, CALLEE_BORROWS)))
      return true;
  return false;
}

static void follow_variables(Instrumenter *instrumenter, Value *instructions) {
  ShimAnalyses *analyses = shim_analyse(instrumenter->function);
  FOR_EACH (memory, instructions)
    if (LLVMIsAAllocaInst(memory) && is_shared(memory) && set_add(&instrumenter->shared, memory))
      follow_variable(instrumenter, memory, ends_of(analyses, memory));
  shim_forget(analyses);
}

static void instrument_function(Instrumenter instrumenter) {
  Value *instructions = ir_all_instructions(instrumenter.function);
  FOR_EACH (instruction, instructions)
    instrumenter.has_directives |= ir_calls(instruction, "accord_enter");
  follow_variables(&instrumenter, instructions);
  FOR_EACH (instruction, instructions)
    if (ir_address_of(instruction))
      check_access(&instrumenter, instruction);
    else if (ir_calls(instruction, "accord_read_device"))
      name_fetch(instruction);
    else if (calls_routine(instruction))
      name_routine(instruction);
    else if (ir_callee(instruction) && LLVMIsDeclaration(ir_callee(instruction)))
      check_call(&instrumenter, instruction);
}

static bool is_recorded_global(Value global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  Type type = LLVMGlobalGetValueType(global);
  return !LLVMIsDeclaration(global) && !LLVMIsThreadLocal(global) &&
         (linkage == LLVMExternalLinkage || linkage == LLVMInternalLinkage) &&
         LLVMGetTypeKind(type) == LLVMArrayTypeKind && ir_size_of(type) >= SMALLEST_RECORDED &&
         variable_at(global)->type;
}

static Location location_of_global(Value global) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  Location where = {0};
  for (unsigned i = 0; i < count; i++) {
    Metadata node = LLVMValueMetadataEntriesGetMetadata(entries, i);
    if (LLVMGetMetadataKind(node) != LLVMDIGlobalVariableExpressionMetadataKind)
      continue;
    Metadata variable = LLVMDIGlobalVariableExpressionGetVariable(node);
    if (LLVMDIVariableGetFile(variable))
      where = (Location){file_of_scope(LLVMDIVariableGetFile(variable)),
                         LLVMDIVariableGetLine(variable), 0};
  }
  LLVMDisposeValueMetadataEntries(entries);
  return where;
}

static void record_globals(void) {
  Value function = helper_start("accord.record_globals", ir_void, NULL, 0);
  FOR_EACH_OF (global, ir_globals())
    if (is_recorded_global(global))
      ir_call("accord_check_allocate", ir_void,
              site_at(location_of_global(global), variable_at(global)->name), global,
              ir_int64(ir_size_of(LLVMGlobalGetValueType(global))), ir_int32(ACCORD_BLOCK_STATIC));
  ir_run_at("llvm.global_ctors", function, PRIORITY_DECLARE);
}

void instrument_host(void) {
  sites_start();
  Value *functions = ir_functions();
  Instrumenter instrumenter = {
      .access =
          make_helper("accord_check_host",
                      (Type[]){ir_i8, ir_pointer, ir_pointer, ir_pointer, ir_pointer, ir_i64}, 6),
      .release =
          make_helper("accord_check_free", (Type[]){ir_i8, ir_pointer, ir_pointer, ir_i64}, 4)};
  FOR_EACH (function, functions) {
    instrumenter.function = function;
    instrument_strip(function);
    if (!ir_has_attribute(function, LLVMAttributeFunctionIndex, "naked"))
      instrument_function(instrumenter);
  }
  record_globals();
}
