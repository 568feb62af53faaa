// Gives a kernel versions for small sizes, in which a lane's arrays live in registers.
//
// A version is a copy of the whole kernel that assumes something of its keys. An exact one takes
// each to have the value that was guessed for one size. A bounded one takes its loops to be short,
// and is for kernels with several sizes, or too large for a copy of each. Either way the loops are
// unrolled, and an array whose subscripts have all become constants is made a variable.
//
// The kernel starts by testing each version's assumptions, and runs as it was if none holds. The
// test reads the same memory as the code did, which is the device's, whatever the host's variables
// say. It is made of launch values, so all lanes take one version, and meet at its barriers. Every
// version does the same operations in the same order.
#include "back/gpu/small_sizes.h"

#include "back/gpu/lane_arrays.h"
#include "back/gpu/launch_values.h"
#include "back/gpu/short_loops.h"
#include "back/gpu/stack.h"
#include "back/lowering/nests.h"
#include "middle/info.h"
#include "middle/simplify.h"

#include <sys/param.h>

#define TAG_WANTED "accord.wanted" // on an array that a version is made for

enum {
  // In instructions, for the exact versions together and for the bounded one. Each thousand costs
  // about a tenth of a second to compile.
  MOST_CODE = 12000,
  // A kernel has as many registers as its largest version needs, and these take half of the most.
  MOST_BYTES_IN_REGISTERS = 512,
  // Each version has its own copy of the kernel's other variables.
  LARGEST_FRAME = 4 << 10,
  LEAST_BOUND = 4,
  // A loop whose length depends on an outer index is unrolled a round after that one.
  UNROLLING_ROUNDS = 3,
};

typedef struct Version {
  const Dependents *dependents;
  int size;
  bool is_bounded; // the size is the most iterations that a loop may have
  Value function;
} Version;

// ---- The cost ----

static int64_t copies_of_body(const Loop *loop, int size) {
  int64_t trips;
  return loop->trips && ir_constant_of(loop->trips, &trips) ? MIN(trips, MOST_CODE) : size;
}

static int64_t code_of(const ShortLoops *found, const Dependents *dependents, int size) {
  int64_t code = 0;
  FOR_EACH_OF (block, ir_blocks(found->forest->function)) {
    int64_t own = arrlen(ir_instructions(block));
    FOR_EACH (loop, dependents->loops)
      if (set_has(loop->members, block))
        own = MIN(own * copies_of_body(loop, size), MOST_CODE);
    code += own;
  }
  return code;
}

static int largest_affordable_size(const ShortLoops *found) {
  int size = 0;
  for (int64_t code = 0; size < LARGEST_SMALL_SIZE; size++)
    if ((code += code_of(found, &found->all, size + 1)) > MOST_CODE)
      break;
  return size;
}

static int64_t frame_bytes(Value kernel) {
  int64_t bytes = 0;
  FOR_EACH_OF (memory, ir_instructions(LLVMGetEntryBasicBlock(kernel)))
    if (stack_is_fixed(memory))
      bytes += ir_size_of(variable_storage_type(memory));
  return bytes;
}

// ---- Making a version ----

static Value guessed(const Version *version, const Key *key) {
  return LLVMConstInt(LLVMTypeOf(key->load), key->guess.values[version->size], true);
}

static bool gets_bound(const Version *version, const Loop *loop) {
  return version->is_bounded && loop->trips && !LLVMIsAConstant(loop->trips) &&
         is_launch_value(loop->trips);
}

static Block cloned_block(ShimClone *clone, Block block) {
  return ir_block_of(shim_cloned(clone, ir_terminator(block)));
}

// The new test never ends the loop before its own does, but shows LLVM how far to unroll it.
static void bound_loop(ShimClone *clone, const Loop *loop, int bound) {
  Block header = cloned_block(clone, loop->header), latch = cloned_block(clone, loop->latch);
  Value counter = ir_phi(header, ir_i32), branch = ir_terminator(header);
  ir_at_end(latch);
  ir_add_incoming(counter, ir_int32(0), cloned_block(clone, loop->preheader));
  ir_add_incoming(counter, ir_add(counter, ir_int32(1)), latch);
  ir_before(branch);
  Value test = LLVMGetCondition(branch);
  if (LLVMGetSuccessor(branch, 0) == cloned_block(clone, loop->exit))
    test = ir_or(test, ir_compare(LLVMIntUGE, counter, ir_int32(bound)));
  else
    test = ir_and(test, ir_compare(LLVMIntULT, counter, ir_int32(bound)));
  LLVMSetCondition(branch, test);
  latch_unroll(latch, bound + 1);
}

// Once inner loops are unrolled, hoisting out of the outer ones would fill the registers.
static void hint_loop(const Version *version, ShimClone *clone, const Loop *loop) {
  bool is_short = false;
  FOR_EACH (other, version->dependents->loops)
    is_short |= other == loop;
  if (is_short && gets_bound(version, loop))
    bound_loop(clone, loop, version->size);
  else if (is_short)
    latch_hint(cloned_block(clone, loop->latch), "llvm.loop.unroll.full", NULL);
  else if (!loop->parent && loop->children && loop->latch)
    latch_hint(cloned_block(clone, loop->latch), "llvm.licm.disable", NULL);
}

static Value copy_with_assumptions(const ShortLoops *found, const Version *version) {
  ShimClone *clone = shim_clone_function(found->forest->function);
  Value function = shim_cloned(clone, found->forest->function);
  FOR_EACH (array, version->dependents->arrays)
    ir_tag(shim_cloned(clone, array), TAG_WANTED, NULL);
  FOR_EACH (loop, found->forest->loops)
    hint_loop(version, clone, loop);
  FOR_EACH (key, version->dependents->keys)
    LLVMReplaceAllUsesWith(shim_cloned(clone, key.load), guessed(version, &key));
  shim_drop_clone_map(clone);
  LLVMSetFunctionCallConv(function, LLVMCCallConv);
  ir_remove_attribute(function, 1, "byval");
  return function;
}

// Returns whether there are any, and they are small enough.
static bool fix_arrays(Value function) {
  int64_t bytes = 0;
  bool has_any = false;
  FOR_EACH_OF (array, lane_arrays_in(function))
    if (ir_has_tag(array, TAG_WANTED))
      has_any |= lane_array_make_fixed(array, &bytes);
  simplify_remove_idle_stack_saves(function);
  return has_any && bytes <= MOST_BYTES_IN_REGISTERS;
}

// Returns whether the version is of any use, and so has been added.
static bool try_version(const ShortLoops *found, Version version, Version **versions) {
  version.function = copy_with_assumptions(found, &version);
  for (int round = 0; round < UNROLLING_ROUNDS; round++)
    ir_run_passes(version.function, "instsimplify,simplifycfg,loop(loop-rotate),"
                                    "loop-unroll<O3;no-partial;no-runtime;no-peeling>");
  ir_run_passes(version.function, "instsimplify,simplifycfg,adce");
  if (!fix_arrays(version.function)) {
    LLVMDeleteFunction(version.function);
    return false;
  }
  arrput(*versions, version);
  return true;
}

// ---- Choosing among them at launch ----

// Where the kernel would not have worked out a trip count, that may be poison.
static Value build_test(const Version *version) {
  Value test = ir_bool(true);
  FOR_EACH (key, version->dependents->keys)
    test = ir_and(test, ir_compare(LLVMIntEQ, key.load, guessed(version, &key)));
  FOR_EACH (loop, version->dependents->loops)
    if (gets_bound(version, loop)) {
      Value trips = ir_freeze(launch_value_build(loop->trips));
      test = ir_and(test, ir_compare(LLVMIntULE, trips, ir_int64(version->size)));
    }
  return test;
}

static void run_if(Value test, const Version *version, Value kernel) {
  ir_begin_if(test);
  Value call = ir_call_function(version->function, IR_LIST(LLVMGetParam(kernel, 0)));
  ir_end_with_return();
  if (!shim_inline(call))
    diagnose_internal(location_of(call), "a kernel's version could not be inlined");
  LLVMDeleteFunction(version->function);
}

// The tests are built while the entry block is whole, which launch_values.h goes by.
static void dispatch(const ShortLoops *found, Version *versions) {
  Value *tests = NULL;
  ir_before(found->start);
  FOR_EACH (version, versions)
    arrput(tests, build_test(&version));
  FOR_EACH (version, versions) {
    ir_before(found->start);
    run_if(tests[version_index], &version, found->forest->function);
  }
}

// ---- Which to make ----

// A source with no name may be any of the others.
typedef enum Sizes { SIZES_ONE, SIZES_UNSURE, SIZES_SEVERAL } Sizes;

static Sizes count_sizes(Key *keys) {
  const char *named = NULL;
  int unnamed = 0;
  FOR_EACH (key, keys) {
    const char *source = key.guess.source;
    if (source && !*source)
      unnamed++;
    else if (source && named && !text_equals(source, named))
      return SIZES_SEVERAL;
    else if (source)
      named = source;
  }
  return unnamed + (named != NULL) > 1 ? SIZES_UNSURE : SIZES_ONE;
}

// That is faster than a bounded version, whose registers would leave room for fewer gangs.
static bool shared_memory_serves(Value *arrays) {
  FOR_EACH (array, arrays)
    if (!lane_array_has_neighbours(array))
      return false;
  return true;
}

// Both give the largest size that they serve, or 0.
static int add_exact(const ShortLoops *found, int largest, Version **versions) {
  int size = 0;
  while (size < largest && try_version(found, (Version){&found->all, size + 1}, versions))
    size++;
  return size;
}

static int add_bounded(const ShortLoops *found, Version **versions) {
  for (int bound = LARGEST_SMALL_SIZE; bound >= LEAST_BOUND; bound /= 2)
    if (code_of(found, &found->by_ends, bound) <= MOST_CODE &&
        try_version(found, (Version){&found->by_ends, bound, true}, versions))
      return bound;
  return 0;
}

static void report(const EntryPoint *entry, int exact, int bound) {
  if (exact)
    info_add(
        entry->function, entry->location,
        "Keeping private arrays in registers for each size up to %d, which is tested at launch",
        exact);
  if (bound)
    info_add(entry->function, entry->location,
             "Keeping private arrays in registers if their loops have at most %d iterations, which "
             "is tested at launch",
             bound);
}

// Exact versions are the faster, but with several sizes they serve only if all are equal.
void small_sizes_add_versions(const EntryPoint *entry, Value kernel) {
  if (frame_bytes(kernel) > LARGEST_FRAME)
    return;
  ShortLoops found = short_loops_find(kernel);
  Sizes sizes = count_sizes(found.all.keys);
  if (!found.all.arrays || (sizes == SIZES_SEVERAL && shared_memory_serves(found.all.arrays)))
    return;
  Version *exact = NULL, *bounded = NULL;
  int largest = largest_affordable_size(&found), bound = 0;
  if ((largest < LARGEST_SMALL_SIZE || sizes != SIZES_ONE) &&
      !shared_memory_serves(found.by_ends.arrays))
    bound = add_bounded(&found, &bounded);
  if (bound && arrlen(found.by_ends.arrays) == arrlen(found.all.arrays))
    largest = 0;
  report(entry, add_exact(&found, largest, &exact), bound);
  FOR_EACH (version, bounded)
    arrput(exact, version);
  dispatch(&found, exact);
}
