// Where all lanes of a gang or worker run the same code, one of them acts on memory for the rest.
// Barriers go wherever an access could otherwise overtake another lane's.
#include "back/lowering/redundancy.h"

#include "back/lowering/nests.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"
#include "middle/memory.h"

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

// Memory that no other lane can change: the lane's own copy, or a constant.
static bool is_own(const Lowering *lowering, Value address) {
  Value base = address ? memory_base(address) : NULL;
  return base && (set_has(lowering->per_lane, base) ||
                  (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base)));
}

static bool is_guarded(const Lowering *lowering, Value instruction) {
  if (intrinsic_of(instruction) != INTRINSIC_NONE)
    return intrinsic_of(instruction) == INTRINSIC_CONTRIBUTE && !ir_has_tag(instruction, TAG_ONCE);
  if (LLVMIsAMemIntrinsic(instruction))
    return !is_own(lowering, LLVMGetOperand(instruction, 0));
  if (ir_address_of(instruction))
    return LLVMIsAtomic(instruction) ||
           (ir_is(instruction, LLVMStore) && !is_own(lowering, ir_address_of(instruction)));
  return ir_is(instruction, LLVMCall) && shim_has_effects(instruction) &&
         !ir_is_annotation(instruction);
}

static unsigned effects_of_nest(const Lowering *lowering, const Nest *nest) {
  Block header = nest_header(nest, 0);
  unsigned effects = 0;
  FOR_EACH_OF (access,
               memory_accesses(ir_blocks_from(header, LLVMGetSuccessor(ir_terminator(header), 1))))
    if (!is_own(lowering, access.address))
      effects |= access.writes ? LANES_WRITE : ALL_READ;
  return effects;
}

static unsigned effects_of(const Guard *guard, Value instruction) {
  const Lowering *lowering = guard->lowering;
  if (intrinsic_of(instruction) == INTRINSIC_SHARE)
    FOR_EACH (nest, lowering->nests)
      if (nest.share == instruction && nest.inside != nest.outside)
        return effects_of_nest(lowering, &nest);
  if (is_guarded(lowering, instruction) || intrinsic_of(instruction) == INTRINSIC_CONTRIBUTE)
    return LEADER_WRITES;
  if (intrinsic_of(instruction) != INTRINSIC_NONE || ir_is_annotation(instruction))
    return 0;
  Value source = LLVMIsAMemIntrinsic(instruction) ? LLVMGetOperand(instruction, 1)
                                                  : ir_address_of(instruction);
  return shim_reads_memory(instruction) &&
                 !is_own(lowering, source && ir_is_pointer(source) ? source : NULL)
             ? ALL_READ
             : 0;
}

static bool conflicts(unsigned pending, unsigned effects) {
  if (effects & LANES_WRITE)
    return pending != 0;
  return pending & (effects & LEADER_WRITES ? ALL_READ | LANES_WRITE
                    : effects               ? LEADER_WRITES | LANES_WRITE
                                            : 0);
}

static unsigned cross(Guard *guard, Block block, bool record) {
  unsigned pending = hmget(guard->pending, (const void *)block);
  if (scope_of(guard->lowering, ir_terminator(block)) != guard->scope)
    return pending;
  FOR_EACH_OF (instruction, ir_instructions(block)) {
    unsigned effects = effects_of(guard, instruction);
    if (conflicts(pending, effects)) {
      pending = 0;
      if (record)
        arrput(guard->barriers, instruction);
    }
    pending |= effects;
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

static void guard_instruction(Lowering *lowering, Value instruction, Scope scope) {
  Block before = ir_block_of(instruction);
  Value *users = ir_users(instruction), next = LLVMGetNextInstruction(instruction);
  ir_before(instruction);
  ir_begin_if(build_is_leader(lowering, scope));
  Block inside = LLVMGetInsertBlock(ir_builder);
  shim_move_before(instruction, ir_terminator(inside));
  ir_before(next);
  // The others must not run on into a dead end before the leader has said why it stops.
  if (ir_is(ir_terminator(ir_block_of(next)), LLVMUnreachable) && ir_is(next, LLVMUnreachable)) {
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
static Scope acting_scope(const Lowering *lowering, Value instruction) {
  Value address = LLVMIsAMemIntrinsic(instruction) ? LLVMGetOperand(instruction, 0)
                                                   : ir_address_of(instruction);
  Value base = address ? memory_base(address) : NULL;
  int64_t token =
      base && intrinsic_of(base) == INTRINSIC_STORAGE ? ir_constant_operand(base, 0) : -1;
  Scope scope = scope_of(lowering, instruction);
  return token >= 0 && lowering->nests[token].inside > scope ? lowering->nests[token].inside
                                                             : scope;
}

void redundancy_guard(Lowering *lowering) {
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
