// Places private memory on a GPU: in a lane's stack, in shared memory, in scratch, or on the heap.
#include "back/lowering/storage.h"

#include "abi/abi.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"
#include "middle/memory.h"

// The first bytes of shared memory are for the device library to exchange values in.
enum { EXCHANGE_BYTES = 33 * 16, LARGEST_SHARED = 32 * 1024, LARGEST_IN_LANE = 16 * 1024 };

#define TAG_WAS_VARIABLE "accord.was_variable" // storage that nothing releases

static bool encloses(const Lowering *lowering, const Nest *outer, const Nest *inner) {
  while (inner && inner != outer)
    inner = nest_around(lowering, inner->share);
  return inner == outer;
}

// The innermost nest around all uses. Where a variable's life starts in an iteration, it is that
// iteration's, though arithmetic on its address may have left the loop.
static const Nest *home_of(const Lowering *lowering, Value *users) {
  Value *accesses = NULL;
  bool has_start = false;
  FOR_EACH (user, users) {
    has_start |= ir_calls_intrinsic(user, "llvm.lifetime.start");
    if (!ir_is_pure(user))
      arrput(accesses, user);
  }
  users = has_start && accesses ? accesses : users;
  const Nest *home = nest_around(lowering, users[0]);
  FOR_EACH (user, users)
    while (!encloses(lowering, home, nest_around(lowering, user)))
      home = nest_around(lowering, home->share);
  return home;
}

static bool is_atomic(Value user) {
  return ir_address_of(user) && LLVMIsAtomic(user);
}

// An address that has become a number may come back as a pointer that nothing can follow.
static bool hands_on(Value user, Value memory) {
  return ir_is(user, LLVMPtrToInt) ? memory_user_writes(user, memory)
                                   : memory_user_leaks(user, memory);
}

// Lanes can keep equal copies of memory for as long as they all write it alike.
static bool must_be_shared(const Lowering *lowering, Value memory, Value *users, Scope home) {
  FOR_EACH (user, users) {
    bool is_deeper = scope_of(lowering, user) > home,
         is_alone = scope_of(lowering, user) == SCOPE_LANE;
    bool is_mixed =
        ir_address_of(user) && memory_base(ir_address_of(user)) != memory && !ir_is(user, LLVMLoad);
    if (is_atomic(user) || intrinsic_of(user) == INTRINSIC_CONTRIBUTE ||
        (!is_alone && (is_mixed || hands_on(user, memory))) ||
        (is_deeper && !memory_is_scalar(memory) && memory_user_writes(user, memory)))
      return true;
  }
  return false;
}

static void make_storage(const Lowering *lowering, Value memory, const Nest *home) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_is_annotation(user))
      ir_erase(user);
  ir_before(memory);
  Value bytes = variable_build_bytes(memory, NULL),
        token = home ? ir_int32(home - lowering->nests) : NO_LOOP;
  Value storage =
      intrinsic_build(INTRINSIC_STORAGE, ir_pointer, token, bytes ? bytes : ir_int64(1));
  intrinsic_raise_alignment(storage, LLVMGetAlignment(memory));
  ir_tag(storage, TAG_WAS_VARIABLE, NULL);
  ir_replace(memory, storage);
}

static Scope scope_of_storage(const Lowering *lowering, Value storage) {
  if (!lowering->has_lanes)
    return SCOPE_GANG;
  int64_t token = ir_constant_operand(storage, 0);
  return token < 0 ? scope_of(lowering, storage) : lowering->nests[token].inside;
}

// The storage whose address a user of the memory stores there, or the fold of what it reads; or
// null.
static Value owner_shown_by(Value user, Value memory) {
  Value stored = ir_is(user, LLVMStore) ? LLVMGetOperand(user, 0) : NULL;
  if (stored && ir_is_pointer(stored) && intrinsic_of(memory_base(stored)) == INTRINSIC_STORAGE)
    return memory_base(stored);
  FOR_EACH_OF (fold, ir_has_tag(memory, TAG_PER_LANE) ? ir_users(user) : NULL)
    if (intrinsic_of(fold) == INTRINSIC_FOLD && LLVMGetOperand(fold, 3) == user)
      return fold;
  return NULL;
}

// A reduction's copy belongs to its loop, though it is set before it and read after it. So does
// what holds the address of the loop's private memory, as a descriptor does.
static const Nest *home_of_contents(const Lowering *lowering, Value memory, Value *users,
                                    const Nest *home) {
  FOR_EACH (user, users) {
    Value owner = owner_shown_by(user, memory);
    int64_t token = owner ? ir_constant_operand(owner, 0) : -1;
    if (token >= 0 && encloses(lowering, home, &lowering->nests[token]))
      home = &lowering->nests[token];
  }
  return home;
}

static void classify_variable(Lowering *lowering, Value memory) {
  Value *users = memory_users(memory);
  if (!users)
    return;
  Type type = variable_storage_type(memory);
  // The life of a variable starts at one of its users; that of a sized array, where it is made.
  const Nest *home = type ? home_of_contents(lowering, memory, users, home_of(lowering, users))
                          : nest_around(lowering, memory);
  Scope scope = !lowering->has_lanes ? SCOPE_LANE : home ? home->inside : SCOPE_GANG;
  bool is_large = type ? ir_size_of(type) > LARGEST_IN_LANE
                       : LLVMIsAArgument(LLVMGetOperand(memory, 0)) != NULL;
  if (is_large || (scope != SCOPE_LANE && must_be_shared(lowering, memory, users, scope)))
    make_storage(lowering, memory, home);
  else
    set_add(&lowering->per_lane, memory);
  lowering->needs.flags |= !type && !is_large ? ACCORD_KERNEL_HEAP : 0;
}

void storage_classify(Lowering *lowering) {
  FOR_EACH_OF (memory, ir_all_instructions(lowering->function))
    if (LLVMIsAAllocaInst(memory))
      classify_variable(lowering, memory);
  FOR_EACH_OF (storage, intrinsics_in(lowering->function, INTRINSIC_STORAGE))
    if (scope_of_storage(lowering, storage) == SCOPE_LANE)
      set_add(&lowering->per_lane, storage);
}

// The size as the launch can know it, or null.
static Value launch_size(Value bytes) {
  if (LLVMIsAConstant(bytes) || LLVMIsAArgument(bytes))
    return bytes;
  return (ir_is(bytes, LLVMMul) || ir_is(bytes, LLVMAdd) || ir_is(bytes, LLVMSExt)) &&
                 launch_size(LLVMGetOperand(bytes, 0)) &&
                 (ir_is(bytes, LLVMSExt) || launch_size(LLVMGetOperand(bytes, 1)))
             ? bytes
             : NULL;
}

static void drop_releases(Value storage) {
  FOR_EACH_OF (user, ir_users(storage))
    if (intrinsic_of(user) == INTRINSIC_RELEASE)
      ir_erase(user);
}

static void build_free(Lowering *lowering, Value memory, Scope scope) {
  if (scope != SCOPE_LANE && lowering->has_lanes)
    build_barrier(lowering, scope);
  ir_call_library("free", ir_void,
                  IR_LIST(ir_select(build_is_leader(lowering, scope), memory, ir_null())));
}

// An array whose end is not marked has ended when it is made again, or else with the kernel.
static void free_when_replaced(Lowering *lowering, Value storage, Scope scope) {
  ir_before(storage);
  Value latest = ir_alloca(ir_pointer);
  build_free(lowering, ir_load(ir_pointer, latest), scope);
  ir_after(storage);
  ir_store(storage, latest);
  ir_after(latest);
  ir_store(ir_null(), latest);
  FOR_EACH_OF (end, ir_all_instructions(lowering->function))
    if (ir_is(end, LLVMRet)) {
      ir_before(end);
      build_free(lowering, ir_load(ir_pointer, latest), scope);
    }
}

static void place_on_heap(Lowering *lowering, Value storage, Scope scope) {
  lowering->needs.flags |= ACCORD_KERNEL_HEAP;
  if (ir_has_tag(storage, TAG_WAS_VARIABLE))
    free_when_replaced(lowering, storage, scope);
  FOR_EACH_OF (user, ir_users(storage))
    if (intrinsic_of(user) == INTRINSIC_RELEASE) {
      ir_before(user);
      build_free(lowering, storage, scope);
      ir_erase(user);
    }
  ir_before(storage);
  Value bytes = ir_select(build_is_leader(lowering, scope),
                          ir_max(LLVMGetOperand(storage, 1), ir_int64(1)), ir_int64(0));
  Location where = location_of(storage);
  Value memory = ir_call("accord_allocate_private", ir_pointer, bytes,
                         ir_string(arena_format("%s:%u", where.file, where.line)));
  ir_replace(storage, scope == SCOPE_LANE ? memory : build_broadcast(lowering, memory, scope));
}

static bool place_in_lane(const Lowering *lowering, Value storage, Scope scope) {
  int64_t bytes;
  if (!ir_constant_of(LLVMGetOperand(storage, 1), &bytes) || bytes > LARGEST_IN_LANE ||
      (scope != SCOPE_LANE && lowering->has_lanes))
    return false;
  drop_releases(storage);
  ir_before(storage);
  Value memory = ir_alloca(LLVMArrayType2(ir_i8, bytes > 0 ? (bytes + 15) & -16 : 16));
  LLVMSetAlignment(memory, intrinsic_alignment(storage));
  ir_replace(storage, memory);
  return true;
}

// Every other place has the least alignment, so storage that needs more takes more, and skips some.
static void pad_for_alignment(Value storage) {
  int64_t alignment = intrinsic_alignment(storage);
  if (alignment == LEAST_STORAGE_ALIGNMENT)
    return;
  Value *users = ir_users(storage);
  ir_before(storage);
  LLVMSetOperand(storage, 1,
                 ir_add(LLVMGetOperand(storage, 1), ir_int64(alignment - LEAST_STORAGE_ALIGNMENT)));
  ir_after(storage);
  Value aligned =
      ir_offset(storage, ir_and(LLVMBuildNeg(ir_builder, ir_resize(storage, ir_i64), ""),
                                ir_int64(alignment - 1)));
  FOR_EACH (user, users)
    if (intrinsic_of(user) != INTRINSIC_RELEASE)
      ir_replace_operand(user, storage, aligned);
}

static Value place_in_shared(Lowering *lowering, Value storage, Scope scope) {
  int64_t bytes;
  if (!ir_constant_of(LLVMGetOperand(storage, 1), &bytes) || scope != SCOPE_GANG ||
      !lowering->has_lanes)
    return NULL;
  bytes = (bytes > 0 ? bytes + 15 : 16) & -16;
  if (lowering->needs.shared_bytes + bytes > LARGEST_SHARED)
    return NULL;
  lowering->needs.shared_bytes += bytes;
  return ir_offset(ir_call_with(CALL_SHARED, ir_pointer, NULL, 0),
                   ir_int64(lowering->needs.shared_bytes - bytes));
}

static Value build_rounded_sum(Value *sizes) {
  Value sum = ir_int64(0);
  FOR_EACH (size, sizes)
    sum = ir_add(sum, ir_and(ir_add(ir_max(size, ir_int64(0)), ir_int64(15)), ir_int64(-16)));
  return sum;
}

// Scratch starts with the gangs' partial results. Each gang's own memory follows, then its lanes'.
static void place_in_scratch(Lowering *lowering, Value *storages, int64_t partials) {
  Value *gang_sizes = NULL, *lane_sizes = NULL, *offsets = NULL;
  if (LLVMIsAInstruction(lowering->threads))
    ir_after(lowering->threads);
  else
    ir_at_entry(lowering->function);
  FOR_EACH (storage, storages) {
    Value **sizes = scope_of_storage(lowering, storage) == SCOPE_GANG ? &gang_sizes : &lane_sizes;
    arrput(offsets, build_rounded_sum(*sizes));
    arrput(*sizes, ir_rebuild(LLVMGetOperand(storage, 1), NULL));
  }
  Value per_gang = build_rounded_sum(gang_sizes), per_lane = build_rounded_sum(lane_sizes);
  Value stride = ir_add(per_gang, ir_multiply(per_lane, ir_resize(lowering->threads, ir_i64)));
  Value start = ir_add(ir_multiply(build_gang_count(), ir_int64(16 * partials)),
                       ir_multiply(build_gang_number(), stride));
  Value own = ir_offset(ir_call_with(CALL_SCRATCH, ir_pointer, NULL, 0), start), *places = NULL;
  FOR_EACH (offset, offsets) {
    Scope scope = scope_of_storage(lowering, storages[offset_index]);
    Value owner = ir_resize(scope == SCOPE_WORKER ? ir_subtract(lowering->thread, lowering->lane)
                                                  : lowering->thread,
                            ir_i64);
    Value before =
        scope == SCOPE_GANG ? ir_int64(0) : ir_add(per_gang, ir_multiply(owner, per_lane));
    arrput(places, ir_offset(own, ir_add(before, offset)));
  }
  FOR_EACH (place, places)
    ir_replace(storages[place_index], place);
  lowering->needs.gang_bytes = per_gang;
  lowering->needs.lane_bytes = per_lane;
}

void storage_lower(Lowering *lowering) {
  Value *in_scratch = NULL;
  int64_t partials = 0;
  lowering->needs.shared_bytes = lowering->has_lanes ? EXCHANGE_BYTES : 0;
  FOR_EACH_OF (call, intrinsics_in(lowering->function, INTRINSIC_CONTRIBUTE))
    partials += ir_has_tag(call, TAG_ONCE);
  FOR_EACH_OF (storage, intrinsics_in(lowering->function, INTRINSIC_STORAGE)) {
    Scope scope = scope_of_storage(lowering, storage);
    if (place_in_lane(lowering, storage, scope))
      continue;
    pad_for_alignment(storage);
    if (!launch_size(LLVMGetOperand(storage, 1))) {
      place_on_heap(lowering, storage, scope);
      continue;
    }
    drop_releases(storage);
    ir_before(storage);
    Value place = place_in_shared(lowering, storage, scope);
    if (place)
      ir_replace(storage, place);
    else
      arrput(in_scratch, storage);
  }
  lowering->needs.gang_bytes = lowering->needs.lane_bytes = ir_int64(0);
  if (in_scratch)
    place_in_scratch(lowering, in_scratch, partials);
}
