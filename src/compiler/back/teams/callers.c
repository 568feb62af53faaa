// Makes the calls of team versions, and gives a kernel the room that they share.
#include "back/teams/callers.h"

#include "abi/kernel.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"
#include "back/teams/demands.h"
#include "back/teams/mirrors.h"
#include "middle/loops/team_calls.h"

#include <assert.h>

// Sixteen gangs with this much leave a multiprocessor most of its cache.
enum { SHARED_ROOM_BYTES = 4 << 10 };

TeamCall *callers_redirect(Lowering *lowering) {
  assert(scopes_are_current(lowering));
  TeamCall *calls = NULL;
  FOR_EACH_OF (call, team_calls_in(lowering->function)) {
    Scope scope = scope_of(lowering, call);
    bool wants_gangs = team_call_wants_gangs(call);
    if (scope != SCOPE_LANE)
      arrput(calls, ((TeamCall){team_redirect(call), scope, wants_gangs}));
  }
  if (calls) {
    lowering->needs.flags |= ACCORD_KERNEL_BARRIERS | ACCORD_KERNEL_HEAP;
    mirrors_add(lowering);
  }
  return calls;
}

// Workers that call at once get equal parts.
void callers_pass_team(const Lowering *lowering, TeamCall call, Room room) {
  for (int part = 0; call.scope == SCOPE_WORKER && part < ROOM_PARTS; part++) {
    Value bytes = ir_divide(room.bytes[part], build_workers(lowering));
    room.bytes[part] = ir_and(bytes, ir_int64(-LEAST_STORAGE_ALIGNMENT));
    room.start[part] =
        ir_offset(room.start[part], ir_multiply(build_worker(lowering), room.bytes[part]));
  }
  team_pass(call.call, (Team){.lane = lane_within(lowering, call.scope),
                              .lanes = lanes_within(lowering, call.scope),
                              .exchange = ir_call_with(CALL_SHARED, ir_pointer, NULL, 0),
                              .room = room});
  // ptxas takes a warp to be together again after a call, but lets a recursive routine return
  // with its lanes apart. This kind of barrier does not rest on that.
  ir_after(call.call);
  build_team_barrier(lanes_within(lowering, call.scope));
}

// ---- A kernel's room ----

// Scratch would limit the number of gangs, so none is taken for what shared memory holds.
static Demand build_demand_for_scratch(const Lowering *lowering) {
  Demand demand = demand_of_kernel(lowering->function);
  Value for_each = ir_or(demand.of[DEMAND_WORKER_BYTES], demand.of[DEMAND_LANE_BYTES]);
  Value is_small =
      ir_and(ir_compare(LLVMIntSLE, demand.of[DEMAND_TEAM_BYTES], ir_int64(SHARED_ROOM_BYTES)),
             ir_compare(LLVMIntEQ, for_each, ir_int64(0)));
  demand.of[DEMAND_TEAM_BYTES] = ir_select(is_small, ir_int64(0), demand.of[DEMAND_TEAM_BYTES]);
  for (int field = DEMAND_TEAM_BYTES; field <= DEMAND_LANE_BYTES; field++)
    demand.of[field] = ir_round_up(demand.of[field], LEAST_STORAGE_ALIGNMENT);
  return demand;
}

static Value build_bytes_of_gang(const Lowering *lowering, Value gang_bytes, Value lane_bytes) {
  return ir_add(gang_bytes, ir_multiply(lane_bytes, ir_resize(lowering->threads, ir_i64)));
}

// The rooms of all gangs come after the rest of the scratch.
static void add_scratch(Lowering *lowering, Room *room) {
  Needs *needs = &lowering->needs;
  Demand demand = build_demand_for_scratch(lowering);
  Value gang_bytes = ir_rebuild(needs->gang_bytes, NULL);
  Value lane_bytes = ir_rebuild(needs->lane_bytes, NULL);
  Value rest = build_bytes_of_gang(lowering, gang_bytes, lane_bytes);
  rest = ir_add(ir_multiply(build_gang_count(), rest), build_bytes_of_parts(needs->parts));
  needs->gang_bytes = ir_add(gang_bytes, demand.of[DEMAND_TEAM_BYTES]);
  needs->worker_bytes = demand.of[DEMAND_WORKER_BYTES];
  needs->lane_bytes = ir_add(lane_bytes, demand.of[DEMAND_LANE_BYTES]);
  Value bytes =
      build_bytes_of_gang(lowering, demand.of[DEMAND_TEAM_BYTES], demand.of[DEMAND_LANE_BYTES]);
  bytes = ir_add(bytes, ir_multiply(needs->worker_bytes, build_workers(lowering)));
  room->bytes[ROOM_IN_SCRATCH] = bytes;
  room->start[ROOM_IN_SCRATCH] = ir_offset(build_header_field(CALL_SCRATCH),
                                           ir_add(rest, ir_multiply(build_gang_number(), bytes)));
}

static void add_shared_memory(Needs *needs, Room *room) {
  room->bytes[ROOM_IN_SHARED] = ir_int64(SHARED_ROOM_BYTES);
  room->start[ROOM_IN_SHARED] =
      ir_offset(ir_call_with(CALL_SHARED, ir_pointer, NULL, 0), ir_int64(needs->shared_bytes));
  needs->shared_bytes += SHARED_ROOM_BYTES;
}

// Gangs are launched for a routine's loops as for a loop whose length only the device knows.
static void note_loops(Lowering *lowering, TeamCall *calls) {
  Demand demand = demand_of_kernel(lowering->function);
  lowering->needs.row_length = demand.of[DEMAND_ROW_LENGTH];
  FOR_EACH (call, calls)
    if (call.wants_gangs) {
      lowering->needs.flags |= ACCORD_KERNEL_GANGS;
      lowering->needs.has_unseen_gang_loop =
          ir_compare(LLVMIntEQ, demand.of[DEMAND_FLAGS], ir_int64(ACCORD_KERNEL_GANGS));
    }
}

void callers_provide_room(Lowering *lowering, TeamCall *calls) {
  assert(lowering->is_kernel && lowering_has_placed_storage(lowering));
  if (!calls)
    return;
  Room room;
  ir_after(lowering->threads);
  add_shared_memory(&lowering->needs, &room);
  add_scratch(lowering, &room);
  note_loops(lowering, calls);
  FOR_EACH (call, calls) {
    ir_before(call.call);
    callers_pass_team(lowering, call, room);
  }
}
