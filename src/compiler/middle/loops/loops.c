// Finds the loops of a function, and ties them to their directives.
#include "middle/loops/loops.h"

#include "abi/abi.h"
#include "middle/constructs/descriptors.h"

#include <assert.h>

bool loop_has(const Loop *loop, Value value) {
  return LLVMIsAInstruction(value) && set_has(loop->members, ir_block_of(value));
}

Value *loop_users_outside(const Loop *loop, Value value) {
  Value *users = NULL;
  FOR_EACH_OF (user, ir_users(value))
    if (!loop_has(loop, user))
      arrput(users, user);
  return users;
}

const Loop *loop_root(const Loop *loop) {
  while (loop->parent)
    loop = loop->parent;
  return loop;
}

bool loop_is_within(const Loop *inner, const Loop *outer) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

typedef struct LoopByHeader {
  const void *key;
  Loop *value;
} LoopByHeader;

static Loop *loop_of_header(const Forest *forest, Block header) {
  LoopByHeader *map = forest->by_header;
  return map ? hmget(map, (const void *)header) : NULL;
}

Loop *loop_around(const Forest *forest, Block block) {
  assert(forest->analyses);
  Block header = shim_loop_header(forest->analyses, block);
  return header ? loop_of_header(forest, header) : NULL;
}

Loop *loop_around_value(const Forest *forest, Value value) {
  if (!LLVMIsAInstruction(value))
    return NULL;
  return loop_around(forest, ir_block_of(value));
}

const Induction *loop_induction(const Loop *loop, Value phi) {
  for (ptrdiff_t i = 0; i < arrlen(loop->inductions); i++)
    if (loop->inductions[i].phi == phi)
      return &loop->inductions[i];
  return NULL;
}

bool loop_always_runs(const Forest *forest, const Loop *loop, Block block) {
  return loop->latch && shim_dominates(forest->analyses, block, loop->latch);
}

bool block_is_on_cycle(Block block) {
  FOR_EACH_OF (later, ir_blocks_from(block, NULL))
    FOR_EACH_OF (next, ir_successors(later))
      if (next == block)
        return true;
  return false;
}

const Clause *loop_clause(const Loop *loop, ClauseKind kind) {
  if (!loop->directive)
    return NULL;
  return directive_find(loop->directive, kind, ACCORD_ON_GPU);
}

bool loop_has_parallel_directive(const Loop *loop) {
  return loop->directive && !loop_clause(loop, CLAUSE_SEQ);
}

Value *loop_intrinsics(const Loop *loop, Intrinsic intrinsic) {
  if (!loop->directive)
    return NULL;
  Value *found = NULL;
  FOR_EACH_OF (user, ir_users(loop->token))
    if (intrinsic_of(user) == intrinsic)
      arrput(found, user);
  return found;
}

// ---- Memory of an iteration's own ----

typedef struct Declaration {
  Value memory;
  unsigned line; // 0 if there is none
} Declaration;

static void note_declaration(void *context, const ShimVariable *variable) {
  Declaration *declaration = context;
  if (variable->declared && variable->value == declaration->memory)
    declaration->line = variable->line;
}

// For an alloca that only the loop uses. Not every variable has a marked lifetime: clang leaves it
// out after a label. What has neither name nor declaration serves one statement. A descriptor is
// filled where it is born.
static bool is_born_in(const Loop *loop, Value memory) {
  if (descriptor_is_local(memory))
    return true;
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_calls_intrinsic(user, "llvm.lifetime.start"))
      return true;
  Declaration declaration = {memory, 0};
  shim_visit_variables(ir_function_of(memory), note_declaration, &declaration);
  if (!declaration.line)
    return !memory_variable_name(loop->region, memory);
  return declaration.line > loop->location.line;
}

bool loop_owns(const Loop *loop, Value base) {
  if (intrinsic_of(base) == INTRINSIC_STORAGE && loop->directive &&
      LLVMGetOperand(base, 0) == loop->token)
    return true;
  if (!LLVMIsAAllocaInst(base) || loop_has(loop, base))
    return memory_is_local(base) && loop_has(loop, base);
  if (!LLVMIsAConstant(LLVMGetOperand(base, 0)))
    return false;
  if (ir_has_tag(base, TAG_PER_LANE) && loop->directive)
    return true;
  FOR_EACH_OF (user, memory_users(base))
    if (!loop_has(loop, user))
      return false;
  return is_born_in(loop, base);
}

// ---- Building ----

static void add_loop(Forest *forest, Block header) {
  ShimLoop facts = shim_describe_loop(forest->analyses, header);
  Loop *loop = ARENA_NEW(Loop);
  *loop = (Loop){
      .header = header, .preheader = facts.preheader, .latch = facts.latch, .token = NO_LOOP};
  loop->location = location_of(ir_terminator(header));
  if (facts.parent_header) {
    loop->parent = loop_of_header(forest, facts.parent_header);
    assert(loop->parent); // its header dominates this one, and so came first
  }
  loop->region = forest->region;
  loop->number = arrlen(forest->loops);
  arrput(forest->loops, loop);
  hmput(forest->by_header, (const void *)header, loop);
}

static Set *blocks_that_return(Value function) {
  Block *pending = NULL;
  Set *returning = NULL;
  FOR_EACH_OF (block, ir_blocks(function))
    if (ir_is(ir_terminator(block), LLVMRet) && set_add(&returning, block))
      arrput(pending, block);
  FOR_EACH (block, pending)
    FOR_EACH_OF (from, ir_predecessors(block))
      if (set_add(&returning, from))
        arrput(pending, from);
  return returning;
}

// A block that does nothing but claim that it is never reached, which places may share.
static bool is_never_reached(Block block) {
  return ir_is(LLVMGetFirstInstruction(block), LLVMUnreachable);
}

// The blocks that hang together with a way out of the loop's body, by edges in either direction.
// Null unless they are a dead end: none returns, and only the body leads into them. That no return
// follows is not enough, as none follows a `break` either if the program stops further on.
static Block *dead_end_at(const Forest *forest, const Loop *loop, Set *returning, Block first) {
  Block *found = NULL;
  Set *seen = NULL;
  set_add(&seen, first);
  arrput(found, first);
  FOR_EACH (block, found) {
    if (set_has(returning, block) || !shim_dominates(forest->analyses, loop->header, block))
      return NULL;
    FOR_EACH_OF (from, ir_predecessors(block)) {
      if (from == loop->header)
        return NULL;
      if (!set_has(loop->members, from) && set_add(&seen, from))
        arrput(found, from);
    }
    FOR_EACH_OF (next, ir_successors(block))
      if (!is_never_reached(next) && set_add(&seen, next))
        arrput(found, next);
  }
  return found;
}

static bool is_entered_only_from(const Loop *loop, Block block) {
  FOR_EACH_OF (from, ir_predecessors(block))
    if (from == loop->header || !set_has(loop->members, from))
      return false;
  return true;
}

// `known` keeps the blocks of the loop's dead ends that have been found so far.
static bool is_dead_end(const Forest *forest, const Loop *loop, Set *returning, Set **known,
                        Block block) {
  if (is_never_reached(block))
    return is_entered_only_from(loop, block);
  if (!set_has(*known, block))
    FOR_EACH_OF (found, dead_end_at(forest, loop, returning, block))
      set_add(known, found);
  return set_has(*known, block);
}

// A dead end belongs to the loop, which is thus still entered only at its header. Any other way
// out is an exit, if it can be taken.
static void find_exits(const Forest *forest, Loop *loop, Set *returning) {
  int exits = 0;
  Set *dead_ends = NULL;
  FOR_EACH (block, loop->blocks)
    FOR_EACH_OF (next, ir_successors(block)) {
      if (set_has(loop->members, next))
        continue;
      if (block == loop->header) {
        exits++;
        loop->exit = next;
      } else if (is_dead_end(forest, loop, returning, &dead_ends, next)) {
        set_add(&loop->members, next);
        arrput(loop->blocks, next);
      } else if (!is_never_reached(next)) {
        exits++;
      }
    }
  if (exits != 1)
    loop->exit = NULL;
}

// LLVM puts a loop in a dead end outside the loop that leads there. Here it lies within, so that
// two loops share blocks only if one is within the other. The headers of all the loops that hold a
// block dominate it, so the last of them in the list is the innermost.
static void adopt_loops(const Forest *forest, Loop *loop) {
  FOR_EACH (block, loop->blocks) {
    Loop *inner = loop_of_header(forest, block);
    if (inner && inner != loop && (!inner->parent || inner->parent->number < loop->number))
      inner->parent = loop;
  }
}

static void link_loops(Forest *forest) {
  FOR_EACH (loop, forest->loops) {
    adopt_loops(forest, loop);
    if (loop->parent)
      arrput(loop->parent->children, loop);
    else
      arrput(forest->roots, loop);
  }
}

static void attach_directive(const Forest *forest, Value body) {
  Value token = LLVMGetOperand(body, 0);
  if (intrinsic_of(token) != INTRINSIC_LOOP)
    return;
  const Directive *directive = unit_options->directives[ir_constant_operand(token, 0)];
  Loop **nest = NULL;
  for (Loop *loop = loop_around(forest, ir_block_of(body)); loop && !loop_has(loop, token);
       loop = loop->parent)
    arrins(nest, 0, loop);
  FOR_EACH (loop, nest)
    if (loop_index < (ptrdiff_t)directive->depth && !loop->directive) {
      loop->directive = directive;
      loop->token = token;
      loop->position = loop_index;
    }
}

// A sum, since the ways of a branch may swap without harm.
static size_t digest_edges(Value function) {
  size_t digest = 0;
  FOR_EACH_OF (block, ir_blocks(function))
    FOR_EACH_OF (next, ir_successors(block)) {
      Block edge[] = {block, next};
      digest += stbds_hash_bytes((void *)edge, sizeof edge, 0);
    }
  return digest;
}

bool forest_is_current(const Forest *forest) {
  return forest->analyses && forest->edges == digest_edges(forest->function);
}

Forest *forest_build(const Region *region, Value function) {
  Forest *forest = ARENA_NEW(Forest);
  *forest = (Forest){.region = region,
                     .function = function,
                     .analyses = shim_analyse(function),
                     .edges = digest_edges(function)};
  FOR_EACH_OF (block, ir_blocks_in_order(function)) {
    if (shim_loop_header(forest->analyses, block) == block)
      add_loop(forest, block);
    for (Loop *loop = loop_around(forest, block); loop; loop = loop->parent) {
      arrput(loop->blocks, block);
      set_add(&loop->members, block);
    }
  }
  Set *returning = blocks_that_return(function);
  FOR_EACH (loop, forest->loops)
    find_exits(forest, loop, returning);
  link_loops(forest);
  FOR_EACH_OF (body, intrinsics_in(function, INTRINSIC_BODY))
    attach_directive(forest, body);
  return forest;
}

void forest_free(Forest *forest) {
  shim_forget(forest->analyses);
  forest->analyses = NULL;
}
