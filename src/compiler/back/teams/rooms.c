// A routine has no shared memory or scratch of its own. It borrows both from its caller, as a room.
//
// Storage is taken in code that the whole team runs, for all its owners at once, so every lane
// keeps the same account of the room in its own registers. A place that has been taken stays with
// its storage until the routine returns, and serves again while it is large enough. So no two live
// arrays meet, in whatever order they end, and redundancy.c orders the uses of one place as it does
// in a kernel. A callee gets only what has not been taken. A lane's own memory has no barriers, so
// it is taken behind one if others could still be at the same bytes, in an array of another size.
//
// A team that finds no room takes a block from the heap. Arrays that begin together take one place,
// since teams that each held a part of the heap, and waited for the rest, would wait for ever.
#include "back/teams/rooms.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "back/gpu/stack.h"
#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"
#include "back/lowering/sharing.h"
#include "back/lowering/storage.h"
#include "back/teams/demands.h"
#include "back/teams/teams.h"
#include "middle/loops/loops.h"
#include "middle/unit.h"

#include <assert.h>

// ---- Which storage, and where it is taken ----

typedef struct Tenant {
  Value storage;
  Scope owner;
  Value position; // in code that the whole team runs, and before which the size is known
} Tenant;

static bool fits_lane(Value storage, Scope owner) {
  int64_t bytes;
  return owner == SCOPE_LANE && ir_constant_of(LLVMGetOperand(storage, STORAGE_BYTES), &bytes) &&
         bytes <= LARGEST_IN_LANE;
}

// Moves the arithmetic that a value rests on out of the nests. False if the value may vary in them.
static bool make_uniform(const Lowering *lowering, Value value, Value position) {
  if (!LLVMIsAInstruction(value) || scope_of(lowering, value) == SCOPE_GANG)
    return true;
  if (!ir_is_pure(value) || !shim_can_speculate(value))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!make_uniform(lowering, operand, position))
      return false;
  shim_move_before(value, position);
  return true;
}

// Null if the size may differ between lanes.
static Value position_for(const Lowering *lowering, Value storage) {
  Value position = storage;
  while (scope_of(lowering, position) != SCOPE_GANG)
    position = ir_terminator(nest_preheader(nest_around(lowering, position)));
  return make_uniform(lowering, LLVMGetOperand(storage, STORAGE_BYTES), position) ? position : NULL;
}

static Tenant *find_tenants(const Lowering *lowering) {
  assert(scopes_are_current(lowering));
  Tenant *tenants = NULL;
  FOR_EACH_OF (storage, intrinsics_in(lowering->function, INTRINSIC_STORAGE)) {
    Tenant tenant = {storage, sharing_scope_of_storage(lowering, storage),
                     position_for(lowering, storage)};
    if (tenant.position && !fits_lane(storage, tenant.owner))
      arrput(tenants, tenant);
  }
  return tenants;
}

void rooms_announce(const Lowering *lowering) {
  Claim *claims = NULL;
  FOR_EACH_OF (tenant, find_tenants(lowering)) {
    arrput(claims, ((Claim){LLVMGetOperand(tenant.storage, STORAGE_BYTES), tenant.owner}));
    int64_t padding = intrinsic_alignment(tenant.storage) - LEAST_STORAGE_ALIGNMENT;
    if (padding)
      arrput(claims, ((Claim){ir_int64(padding), tenant.owner}));
  }
  demand_define(lowering, claims);
}

static bool uses_any(Value instruction, Tenant *group) {
  FOR_EACH_OF (operand, ir_operands(instruction))
    FOR_EACH (tenant, group)
      if (operand == tenant.storage)
        return true;
  return false;
}

// A group is taken at its last position, so none of it may be used before that.
static bool may_join(Tenant *group, Tenant tenant) {
  Value between = arrlast(group).position;
  while (between && between != tenant.position && !uses_any(between, group))
    between = LLVMGetNextInstruction(between);
  return between == tenant.position;
}

static Tenant **form_groups(Tenant *tenants) {
  Tenant **groups = NULL;
  FOR_EACH (tenant, tenants) {
    if (!groups || !may_join(arrlast(groups), tenant))
      arrput(groups, NULL);
    arrput(arrlast(groups), tenant);
  }
  return groups;
}

// ---- Taking ----

// Variables of each lane's, which the optimiser makes registers of.
typedef struct Place {
  Value start, bytes;
  Value block; // on the heap, or null
} Place;

typedef struct Landlord {
  Lowering *lowering;
  Room left; // in variables too
} Landlord;

static Value new_variable(Value function, Value first) {
  ir_at_entry(function);
  Value variable = ir_alloca(LLVMTypeOf(first));
  ir_after(variable);
  ir_store(first, variable);
  return variable;
}

static Room load_room(const Room *variables) {
  Room room;
  for (int part = 0; part < ROOM_PARTS; part++) {
    room.start[part] = ir_load(ir_pointer, variables->start[part]);
    room.bytes[part] = ir_load(ir_i64, variables->bytes[part]);
  }
  return room;
}

// The heap is seldom reached, and holds nothing of the user's.
static Value keep_aside(Value call) {
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "noinline");
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "cold");
  ir_tag(call, TAG_HARMLESS, NULL);
  return call;
}

static void build_free(Lowering *lowering, const Place *place) {
  Value block = ir_load(ir_pointer, place->block);
  Value next = ir_begin_if(LLVMBuildIsNotNull(ir_builder, block, ""));
  build_barrier(lowering, SCOPE_GANG);
  block = ir_select(build_is_leader(lowering, SCOPE_GANG), block, ir_null());
  keep_aside(ir_call_library("free", ir_void, IR_LIST(block)));
  ir_store(ir_null(), place->block);
  ir_before(next);
}

static void take_from_heap(const Lowering *lowering, const Place *place, Value bytes,
                           Location where) {
  Value asked = ir_select(build_is_leader(lowering, SCOPE_GANG), bytes, ir_int64(0));
  Value block = keep_aside(ir_call("accord_allocate_private", ir_pointer, asked,
                                   ir_string(arena_format("%s:%u", where.file, where.line))));
  Value bits = team_build_broadcast(lowering, bits_pack(block), ir_size_of(ir_pointer), SCOPE_GANG);
  block = bits_unpack(keep_aside(bits), ir_pointer);
  ir_tag(block, TAG_HARMLESS, NULL);
  ir_store(block, place->block);
  ir_store(block, place->start);
}

// Gives whether one of the parts had the bytes.
static Value take_from_room(const Landlord *landlord, const Place *place, Value bytes) {
  Room room = load_room(&landlord->left);
  Value start = ir_null(), is_taken = ir_bool(false);
  for (int part = 0; part < ROOM_PARTS; part++) {
    Value fits = ir_compare(LLVMIntULE, bytes, room.bytes[part]);
    Value takes = ir_and(fits, LLVMBuildNot(ir_builder, is_taken, ""));
    Value taken = ir_select(takes, bytes, ir_int64(0));
    ir_store(ir_offset(room.start[part], taken), landlord->left.start[part]);
    ir_store(ir_subtract(room.bytes[part], taken), landlord->left.bytes[part]);
    start = ir_select(takes, room.start[part], start);
    is_taken = ir_or(is_taken, fits);
  }
  ir_store(start, place->start);
  return is_taken;
}

static Value build_take(const Landlord *landlord, const Place *place, Value bytes, Location where) {
  Value next = ir_begin_if(ir_compare(LLVMIntUGT, bytes, ir_load(ir_i64, place->bytes)));
  build_free(landlord->lowering, place);
  ir_store(bytes, place->bytes);
  ir_begin_if(LLVMBuildNot(ir_builder, take_from_room(landlord, place, bytes), ""));
  take_from_heap(landlord->lowering, place, bytes, where);
  ir_before(next);
  return ir_load(ir_pointer, place->start);
}

// The running lane's owner among those of the team, and how many they are.
typedef struct Owners {
  Value own, count;
} Owners;

static Owners build_owners(const Lowering *lowering, Scope owner) {
  if (owner == SCOPE_GANG)
    return (Owners){ir_int64(0), ir_int64(1)};
  if (owner == SCOPE_WORKER)
    return (Owners){build_worker(lowering), build_workers(lowering)};
  // The arrays of a whole warp can be interleaved.
  Value count = ir_max(lowering->threads, ir_int32(ACCORD_WARP));
  return (Owners){ir_resize(lowering->thread, ir_i64), ir_resize(count, ir_i64)};
}

// Even empty storage has an address of its own.
static Value build_padded_bytes(Value storage) {
  Value bytes = ir_max(LLVMGetOperand(storage, STORAGE_BYTES), ir_int64(1));
  return ir_add(ir_round_up(bytes, LEAST_STORAGE_ALIGNMENT),
                ir_int64(intrinsic_alignment(storage) - LEAST_STORAGE_ALIGNMENT));
}

static bool needs_barrier(Tenant *group) {
  FOR_EACH (tenant, group)
    if (tenant.owner != SCOPE_GANG)
      return block_is_on_cycle(ir_block_of(arrlast(group).position));
  return false;
}

static Value build_address(const Lowering *lowering, Tenant tenant, Value start) {
  unsigned alignment = intrinsic_alignment(tenant.storage);
  if (alignment > LEAST_STORAGE_ALIGNMENT) {
    Value negated = LLVMBuildNeg(ir_builder, ir_resize(start, ir_i64), "");
    return ir_offset(start, ir_and(negated, ir_int64(alignment - 1)));
  }
  if (tenant.owner != SCOPE_LANE)
    return start;
  Value lane = ir_and(ir_resize(lowering->thread, ir_i64), ir_int64(ACCORD_WARP - 1));
  return storage_mark_lane_array(start, lane, build_padded_bytes(tenant.storage));
}

static void house(const Landlord *landlord, const Place *place, Tenant *group) {
  Lowering *lowering = landlord->lowering;
  ir_before(arrlast(group).position);
  if (needs_barrier(group))
    build_barrier(lowering, SCOPE_GANG);
  Value bytes = ir_int64(0), *offsets = NULL, *addresses = NULL;
  FOR_EACH (tenant, group) {
    Owners owners = build_owners(lowering, tenant.owner);
    Value each = build_padded_bytes(tenant.storage);
    arrput(offsets, ir_add(bytes, ir_multiply(owners.own, each)));
    bytes = ir_add(bytes, ir_multiply(owners.count, each));
  }
  Value start = build_take(landlord, place, bytes, location_of(group[0].storage));
  FOR_EACH (offset, offsets)
    arrput(addresses, build_address(lowering, group[offset_index], ir_offset(start, offset)));
  FOR_EACH (address, addresses) {
    Value storage = group[address_index].storage;
    FOR_EACH_OF (release, lowering_releases_of(storage))
      ir_erase(release);
    ir_replace(storage, address);
  }
}

static void place_group(const Landlord *landlord, Tenant *group) {
  Value function = landlord->lowering->function;
  Place place = {.start = new_variable(function, ir_null()),
                 .bytes = new_variable(function, ir_int64(0)),
                 .block = new_variable(function, ir_null())};
  house(landlord, &place, group);
  FOR_EACH_OF (end, ir_all_instructions(function))
    if (ir_is(end, LLVMRet)) {
      ir_before(end);
      build_free(landlord->lowering, &place);
    }
}

void rooms_place(Lowering *lowering, TeamCall *calls) {
  assert(!lowering->is_kernel && !lowering_has_placed_storage(lowering));
  stack_gather_frame(lowering->function);
  Tenant **groups = form_groups(find_tenants(lowering));
  Landlord landlord = {lowering, team_of_version(lowering->function).room};
  for (int part = 0; part < ROOM_PARTS; part++) {
    landlord.left.start[part] = new_variable(lowering->function, landlord.left.start[part]);
    landlord.left.bytes[part] = new_variable(lowering->function, landlord.left.bytes[part]);
  }
  FOR_EACH (group, groups)
    place_group(&landlord, group);
  FOR_EACH (call, calls) {
    ir_before(call.call);
    callers_pass_team(lowering, call, load_room(&landlord.left));
  }
}
