// Brings what sets up and finishes a nest's private data into its kernel.
//
// The intrinsics that name a nest's token stand before and after its loop, where the host would run
// them. They move with all that is computed from their memory, and keep their order.
#include "middle/kernels/nest_parts.h"

#include "abi/abi.h"
#include "middle/intrinsics.h"

#include <assert.h>
#include <stdlib.h>

typedef struct Ranked {
  const void *key;
  ptrdiff_t value;
} Ranked;

typedef struct TokenUsers {
  const void *key;
  Value *value;
} TokenUsers;

struct NestParts {
  Ranked *ranks; // of blocks and instructions, each above those that dominate it; 0 for new ones
  TokenUsers *users;
};

typedef struct Gatherer {
  const NestParts *parts;
  const Loop *loop;
  NestPlaces places;
  Ranked *found; // list
  Set *seen;
  int contributions;
} Gatherer;

static Value *users_of(const NestParts *parts, Value token) {
  TokenUsers *map = parts->users;
  return map ? hmget(map, (const void *)token) : NULL;
}

static ptrdiff_t rank_of(const NestParts *parts, const void *key) {
  Ranked *map = parts->ranks;
  return hmget(map, key);
}

NestParts *nest_parts_find(Value function) {
  NestParts *parts = ARENA_NEW(NestParts);
  ptrdiff_t rank = 0;
  FOR_EACH_OF (block, ir_blocks_in_order(function)) {
    hmput(parts->ranks, (const void *)block, ++rank);
    FOR_EACH_OF (instruction, ir_instructions(block)) {
      hmput(parts->ranks, (const void *)instruction, ++rank);
      Value token = intrinsic_token(instruction);
      if (!token)
        continue;
      Value *users = users_of(parts, token);
      arrput(users, instruction);
      hmput(parts->users, (const void *)token, users);
    }
  }
  return parts;
}

static bool is_after_nest(const Gatherer *gatherer, Value value) {
  return LLVMIsAInstruction(value) && !loop_has(gatherer->loop, value) &&
         rank_of(gatherer->parts, ir_block_of(value)) >
             rank_of(gatherer->parts, gatherer->loop->header);
}

static void move_to_tail(const Gatherer *gatherer, Value value) {
  if (!is_after_nest(gatherer, value))
    return;
  FOR_EACH_OF (operand, ir_operands(value))
    move_to_tail(gatherer, operand);
  shim_move_before(value, gatherer->places.tail);
}

// A kernel has only so many counters. Any further contributions are made atomically.
static void mark_once(Gatherer *gatherer, Value contribution) {
  if (++gatherer->contributions < ACCORD_COUNTERS)
    ir_tag(contribution, TAG_ONCE, NULL);
}

// The gangs' parts meet in a cell that the host then reads.
static void return_fold(Gatherer *gatherer, Value fold) {
  Value code = LLVMGetOperand(fold, 1), *users = ir_users(fold);
  if (arrlen(users) == 1 && intrinsic_of(users[0]) == INTRINSIC_CONTRIBUTE) {
    move_to_tail(gatherer, users[0]);
    mark_once(gatherer, users[0]);
    return;
  }
  Type type = LLVMTypeOf(fold);
  ir_before(gatherer->places.host);
  Value cell = ir_alloca(type), identity = reduction_identity(code, type);
  ir_tag(cell, TAG_HOST, NULL);
  ir_tag(ir_store(identity, cell), TAG_HOST, NULL);
  ir_after(fold);
  Value total = ir_load(type, cell);
  ir_tag(total, TAG_HOST, NULL);
  LLVMReplaceAllUsesWith(fold, reduction_apply(code, LLVMGetOperand(fold, 2), total));
  LLVMSetOperand(fold, 2, identity);
  move_to_tail(gatherer, fold);
  ir_before(gatherer->places.tail);
  mark_once(gatherer, intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, code, cell, fold));
}

static void collect(Gatherer *gatherer, Value *instructions) {
  FOR_EACH (instruction, instructions) {
    if (loop_has(gatherer->loop, instruction) || !set_add(&gatherer->seen, instruction))
      continue;
    arrput(gatherer->found, ((Ranked){instruction, rank_of(gatherer->parts, instruction)}));
    // Whatever is computed from private memory before the nest can only be computed with it.
    if (intrinsic_of(instruction) != INTRINSIC_FOLD &&
        (ir_is_pointer(instruction) || ir_is(instruction, LLVMInsertValue) ||
         !is_after_nest(gatherer, instruction)))
      collect(gatherer, ir_users(instruction));
  }
}

static int compare_ranks(const void *first, const void *second) {
  ptrdiff_t difference = ((const Ranked *)first)->value - ((const Ranked *)second)->value;
  return (difference > 0) - (difference < 0);
}

static void move_into_kernel(Gatherer *gatherer, Value token, Value instruction) {
  Intrinsic intrinsic = intrinsic_of(instruction);
  if (intrinsic == INTRINSIC_FOLD_MEMORY)
    LLVMSetOperand(instruction, ARRAY_SHARED, ir_bool(true));
  if (intrinsic == INTRINSIC_FOLD) {
    if (intrinsic_token(instruction) == token)
      return_fold(gatherer, instruction);
  } else if (is_after_nest(gatherer, instruction)) {
    move_to_tail(gatherer, instruction);
  } else {
    shim_move_before(instruction, gatherer->places.head);
  }
}

void nest_parts_gather(const NestParts *parts, Value token, const Loop *loop, NestPlaces places) {
  assert(intrinsic_of(places.head) == INTRINSIC_SHARE);
  Gatherer gatherer = {parts, loop, places, NULL, NULL};
  collect(&gatherer, users_of(parts, token));
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAAllocaInst(operand) && ir_has_tag(operand, TAG_PER_LANE) &&
          set_add(&gatherer.seen, operand))
        collect(&gatherer, ir_users(operand));
  if (gatherer.found)
    qsort(gatherer.found, arrlen(gatherer.found), sizeof(Ranked), compare_ranks);
  FOR_EACH (part, gatherer.found)
    if (ir_block_of((Value)part.key) != ir_block_of(places.tail))
      move_into_kernel(&gatherer, token, (Value)part.key);
}
