// Places private memory on a GPU: in a lane's stack, in shared memory, in scratch, or on the heap.
//
// Storage takes the first of these that can hold it:
//
// - The lane's stack, if it is small, of constant size, and one lane's alone.
// - Shared memory, if it is a gang's and of constant size, while there is room.
// - Scratch, if the launch can compute its size. For a lane's own, the launch may give shared
//   memory as well, which is then used.
// - The heap.
//
// In the first three, a call of `storage` gives the same place each time that its owner runs it.
// That is enough, as what it gave before has ended by then. The new use cannot overtake another
// lane's old one, since redundancy.c has ordered the accesses to all memory that lanes share. It
// does not see the end of a block on the heap, so that gets a barrier here.
#include "back/lowering/storage.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "abi/reduce.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"
#include "back/lowering/sharing.h"
#include "middle/hooks.h"

#include <assert.h>
#include <sys/param.h>

// A gang may have 48 KiB, but the more it takes, the fewer gangs run at once.
enum { LARGEST_SHARED = 32 << 10 };

_Static_assert((int)LEAST_STORAGE_ALIGNMENT <= ACCORD_WIDEST_ACCESS_BYTES &&
                   ACCORD_PART_BYTES % LEAST_STORAGE_ALIGNMENT == 0,
               "shared memory and scratch are aligned for storage, also after the parts");

static bool is_known_at_launch(Value bytes) {
  if (ir_is(bytes, LLVMSExt))
    return is_known_at_launch(LLVMGetOperand(bytes, 0));
  if (ir_is(bytes, LLVMMul) || ir_is(bytes, LLVMAdd))
    return is_known_at_launch(LLVMGetOperand(bytes, 0)) &&
           is_known_at_launch(LLVMGetOperand(bytes, 1));
  return LLVMIsAConstant(bytes) || LLVMIsAArgument(bytes);
}

// Even empty storage has an address of its own.
static int64_t room_for(int64_t bytes) {
  return roundup(MAX(bytes, 1), LEAST_STORAGE_ALIGNMENT);
}

static void drop_releases(Value storage) {
  FOR_EACH_OF (release, lowering_releases_of(storage))
    ir_erase(release);
}

// ---- Marks for the passes that see a kernel with all its routines ----

static bool may_mark(const Lowering *lowering, Scope scope) {
  return unit_hooks->may_tune && (scope == SCOPE_LANE || !lowering->has_lanes);
}

Value storage_mark_lane_array(Value place, Value lane, Value bytes) {
  Value call = ir_call(CALL_LANE_ARRAY, ir_pointer, place, lane, bytes);
  ir_make_pure(ir_callee(call));
  return call;
}

// ---- The heap ----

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
  FOR_EACH_OF (release, lowering_releases_of(storage)) {
    ir_before(release);
    build_free(lowering, storage, scope);
    ir_erase(release);
  }
  ir_before(storage);
  Value bytes = ir_select(build_is_leader(lowering, scope),
                          ir_max(LLVMGetOperand(storage, STORAGE_BYTES), ir_int64(1)), ir_int64(0));
  Location where = location_of(storage);
  Value memory = ir_call("accord_allocate_private", ir_pointer, bytes,
                         ir_string(arena_format("%s:%u", where.file, where.line)));
  ir_tag(memory, TAG_ALLOCATES, NULL);
  if (scope != SCOPE_LANE)
    memory = build_broadcast(lowering, memory, scope);
  ir_replace(storage, memory);
}

// ---- The other places ----

static bool place_in_lane(const Lowering *lowering, Value storage, Scope scope) {
  int64_t bytes;
  if (!ir_constant_of(LLVMGetOperand(storage, STORAGE_BYTES), &bytes) || bytes > LARGEST_IN_LANE ||
      (scope != SCOPE_LANE && lowering->has_lanes))
    return false;
  drop_releases(storage);
  ir_before(storage);
  Value memory = ir_alloca(LLVMArrayType2(ir_i8, room_for(bytes)));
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
  LLVMSetOperand(storage, STORAGE_BYTES,
                 ir_add(LLVMGetOperand(storage, STORAGE_BYTES),
                        ir_int64(alignment - LEAST_STORAGE_ALIGNMENT)));
  ir_after(storage);
  Value aligned =
      ir_offset(storage, ir_and(LLVMBuildNeg(ir_builder, ir_resize(storage, ir_i64), ""),
                                ir_int64(alignment - 1)));
  FOR_EACH (user, users)
    if (intrinsic_of(user) != INTRINSIC_RELEASE)
      ir_replace_operand(user, storage, aligned);
}

static bool place_in_shared(Lowering *lowering, Value storage, Scope scope) {
  int64_t bytes, start = lowering->needs.shared_bytes;
  if (!ir_constant_of(LLVMGetOperand(storage, STORAGE_BYTES), &bytes) || scope != SCOPE_GANG ||
      !lowering->has_lanes || start + room_for(bytes) > LARGEST_SHARED)
    return false;
  lowering->needs.shared_bytes += room_for(bytes);
  ir_before(storage);
  ir_replace(storage, ir_offset(ir_call_with(CALL_SHARED, ir_pointer, NULL, 0), ir_int64(start)));
  return true;
}

static Value build_room(Value bytes) {
  return ir_round_up(ir_max(bytes, ir_int64(0)), LEAST_STORAGE_ALIGNMENT);
}

// A storage's place in scratch: its bytes, and those of the storages like it that come before.
typedef struct Room {
  Value bytes, before;
} Room;

// If the launch has given shared memory for them, the lanes' own arrays lie there instead.
static Value build_lane_memory(Lowering *lowering, Value in_scratch) {
  lowering->needs.flags |= ACCORD_KERNEL_LANE_MEMORY;
  Value shared = ir_call_with("accord_lane_memory", ir_pointer, NULL, 0);
  return ir_select(LLVMBuildIsNotNull(ir_builder, shared, ""), shared, in_scratch);
}

// A gang's memory starts with its own storages. Each other storage follows, with the rooms of all
// lanes side by side. A worker has the room of its first lane.
static Value build_place(Lowering *lowering, Value of_gang, Scope scope, Room room) {
  bool is_marked = may_mark(lowering, scope);
  if (scope == SCOPE_GANG) {
    Value place = ir_offset(of_gang, room.before);
    return is_marked ? storage_mark_lane_array(place, ir_int64(0), room.bytes) : place;
  }
  Value owner = lowering->thread, of_lanes = ir_offset(of_gang, lowering->needs.gang_bytes);
  if (scope == SCOPE_WORKER)
    owner = ir_subtract(owner, lowering->lane);
  owner = ir_resize(owner, ir_i64);
  Value start = ir_add(ir_multiply(room.before, ir_resize(lowering->threads, ir_i64)),
                       ir_multiply(owner, room.bytes));
  if (!is_marked)
    return ir_offset(of_lanes, start);
  Value place = ir_offset(build_lane_memory(lowering, of_lanes), start);
  return storage_mark_lane_array(place, ir_and(owner, ir_int64(ACCORD_WARP - 1)), room.bytes);
}

// Scratch starts with the parts of reductions. Each gang's own memory follows, then its lanes'.
static Value build_gang_scratch(const Lowering *lowering) {
  const Needs *needs = &lowering->needs;
  Value of_lanes = ir_multiply(needs->lane_bytes, ir_resize(lowering->threads, ir_i64));
  Value stride = ir_add(needs->gang_bytes, of_lanes);
  Value of_parts = build_bytes_of_parts(reductions_count_parts(lowering->function));
  Value start = ir_add(of_parts, ir_multiply(build_gang_number(), stride));
  return ir_offset(ir_call_with(CALL_SCRATCH, ir_pointer, NULL, 0), start);
}

static void place_in_scratch(Lowering *lowering, Value *storages) {
  Needs *needs = &lowering->needs;
  Room *rooms = NULL;
  if (LLVMIsAInstruction(lowering->threads))
    ir_after(lowering->threads);
  else
    ir_at_entry(lowering->function);
  FOR_EACH (storage, storages) {
    Scope scope = sharing_scope_of_storage(lowering, storage);
    Value *total = scope == SCOPE_GANG ? &needs->gang_bytes : &needs->lane_bytes;
    Value bytes = build_room(ir_rebuild(LLVMGetOperand(storage, STORAGE_BYTES), NULL));
    arrput(rooms, ((Room){bytes, *total}));
    *total = ir_add(*total, bytes);
  }
  Value of_gang = build_gang_scratch(lowering), *places = NULL;
  FOR_EACH (storage, storages)
    arrput(places, build_place(lowering, of_gang, sharing_scope_of_storage(lowering, storage),
                               rooms[storage_index]));
  // The builder may stand before one of them.
  FOR_EACH (place, places)
    ir_replace(storages[place_index], place);
}

// False if it is left for scratch, which is laid out for all at once.
static bool place_alone(Lowering *lowering, Value storage) {
  Scope scope = sharing_scope_of_storage(lowering, storage);
  if (place_in_lane(lowering, storage, scope))
    return true;
  pad_for_alignment(storage);
  if (!is_known_at_launch(LLVMGetOperand(storage, STORAGE_BYTES))) {
    place_on_heap(lowering, storage, scope);
    return true;
  }
  drop_releases(storage);
  return place_in_shared(lowering, storage, scope);
}

void storage_lower(Lowering *lowering) {
  assert(!lowering_has_placed_storage(lowering) &&
         !(lowering->needs.flags & ACCORD_KERNEL_REDUCES));
  assert(scopes_are_current(lowering));
  if (lowering->has_lanes)
    lowering->needs.shared_bytes = ACCORD_EXCHANGE_BYTES;
  Value *in_scratch = NULL;
  FOR_EACH_OF (storage, intrinsics_in(lowering->function, INTRINSIC_STORAGE))
    if (!place_alone(lowering, storage))
      arrput(in_scratch, storage);
  lowering->needs.gang_bytes = lowering->needs.lane_bytes = ir_int64(0);
  if (in_scratch)
    place_in_scratch(lowering, in_scratch);
}
