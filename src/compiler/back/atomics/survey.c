// Decides which atomic updates of a kernel may be put off, and for how long.
//
// An update whose result is unused shows only to an access of its element. Each other access of the
// kernel is harmless for one of these reasons:
//
// 1. It cannot overlap the update (memory_may_overlap).
// 2. It is such an update too, with the same operator. No order of those can be told from another,
//    apart from the rounding of reals. An update of another type has another element, as OpenACC
//    requires.
// 3. It is a plain access, and nothing orders it after the update. If it had the same element, it
//    would come first or else be a race. An order comes from a lane's own path through an
//    iteration, and from the barriers of its gang. Iterations of a nest have none among them,
//    unless its test may fail at launch, and neither have gangs.
// 4. It is a plain access that may come after the update: a follower. The keeper makes it settle
//    its elements first. A lane can do that only for its own updates, so where a gang has lanes, a
//    follower must be in the update's own iteration, or after the tally has ended.
//
// A program can make further orders with flags, locks and counters. These need a signal: an access
// that is volatile, or atomic and no such update. In a kernel that has one, only 1 and 2 count.
//
// A plain access in the nest to the very element that is updated, as in `if (n < most) n++`, is
// most likely a race that its author relies on. Its updates are left alone.
//
// Slots may be settled when a gang's own memory has gone, so a target must be none of that.
#include "back/atomics/survey.h"

#include "abi/tally.h"
#include "back/lowering/nests.h"
#include "back/lowering/read_only.h"
#include "middle/callees.h"

#include <assert.h>

// A follower looks for the slot of each element that it touches.
enum { MOST_BYTES_OF_FOLLOWER = 64 };

typedef struct Survey {
  const Kernel *kernel;
  Region view;
  Access *accesses;
  Value *locals;
  bool has_signals;
} Survey;

// ---- Groups ----

bool survey_is_from_parameters(Value pointer) {
  pointer = memory_unguarded(pointer);
  if (ir_is(pointer, LLVMLoad))
    return survey_is_from_parameters(ir_address_of(pointer));
  if (!ir_is(pointer, LLVMGetElementPtr))
    return LLVMIsAArgument(pointer);
  FOR_EACH_OF (operand, ir_operands(pointer))
    if (!ir_is_pointer(operand) && LLVMIsAInstruction(operand))
      return false;
  return survey_is_from_parameters(LLVMGetOperand(pointer, 0));
}

static Value anchor_of(Value address) {
  while (ir_is(address, LLVMGetElementPtr) && !survey_is_from_parameters(address))
    address = LLVMGetOperand(address, 0);
  return address;
}

static Path path_of(const Kernel *kernel, Value base) {
  if (ir_is(base, LLVMLoad))
    return memory_follow(path_of(kernel, memory_base(ir_address_of(base))), ir_address_of(base));
  if (LLVMIsAArgument(base))
    return memory_path(kernel->region, ir_rebuild(base, kernel->call));
  return (Path){0};
}

static Candidate describe(const Survey *survey, const Nest *nest, Value update) {
  Value address = ir_address_of(update);
  bool is_fixed = !nest_has(nest, address);
  Value anchor = is_fixed ? address : anchor_of(address);
  return (Candidate){
      .tally = {.nest = nest, .code = tally_code_of(update), .type = LLVMTypeOf(update)},
      .anchor = anchor,
      .name = memory_follow(path_of(survey->kernel, memory_base(address)), address).text,
      .is_fixed = is_fixed};
}

// A fixed address is the slot's only key, so it must be the same value. Any other is just a hint.
static bool are_alike(const Candidate *first, const Candidate *second) {
  if (first->tally.nest != second->tally.nest || first->tally.code != second->tally.code ||
      first->tally.type != second->tally.type || first->is_fixed != second->is_fixed)
    return false;
  if (first->is_fixed)
    return first->anchor == second->anchor;
  return ir_same_expression(first->anchor, second->anchor);
}

static void add_update(const Survey *survey, Candidate **candidates, Value update) {
  const Nest *nest = tally_nest_around(survey->kernel->nests, update);
  if (!nest)
    return;
  Candidate own = describe(survey, nest, update);
  ptrdiff_t number = 0;
  while (number < arrlen(*candidates) && !are_alike(&(*candidates)[number], &own))
    number++;
  if (number == ACCORD_MOST_TALLIES)
    return;
  own.tally.number = number;
  if (number == arrlen(*candidates))
    arrput(*candidates, own);
  arrput((*candidates)[number].tally.updates, update);
}

// ---- Order ----

// Where a gang goes on from an edge, leaving out the further iterations that have no order.
static Block skip_independent(const Nest *nests, Block from, Block to) {
  FOR_EACH (nest, nests)
    for (ptrdiff_t loop = 0; loop < arrlen(nest.counters); loop++)
      if (nest_is_unconditional(&nest) && to == nest_header(&nest, loop) &&
          from == nest_latch(&nest, loop))
        return LLVMGetSuccessor(ir_terminator(to), 1);
  return to;
}

// An instruction and those that are ordered after it, as far as a block that may be null.
static Set *ordered_from(const Nest *nests, Value start, Block fence) {
  Set *found = NULL, *seen = NULL;
  Value *firsts = NULL;
  arrput(firsts, start);
  FOR_EACH (first, firsts) {
    for (Value next = first; next; next = LLVMGetNextInstruction(next))
      set_add(&found, next);
    FOR_EACH_OF (successor, ir_successors(ir_block_of(first))) {
      Block block = skip_independent(nests, ir_block_of(first), successor);
      if (block != fence && set_add(&seen, block))
        arrput(firsts, LLVMGetFirstInstruction(block));
    }
  }
  return found;
}

// The nest whose iterations are each one lane's, if the update is in one.
static const Nest *lanes_around(const Nest *nests, Value update) {
  FOR_EACH (nest, nests)
    if (nest.inside == SCOPE_LANE && nest_has(&nest, update))
      return &nests[nest_index];
  return NULL;
}

// What is ordered after an update.
typedef struct Sequel {
  Set *in_kernel, *in_nest;
  Set *in_other_lanes; // the part of the nest's that another lane may run
} Sequel;

static Sequel find_sequel(const Nest *nests, const Nest *nest, Value update) {
  Sequel sequel = {ordered_from(nests, update, NULL), ordered_from(nests, update, nest_exit(nest))};
  const Nest *lanes = lanes_around(nests, update);
  if (!lanes)
    sequel.in_other_lanes = sequel.in_nest;
  else if (lanes != nest)
    sequel.in_other_lanes =
        ordered_from(nests, LLVMGetFirstInstruction(nest_exit(lanes)), nest_exit(nest));
  return sequel;
}

// ---- Rivals ----

static bool is_signal(Value instruction) {
  if (LLVMIsAMemIntrinsic(instruction))
    return LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1) != ir_bool(false);
  if (!ir_address_of(instruction))
    return false;
  return LLVMGetVolatile(instruction) || (LLVMIsAtomic(instruction) && !tally_code_of(instruction));
}

static bool commutes(const Tally *tally, Value instruction) {
  Value code = tally_code_of(instruction);
  return code && (code == tally->code || LLVMTypeOf(instruction) != tally->type);
}

static bool can_settle(const Access *access) {
  int64_t bytes;
  return access->bytes && ir_constant_of(access->bytes, &bytes) && bytes <= MOST_BYTES_OF_FOLLOWER;
}

static bool is_racing(const Tally *tally, Value update, const Access *other) {
  return ir_same_expression(other->address, ir_address_of(update)) &&
         nest_has(tally->nest, other->instruction);
}

// Takes an access that may overlap the update. False if the update must stay as it is.
static bool weigh_rival(const Survey *survey, Candidate *candidate, Value update,
                        const Sequel *sequel, const Access *rival) {
  Value instruction = rival->instruction;
  if (commutes(&candidate->tally, instruction))
    return true;
  if (survey->has_signals || !rival->address || tally_code_of(instruction) ||
      is_racing(&candidate->tally, update, rival))
    return false;
  if (set_has(sequel->in_nest, instruction)) {
    arrput(candidate->tally.followers, *rival);
    candidate->suits_lanes &= !set_has(sequel->in_other_lanes, instruction);
    return can_settle(rival);
  }
  if (set_has(sequel->in_kernel, instruction)) {
    arrput(candidate->late_followers, *rival);
    candidate->may_outlast_nest &= can_settle(rival);
  }
  return true;
}

static bool may_wait(const Survey *survey, Candidate *candidate, Value update) {
  Access own = memory_access_of(update);
  FOR_EACH (local, survey->locals)
    if (memory_may_overlap(&survey->view, &own, &(Access){local, local}))
      return false;
  Sequel sequel = find_sequel(survey->kernel->nests, candidate->tally.nest, update);
  FOR_EACH (other, survey->accesses)
    if (memory_may_overlap(&survey->view, &own, &other) &&
        !weigh_rival(survey, candidate, update, &sequel, &other))
      return false;
  return true;
}

static void judge(const Survey *survey, Candidate *candidate) {
  candidate->suits_thread = candidate->suits_lanes = candidate->may_outlast_nest = true;
  FOR_EACH (update, candidate->tally.updates)
    candidate->suits_thread = candidate->suits_thread && may_wait(survey, candidate, update);
  candidate->suits_lanes &= candidate->suits_thread;
  candidate->may_outlast_nest &= candidate->suits_thread;
}

// ---- The kernel ----

static Value *find_locals(Value function) {
  Value *locals = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (memory_is_local(instruction))
      arrput(locals, instruction);
  return locals;
}

// Such memory ends within the kernel, as its own does.
static bool frees_others_memory(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (call_has(call, CALLEE_FREES) && !memory_is_local(memory_base(LLVMGetOperand(call, 0))))
      return true;
  return false;
}

Candidate *survey_updates(const Kernel *kernel) {
  assert(kernel->region->stage == REGION_SPLIT && ir_block_of(kernel->call));
  Value function = kernel->function, *updates = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (tally_code_of(instruction))
      arrput(updates, instruction);
  if (!updates || frees_others_memory(function))
    return NULL;
  Survey survey = {kernel, read_only_view(kernel, function), memory_accesses(ir_blocks(function)),
                   find_locals(function)};
  FOR_EACH (access, survey.accesses)
    survey.has_signals |= is_signal(access.instruction);
  Candidate *candidates = NULL;
  FOR_EACH (update, updates)
    add_update(&survey, &candidates, update);
  for (ptrdiff_t i = 0; i < arrlen(candidates); i++)
    judge(&survey, &candidates[i]);
  return candidates;
}
