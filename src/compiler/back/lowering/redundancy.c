// Where all lanes of a gang or worker run the same code, one of them acts on memory for the rest.
// Barriers go wherever an access could otherwise overtake another lane's.
//
// The states. Since the last barrier, memory that is no lane's own may have been read by any lane
// (ALL_READ), read and written by the leader alone (LEADER_WRITES), or written by any lane in a
// loop that shares its iterations out (LANES_WRITE). Addresses are not compared.
//
// Why the barriers suffice. Two accesses need an order only if one of them writes and their lanes
// differ. So reads may follow reads, and the leader may follow itself; every other pair gets a
// barrier between, on every path. A loop that shares out counts as one step before it starts: its
// iterations are independent, or else one lane or worker runs them all. The bodies of worker loops
// get the same treatment in a second round, for the lanes of each worker. Gangs get no order, as
// OpenACC gives them none. A call that a team makes is a step in which any lane may read and
// write, so its routine starts, as a kernel does, with nothing under way. It ends with a barrier of
// its own (teams/callers.c).
//
// Why every lane reaches each barrier. One stands only in code of its own scope, and there all
// lanes hold the same values and so take the same branches. They start from the same parameters.
// They read shared memory between the same two writes, and keep their own memory alike (see
// sharing.c). What the leader alone learns is broadcast. A loop's results come out of it through
// folds, which give every lane the same bits. The program can break this by a race between
// gangs.
//
// Why the iteration ends. Crossing a block is not monotone, since more state on entry may bring a
// barrier and so less on exit. But the state on entry only gains bits, and has three. At the end
// it holds all that any predecessor leaves, and the barriers are chosen from those final states.
#include "back/lowering/redundancy.h"

#include "back/lowering/nests.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"
#include "back/lowering/sharing.h"
#include "back/teams/convention.h"
#include "middle/memory.h"

#include <assert.h>
#include <sys/param.h>

// What may still be under way since the last barrier.
enum { ALL_READ = 1, LEADER_WRITES = 2, LANES_WRITE = 4 };

typedef struct Guard {
  Lowering *lowering;
  Scope scope;
  struct {
    const void *key;
    unsigned value;
  } *pending; // at the start of each block
  Value *barriers;
} Guard;

// Memory that no other lane can change: the lane's own copy, or a constant. Null is unknown.
static bool is_own(const Lowering *lowering, Value address) {
  if (!address)
    return false;
  Value base = memory_base(address);
  return set_has(lowering->per_lane, base) ||
         (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base));
}

static bool is_team_call(Value instruction) {
  return team_is_version(ir_callee(instruction));
}

// Whether only the leader may run it. A contribution that is made once takes all lanes.
static bool is_guarded(const Lowering *lowering, Value instruction) {
  if (is_team_call(instruction))
    return false;
  if (intrinsic_of(instruction) != INTRINSIC_NONE)
    return intrinsic_of(instruction) == INTRINSIC_CONTRIBUTE && !ir_has_tag(instruction, TAG_ONCE);
  if (ir_address_of(instruction) && LLVMIsAtomic(instruction))
    return true;
  if (sharing_plain_target(instruction))
    return !is_own(lowering, sharing_plain_target(instruction));
  return ir_is(instruction, LLVMCall) && shim_has_effects(instruction) &&
         !ir_is_annotation(instruction);
}

// ---- Barriers ----

static unsigned effects_of_nest(const Lowering *lowering, const Nest *nest) {
  unsigned effects = 0;
  FOR_EACH_OF (access, memory_accesses(nest_blocks(nest)))
    if (!is_own(lowering, access.address))
      effects |= access.writes ? LANES_WRITE : ALL_READ;
  return effects;
}

static bool reads_shared_memory(const Lowering *lowering, Value instruction) {
  if (intrinsic_of(instruction) != INTRINSIC_NONE || ir_is_annotation(instruction) ||
      !shim_reads_memory(instruction))
    return false;
  if (LLVMIsAMemIntrinsic(instruction) && !LLVMIsAMemSetInst(instruction))
    return !is_own(lowering, LLVMGetOperand(instruction, 1));
  return !is_own(lowering, ir_address_of(instruction));
}

static unsigned effects_of(const Lowering *lowering, Value instruction) {
  if (intrinsic_of(instruction) == INTRINSIC_SHARE)
    FOR_EACH (nest, lowering->nests)
      if (nest.share == instruction && nest.inside != nest.outside)
        return effects_of_nest(lowering, &nest);
  if (is_team_call(instruction))
    return ALL_READ | LANES_WRITE;
  if (is_guarded(lowering, instruction) || intrinsic_of(instruction) == INTRINSIC_CONTRIBUTE)
    return LEADER_WRITES;
  return reads_shared_memory(lowering, instruction) ? ALL_READ : 0;
}

// What must be over before a step with these effects starts.
static unsigned rivals_of(unsigned effects) {
  if (effects & LANES_WRITE)
    return ALL_READ | LEADER_WRITES | LANES_WRITE;
  if (effects & LEADER_WRITES)
    return ALL_READ | LANES_WRITE;
  if (effects & ALL_READ)
    return LEADER_WRITES | LANES_WRITE;
  return 0;
}

// Gives the state at the block's end. Code of another scope leaves it as it is.
static unsigned cross(Guard *guard, Block block, bool record) {
  unsigned pending = hmget(guard->pending, (const void *)block);
  if (scope_of(guard->lowering, ir_terminator(block)) != guard->scope)
    return pending;
  FOR_EACH_OF (instruction, ir_instructions(block)) {
    unsigned effects = effects_of(guard->lowering, instruction);
    if (pending & rivals_of(effects)) {
      pending = 0;
      if (record)
        arrput(guard->barriers, instruction);
    }
    pending = is_team_call(instruction) ? 0 : pending | effects;
  }
  return pending;
}

static void place_barriers(Lowering *lowering, Scope scope) {
  Guard guard = {lowering, scope, NULL, NULL};
  Block *blocks = ir_blocks_in_order(lowering->function);
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH (block, blocks) {
      unsigned pending = cross(&guard, block, false);
      FOR_EACH_OF (next, ir_successors(block)) {
        unsigned known = hmget(guard.pending, (const void *)next);
        changed |= (known | pending) != known;
        hmput(guard.pending, (const void *)next, known | pending);
      }
    }
  }
  FOR_EACH (block, blocks)
    cross(&guard, block, true);
  FOR_EACH (position, guard.barriers) {
    ir_before(position);
    build_barrier(lowering, scope);
  }
}

// ---- Guards ----

static void guard_instruction(Lowering *lowering, Value instruction, Scope scope) {
  Block before = ir_block_of(instruction);
  Value *users = ir_users(instruction), next = LLVMGetNextInstruction(instruction);
  ir_before(instruction);
  Value acts = build_is_leader(lowering, scope),
        is_needed = map_get(lowering->needed_if, instruction);
  ir_run_only_if(instruction, is_needed ? ir_and(acts, is_needed) : acts);
  Block inside = ir_block_of(instruction);
  ir_before(next);
  // The others must not run on into a dead end before the leader has said why it stops.
  if (ir_is(next, LLVMUnreachable)) {
    build_barrier(lowering, scope);
    ir_intrinsic("llvm.trap", NULL, NULL, 0);
  }
  if (!users)
    return;
  Value result = ir_phi(ir_block_of(next), LLVMTypeOf(instruction));
  ir_add_incoming(result, LLVMConstNull(LLVMTypeOf(instruction)), before);
  ir_add_incoming(result, instruction, inside);
  result = build_broadcast(lowering, result, scope);
  FOR_EACH (user, users)
    ir_replace_operand(user, instruction, result);
}

// Each worker has its own copy of a worker loop's private memory, also before the loop starts.
// Every worker's leader then acts. The barriers take them for one leader, which is right as long as
// each only sets its own copy, from registers or constants.
static Scope acting_scope(const Lowering *lowering, Value instruction) {
  Scope scope = scope_of(lowering, instruction);
  Value address = sharing_plain_target(instruction);
  if (!address)
    address = ir_address_of(instruction);
  if (!address || intrinsic_of(memory_base(address)) != INTRINSIC_STORAGE)
    return scope;
  Scope of_memory = scope_inside(lowering_nest_named_by(lowering, memory_base(address)));
  return MAX(scope, of_memory);
}

// Guards split blocks, so all that needs the scopes comes before the first of them.
void redundancy_guard(Lowering *lowering) {
  assert(lowering->has_lanes && scopes_are_current(lowering) &&
         !lowering_has_placed_storage(lowering));
  Value *guarded = NULL;
  Scope *scopes = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(lowering->function))
    if (scope_of(lowering, instruction) != SCOPE_LANE && is_guarded(lowering, instruction)) {
      arrput(guarded, instruction);
      arrput(scopes, acting_scope(lowering, instruction));
    }
  place_barriers(lowering, SCOPE_GANG);
  if (lowering->has_workers)
    place_barriers(lowering, SCOPE_WORKER);
  FOR_EACH (instruction, guarded)
    guard_instruction(lowering, instruction, scopes[instruction_index]);
}
