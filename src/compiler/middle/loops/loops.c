// Finds the loops of a function, ties them to their directives, and hoists what they do not change.
#include "middle/loops/loops.h"

#include "middle/intrinsics.h"
#include "middle/memory.h"

bool loop_has(const Loop *loop, Value value) {
  return LLVMIsAInstruction(value) && set_has(loop->members, ir_block_of(value));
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
  Block header = shim_loop_header(forest->analyses, block);
  return header ? loop_of_header(forest, header) : NULL;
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
// out after a label. What has neither name nor declaration serves one statement.
static bool is_born_in(const Loop *loop, Value memory) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_calls_intrinsic(user, "llvm.lifetime.start"))
      return true;
  Declaration declaration = {memory, 0};
  shim_visit_variables(ir_function_of(memory), note_declaration, &declaration);
  return declaration.line ? declaration.line > loop->location.line
                          : !memory_variable_name(loop->region, memory);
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

static void add_loop(Forest *forest, Block header) {
  ShimLoop facts = shim_describe_loop(forest->analyses, header);
  Loop *loop = ARENA_NEW(Loop);
  *loop = (Loop){
      .header = header, .preheader = facts.preheader, .latch = facts.latch, .token = NO_LOOP};
  loop->location = location_of(ir_terminator(header));
  loop->parent = facts.parent_header ? loop_of_header(forest, facts.parent_header) : NULL;
  if (loop->parent)
    arrput(loop->parent->children, loop);
  else
    arrput(forest->roots, loop);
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

// A way out that only leads to a stop belongs to the loop.
static void find_exits(const Forest *forest, Loop *loop, Set *returning) {
  int exits = 0;
  FOR_EACH (block, loop->blocks)
    FOR_EACH_OF (next, ir_successors(block)) {
      if (set_has(loop->members, next))
        continue;
      if (block != loop->header && !set_has(returning, next) &&
          shim_dominates(forest->analyses, loop->header, next)) {
        set_add(&loop->members, next);
        arrput(loop->blocks, next);
      } else if (set_has(returning, next) || block == loop->header) {
        exits++;
        loop->exit = block == loop->header ? next : loop->exit;
      }
    }
  if (exits != 1)
    loop->exit = NULL;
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

Forest *forest_build(const Region *region, Value function) {
  Forest *forest = ARENA_NEW(Forest);
  *forest = (Forest){.region = region, .function = function, .analyses = shim_analyse(function)};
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
  FOR_EACH_OF (body, intrinsics_in(function, INTRINSIC_BODY))
    attach_directive(forest, body);
  return forest;
}

void forest_free(Forest *forest) {
  shim_forget(forest->analyses);
}

static bool can_move(Value instruction) {
  return ir_is_pure(instruction) &&
         (shim_can_speculate(instruction) || ir_has_tag(instruction, TAG_SAFE));
}

static bool is_plain_load(Value instruction) {
  return ir_is(instruction, LLVMLoad) && !shim_has_effects(instruction);
}

static bool could_be_invariant(const Loop *loop, Value value, bool promised, int depth) {
  if (!loop_has(loop, value))
    return true;
  bool runs_first = ir_block_of(value) == loop->header;
  if (depth > 24 || !(can_move(value) || ((promised || runs_first) && ir_is_pure(value)) ||
                      (promised && is_plain_load(value))))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!could_be_invariant(loop, operand, promised, depth + 1))
      return false;
  return true;
}

// Makes a load read zeroes instead unless the condition holds.
static void guard_load(Value load, Value condition) {
  LLVMSetOperand(load, 0, ir_select(condition, ir_address_of(load), memory_nothing()));
  ir_set_tag(load, "noundef", NULL);
  ir_set_tag(load, "nonnull", NULL);
}

// A promise covers the values that a loop works out, and says nothing of an empty loop.
static void make_harmless(const Loop *loop, Value value) {
  ir_at_end(loop->preheader);
  if (ir_is(value, LLVMLoad) && loop->trips) {
    guard_load(value, ir_compare(LLVMIntSGT, loop->trips, ir_int64(0)));
  } else if (LLVMIsABinaryOperator(value) && ir_is_integer(value)) {
    Value divisor = LLVMGetOperand(value, 1);
    LLVMSetOperand(value, 1,
                   ir_select(LLVMBuildIsNull(ir_builder, divisor, ""),
                             LLVMConstInt(LLVMTypeOf(divisor), 1, false), divisor));
    ir_tag(value, TAG_SAFE, NULL);
  }
}

static void move_out(const Loop *loop, Value value) {
  if (!loop_has(loop, value))
    return;
  FOR_EACH_OF (operand, ir_operands(value))
    move_out(loop, operand);
  if (ir_block_of(value) != loop->header && !shim_can_speculate(value) &&
      !ir_has_tag(value, TAG_SAFE))
    make_harmless(loop, value);
  shim_move_before(value, ir_terminator(loop->preheader));
}

bool loop_make_invariant(const Loop *loop, Value value, bool promised) {
  if (!could_be_invariant(loop, value, promised, 0))
    return false;
  move_out(loop, value);
  return true;
}

static bool operands_are_invariant(const Loop *loop, Value instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    if (loop_has(loop, LLVMGetOperand(instruction, i)))
      return false;
  return true;
}

static bool is_overwritten(const Forest *forest, const Loop *loop, Access *accesses, Value load) {
  Value base = memory_base(ir_address_of(load));
  // Private memory starts afresh in each iteration.
  FOR_EACH_OF (user, memory_is_local(base) ? ir_users(base) : NULL)
    if (ir_is_annotation(user) && loop_has(loop, user))
      return true;
  return memory_may_change(forest->region, accesses, load);
}

// The captured object that a load reads a member of, or null.
static const Capture *object_read_by(const Forest *forest, Value load) {
  int64_t offset, bytes;
  Value base = ir_split_offset(ir_address_of(load), &offset);
  const Capture *capture =
      forest->region && LLVMIsAArgument(base) ? region_capture_of(forest->region, base) : NULL;
  bool is_member = capture && capture->kind == CAPTURE_OBJECT &&
                   type_class(capture->variable.type) == TYPE_RECORD &&
                   ir_constant_of(capture->bytes, &bytes) && offset >= 0 && offset < bytes;
  return is_member ? capture : NULL;
}

// Builds the condition under which a load may run before the loop: it cannot fault, or the loop
// would make it too, unless the program stops first. Null if none is known.
static Value build_may_load(const Forest *forest, const Loop *loop, Value load) {
  if (ir_block_of(load) == loop->header || shim_can_speculate(load) || ir_has_tag(load, TAG_SAFE))
    return ir_bool(true);
  ir_at_end(loop->preheader);
  const Capture *object = object_read_by(forest, load);
  if (object) {
    ir_tag(load, TAG_SAFE, NULL);
    bool may_be_absent = unit_is_fortran() && !variable_storage_type(object->root);
    return may_be_absent ? LLVMBuildIsNotNull(ir_builder, object->value.parameter, "")
                         : ir_bool(true);
  }
  return loop->trips && loop_always_runs(forest, loop, ir_block_of(load))
             ? ir_compare(LLVMIntSGT, loop->trips, ir_int64(0))
             : NULL;
}

// Only what addresses and bounds are made of; the optimiser sees to the rest. A load moves only if
// no write in the loop can reach it. One by another gang meanwhile would be a race.
static void hoist_from(const Forest *forest, const Loop *loop, Block *blocks, Access *accesses) {
  FOR_EACH_OF (instruction, ir_instructions_of(blocks)) {
    bool is_load =
        is_plain_load(instruction) && (ir_is_pointer(instruction) || ir_is_integer(instruction));
    if (!(is_load || can_move(instruction)) || !operands_are_invariant(loop, instruction))
      continue;
    Value condition = !is_load ? ir_bool(true)
                      : is_overwritten(forest, loop, accesses, instruction)
                          ? NULL
                          : build_may_load(forest, loop, instruction);
    if (condition && condition != ir_bool(true))
      guard_load(instruction, condition);
    if (condition)
      shim_move_before(instruction, ir_terminator(loop->preheader));
  }
}

void loops_hoist(const Region *region, Value function) {
  for (int round = 0; round < 2; round++) {
    Forest *forest = forest_build(region, function);
    for (ptrdiff_t i = arrlen(forest->loops) - 1; i >= 0; i--) {
      Loop *loop = forest->loops[i];
      if (!loop->preheader)
        continue;
      Access *accesses = memory_accesses(loop->blocks);
      hoist_from(forest, loop, loop->blocks, accesses);
      loop_count(loop);
      hoist_from(forest, loop, loop->blocks, accesses);
    }
    forest_free(forest);
    ir_run_passes(function, "early-cse<memssa>,instsimplify,dce");
  }
}
