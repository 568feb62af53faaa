// Makes sim's code call the checker: for each access, iteration, private variable and call.
#include "abi/check.h"
#include "instrument/cuf.h"
#include "instrument/instrument.h"
#include "instrument/library_calls.h"
#include "instrument/marks.h"
#include "instrument/scalars.h"
#include "instrument/subscripts.h"
#include "middle/callees.h"
#include "middle/intrinsics.h"

#include <assert.h>

typedef struct Instrumenter {
  Value function;
  bool is_kernel;
  unsigned flags;       // that all its sites have
  Set *followed;        // the allocas whose accesses are checked
  Value *written;       // list: the bases of the writes
  ValueMap *stores;     // by address
  ValueMap *loads;      // likewise
  ValueMap *read_sites; // by the store that copies
} Instrumenter;

// read(site, address, origin, holder) calls the checker unless the address is in the site's window.
static Value build_read_helper(void) {
  Value arguments[4];
  Value helper = helper_start("accord.check.read", ir_pointer,
                              (Type[]){ir_pointer, ir_pointer, ir_pointer, ir_pointer}, 4);
  LLVMGetParams(helper, arguments);
  Block entry = LLVMGetEntryBasicBlock(helper);
  Value distance = ir_subtract(ir_resize(arguments[1], ir_i64), ir_load(ir_i64, arguments[0]));
  Value width =
      ir_load(ir_i64, ir_offset(arguments[0], ir_int64(offsetof(AccordCheckSite, window_bytes))));
  Value end = ir_begin_if(ir_compare(LLVMIntUGE, distance, width));
  Value call = ir_call_with("accord_check_read", ir_pointer, arguments, 4);
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "cold");
  Value address = ir_phi(ir_block_of(end), ir_pointer);
  ir_add_incoming(address, arguments[1], entry);
  ir_add_incoming(address, call, ir_block_of(call));
  LLVMSetOperand(end, 0, address);
  return helper;
}

static bool is_checked(const Instrumenter *instrumenter, Value instruction, Value address) {
  Value base = memory_base(address);
  if (instrumenter->is_kernel && !ir_has_tag(instruction, TAG_CHECKED))
    return false;
  if (LLVMIsAAllocaInst(base))
    return set_has(instrumenter->followed, base);
  return !LLVMIsAGlobalVariable(base);
}

static bool is_written_here(const Instrumenter *instrumenter, Value address) {
  Value base = memory_base(address);
  FOR_EACH (other, instrumenter->written)
    if (ir_same_expression(base, other))
      return true;
  return false;
}

static bool is_on_one_line(Value first, Value second) {
  return first && second && LLVMGetDebugLocLine(first) == LLVMGetDebugLocLine(second);
}

// A bit-field is set by reading the whole word first.
static bool only_keeps_bits(Value load) {
  Value *users = ir_users(load);
  return arrlen(users) == 1 && ir_is(users[0], LLVMAnd) &&
         LLVMIsAConstant(LLVMGetOperand(users[0], 1));
}

// An atomic operation, or either half of a statement that reads and writes one place.
static bool is_update(const Instrumenter *instrumenter, Value access) {
  if (ir_is(access, LLVMLoad))
    return is_on_one_line(access, map_get(instrumenter->stores, ir_address_of(access)));
  if (ir_is(access, LLVMStore))
    return is_on_one_line(access, map_get(instrumenter->loads, ir_address_of(access)));
  return true;
}

static unsigned flags_of_read(const Instrumenter *instrumenter, Value load) {
  unsigned flags = 0;
  const Naming *naming = naming_of(load);
  Value store = probe_copying_store(load);
  if ((store && is_checked(instrumenter, store, ir_address_of(store))) ||
      (is_update(instrumenter, load) && only_keeps_bits(load)))
    flags |= ACCORD_CHECK_COPIES;
  if (!naming || !naming->is_written_by_user)
    flags |= ACCORD_CHECK_VAGUE;
  if (is_written_here(instrumenter, ir_address_of(load)))
    flags |= ACCORD_CHECK_CONFLICTS;
  return flags;
}

static unsigned flags_of(const Instrumenter *instrumenter, Value access) {
  unsigned flags = instrumenter->flags;
  if (LLVMIsAtomic(access))
    flags |= ACCORD_CHECK_ATOMIC;
  if (is_update(instrumenter, access))
    flags |= ACCORD_CHECK_UPDATES;
  if (ir_is(access, LLVMLoad))
    return flags | flags_of_read(instrumenter, access);
  return flags | ACCORD_CHECK_WRITES;
}

static Value bits_of(Value store) {
  Value value = LLVMGetOperand(store, 0);
  int64_t bytes = ir_size_of(LLVMTypeOf(value));
  if (!ir_is(store, LLVMStore) || bytes > 8)
    return ir_int64(0);
  Value cell = ir_variable(ir_int64(0));
  ir_store(value, cell);
  return ir_load(ir_i64, cell);
}

static Probe probe_access(Instrumenter *instrumenter, Value instruction) {
  Probe probe = {instruction,
                 ir_address_of(instruction),
                 naming_of(instruction),
                 flags_of(instrumenter, instruction),
                 ir_accessed_bytes(instruction),
                 map_get(instrumenter->read_sites, instruction)};
  probe_build(&probe);
  if (probe.flags & ACCORD_CHECK_COPIES && probe_copying_store(instruction))
    map_put(&instrumenter->read_sites, probe_copying_store(instruction), probe.site);
  return probe;
}

// Gives the address that the access is to use.
static Value build_check(const Probe *probe, Value reader) {
  if (probe->flags & ACCORD_CHECK_WRITES)
    return ir_call("accord_check_write", ir_pointer, probe->site, probe->address, probe->origin,
                   probe->holder, bits_of(probe->instruction));
  return ir_call_function(reader,
                          IR_LIST(probe->site, probe->address, probe->origin, probe->holder));
}

static void check_access(const Probe *probe, Value reader) {
  Value access = probe->instruction;
  ir_before(access);
  LLVMSetOperand(access, ir_address_position(access), build_check(probe, reader));
}

static Value check_range(Probe *probe, unsigned operand, Value bytes, Value source) {
  probe->address = LLVMGetOperand(probe->instruction, operand);
  probe->naming = naming_argument(naming_of(probe->instruction), operand);
  probe_build(probe);
  Value address = ir_call("accord_check_range", ir_pointer, probe->site, probe->address,
                          probe->origin, probe->holder, ir_resize(bytes, ir_i64), source);
  LLVMSetOperand(probe->instruction, operand, address);
  return address;
}

static void check_block_operation(const Instrumenter *instrumenter, Value call) {
  Value bytes = LLVMGetOperand(call, 2), source = ir_null();
  Probe read = {call, .flags = instrumenter->flags | ACCORD_CHECK_COPIES};
  if (!LLVMIsAMemSetInst(call)) {
    source = LLVMGetOperand(call, 1);
    if (is_written_here(instrumenter, source))
      read.flags |= ACCORD_CHECK_CONFLICTS;
    if (is_checked(instrumenter, call, source))
      source = check_range(&read, 1, bytes, ir_null());
  }
  Probe write = {call, .flags = instrumenter->flags | ACCORD_CHECK_WRITES, .source = read.site};
  if (is_checked(instrumenter, call, LLVMGetOperand(call, 0)))
    check_range(&write, 0, bytes, source);
}

static void declare_private(Value position, Value memory, Value bytes, Value owner) {
  const char *name = naming_stem(memory);
  Value start = LLVMGetPreviousInstruction(position);
  Value declaration = ir_is_annotation(start) ? start : position;
  Value site = site_of(declaration, *name ? name : NULL);
  ir_before(position);
  ir_call("accord_check_private", ir_void, site, memory, bytes, owner);
}

static bool leaks_as_pointer(Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (memory_user_leaks(user, memory))
      return true;
  return false;
}

static bool calls_users_code(Value call) {
  return ir_callee(call) && !callee_is_primitive(ir_callee(call)) && !ir_is_pure(call);
}

// Without lifetimes there is no telling which iterations of a kernel share a variable.
static void declare_variable(Instrumenter *instrumenter, Value memory, Value entry) {
  Value *starts = NULL;
  FOR_EACH_OF (user, ir_users(memory)) {
    if (ir_calls(user, MARK_PRIVATE) && set_add(&instrumenter->followed, memory))
      return;
    if (ir_calls_intrinsic(user, "llvm.lifetime.start"))
      arrput(starts, LLVMGetNextInstruction(user));
  }
  bool is_static = variable_storage_type(memory);
  bool is_users = *naming_stem(memory) && !memory_is_scalar(memory);
  bool is_scoped = starts || !is_static || !instrumenter->is_kernel;
  if (is_users)
    set_add(&instrumenter->followed, memory);
  if (!starts)
    arrput(starts, is_static ? entry : LLVMGetNextInstruction(memory));
  if (!is_users && !leaks_as_pointer(memory))
    return;
  AccordCheckOwner owner = is_users && is_scoped ? ACCORD_OWNER_HERE : ACCORD_OWNER_COMPILER;
  FOR_EACH (start, starts) {
    ir_before(start);
    Value bytes = variable_build_bytes(memory, NULL);
    declare_private(start, memory, bytes ? bytes : ir_int64(0), ir_int32(owner));
  }
}

static void follow_loop(const Forest *forest, Value mark) {
  const Loop *loop = loop_around(forest, ir_block_of(mark));
  for (ptrdiff_t i = 1; loop && i < mark_loop(mark)->depth; i++)
    loop = loop->parent;
  if (!loop || !loop->preheader)
    return;
  ir_at_end(loop->preheader);
  Value depth = ir_call("accord_check_begin", ir_i32, mark_record(mark_loop(mark)));
  Set *exits = NULL;
  FOR_EACH (block, loop->blocks)
    FOR_EACH_OF (next, ir_successors(block))
      if (!set_has(loop->members, next) && set_add(&exits, next) &&
          shim_dominates(forest->analyses, loop->header, next)) {
        ir_before(ir_first_after_phis(next));
        ir_call("accord_check_end", ir_void, depth);
      }
  ir_before(mark);
  ir_call_with("accord_check_iterate", ir_void, ir_operands(mark), ACCORD_CHECK_INDICES);
}

// The lowering may have left the phi outside the header of any loop.
static void follow_carried(const Forest *forest, Value phi) {
  const Loop *loop = loop_around(forest, ir_block_of(phi));
  if (loop && loop->header == ir_block_of(phi))
    scalars_check_carried(loop, phi);
}

static void follow_loops(Value function) {
  ir_run_passes(function, "loop-simplify");
  Forest *forest = forest_build(NULL, function);
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    if (ir_calls(instruction, MARK_ITERATION))
      follow_loop(forest, instruction);
    else if (ir_has_tag(instruction, TAG_CARRIED))
      follow_carried(forest, instruction);
  }
  forest_free(forest);
}

static void check_descriptors(const Instrumenter *instrumenter, Value call,
                              const Callee *original) {
  FOR_EACH_OF (use, library_uses_of(call, original)) {
    if (use->kind > USE_WRITES)
      continue;
    Probe probe = library_probe(call, use);
    probe.flags |= instrumenter->flags;
    probe_build(&probe);
    ir_call("accord_check_array", ir_void, probe.site, probe.address);
  }
}

static void check_call(const Instrumenter *instrumenter, Value call) {
  const Callee *original = callee_original(ir_callee(call));
  ir_before(call);
  if (LLVMIsAMemIntrinsic(call)) {
    check_block_operation(instrumenter, call);
  } else if (ir_calls(call, MARK_PRIVATE)) {
    declare_private(call, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                    LLVMGetOperand(call, 2));
  } else if (ir_calls(call, MARK_UNSET)) {
    const char *name = naming_name(call) ? naming_name(call) : "a scalar";
    ir_call("accord_check_unset", ir_void, site_of(call, name), ir_int32(1));
  } else if (ir_calls(call, MARK_REDUCE)) {
    unsigned flags = ACCORD_CHECK_WRITES | ACCORD_CHECK_ATOMIC | ACCORD_CHECK_UPDATES;
    check_range(&(Probe){call, .flags = instrumenter->flags | flags}, 0, LLVMGetOperand(call, 1),
                ir_null());
  } else if (original->effects & CALLEE_ALLOCATES) {
    declare_private(LLVMGetNextInstruction(call), call, LLVMGetOperand(call, 0),
                    ir_int32(ACCORD_OWNER_COMPILER));
  } else if (original->uses[0].size == SIZE_IN_DESCRIPTOR) {
    check_descriptors(instrumenter, call, original);
  } else if (calls_users_code(call)) {
    ir_call("accord_check_call", ir_void, site_of(call, function_name(ir_callee(call))));
    ir_after(call);
    ir_call_with("accord_check_return", ir_void, NULL, 0);
  }
}

// Returns the first instruction after the allocas of constant size, which it gathers.
static Value gather_variables(Value function) {
  ir_at_entry(function);
  Value entry = mark_build(MARK_ENTRY, NULL, 0);
  FOR_EACH_OF (memory, ir_all_instructions(function))
    if (variable_storage_type(memory))
      shim_move_before(memory, entry);
  return entry;
}

static void note_accesses(Instrumenter *instrumenter) {
  Set *seen = NULL;
  FOR_EACH_OF (access, memory_accesses(ir_blocks(instrumenter->function))) {
    if (!access.address)
      continue;
    map_put(access.writes ? &instrumenter->stores : &instrumenter->loads, access.address,
            access.instruction);
    if (access.writes && set_add(&seen, memory_base(access.address)))
      arrput(instrumenter->written, memory_base(access.address));
  }
}

// Every address is read off before any is replaced by what the checker returns.
static void check_accesses(Instrumenter *instrumenter, Value *instructions, Value reader) {
  Probe *probes = NULL;
  FOR_EACH (instruction, instructions)
    if (ir_address_of(instruction) &&
        is_checked(instrumenter, instruction, ir_address_of(instruction)))
      arrput(probes, probe_access(instrumenter, instruction));
  FOR_EACH (probe, probes)
    subscripts_check(&probe);
  FOR_EACH (instruction, instructions)
    if (ir_is(instruction, LLVMCall))
      check_call(instrumenter, instruction);
  FOR_EACH (probe, probes)
    check_access(&probe, reader);
}

static void instrument_function(Value function, bool is_kernel, Value reader) {
  Instrumenter instrumenter = {function, is_kernel};
  if (!ir_text_attribute(function, ATTRIBUTE_CALM))
    instrumenter.flags = ACCORD_CHECK_RACES;
  follow_loops(function);
  Value entry = gather_variables(function);
  Value *instructions = ir_instructions_of(ir_blocks_in_order(function));
  note_accesses(&instrumenter);
  ir_before(entry);
  bool has_threads = ir_text_attribute(function, ATTRIBUTE_THREADS);
  if (is_kernel)
    ir_call_with(has_threads ? "accord_check_thread" : "accord_check_gang", ir_void, NULL, 0);
  FOR_EACH (memory, instructions)
    if (LLVMIsAAllocaInst(memory))
      declare_variable(&instrumenter, memory, entry);
  instrument_cuda(function);
  check_accesses(&instrumenter, instructions, reader);
  instrument_strip(function);
}

void instrument_device(const char **kernels) {
  Value *functions = ir_functions(), reader = build_read_helper();
  Set *entries = NULL;
  sites_start();
  FOR_EACH (name, kernels) {
    Value kernel = LLVMGetNamedFunction(ir_module, name);
    assert(kernel);
    set_add(&entries, kernel);
  }
  FOR_EACH (function, functions)
    if (!callee_has(function, CALLEE_OPERATOR))
      instrument_function(function, set_has(entries, function), reader);
}
