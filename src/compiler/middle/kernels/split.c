// Cuts a region into kernels. A parallel or serial construct is one. In a kernels construct each
// loop nest is one, and the host runs the code that connects them.
#include "middle/kernels/kernel.h"

#include "abi/abi.h"
#include "middle/callees.h"
#include "middle/constructs/prepare.h"
#include "middle/intrinsics.h"
#include "middle/kernels/nest_parts.h"
#include "middle/kernels/storage.h"

#include <stdlib.h>

enum { MOST_HOISTED = 320 };

typedef struct Splitter {
  Region *region;
  Nest *nests;
  Kernel **kernels;
  ValueMap *tokens; // of the nests, by their shares
} Splitter;

static Span span_of(Block *blocks) {
  Span span = {blocks, NULL};
  FOR_EACH (block, blocks)
    set_add(&span.members, block);
  return span;
}

static void erase_dead_code(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    ir_erase_if_dead(instruction);
}

static bool is_used_in(Span span, Value value) {
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
    if (span_has(span, LLVMGetUser(use)))
      return true;
  return false;
}

static bool suits_host(Span span, Value instruction) {
  bool is_address = ir_is_pointer(instruction) && !ir_is(instruction, LLVMExtractValue);
  // The host's library may round differently.
  bool is_foreign = ir_is(instruction, LLVMCall) && !ir_has_tag(instruction, TAG_SAFE);
  if (is_address || ir_is(instruction, LLVMInsertValue) || is_foreign || !ir_is_pure(instruction) ||
      !(shim_can_speculate(instruction) || ir_has_tag(instruction, TAG_SAFE)))
    return false;
  FOR_EACH_OF (operand, ir_operands(instruction))
    if (span_has(span, operand) || LLVMIsAGlobalVariable(operand))
      return false;
  return true;
}

// Sizes and bounds are worked out once on the host, not by every lane. Each that the kernel then
// uses becomes a parameter, and there is room for only so many.
static void hoist_to_host(Span span, Value position) {
  Set *parameters = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks)) {
    bool has_room = hmlen(parameters) < MOST_HOISTED || ir_is(instruction, LLVMExtractValue);
    if (!has_room || !suits_host(span, instruction))
      continue;
    shim_move_before(instruction, position);
    if (is_used_in(span, instruction))
      set_add(&parameters, instruction);
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (set_has(parameters, operand) && !is_used_in(span, operand))
        (void)hmdel(parameters, (const void *)operand);
  }
}

// Whether nothing is written between the load and the end of the block.
static bool is_fresh(Value load, Block before) {
  for (Value next = load; next && ir_block_of(load) == before; next = LLVMGetNextInstruction(next))
    if (shim_has_effects(next) && !ir_is_annotation(next) &&
        intrinsic_of(next) != INTRINSIC_STORAGE)
      return false;
  return ir_block_of(load) == before;
}

typedef struct Sinker {
  const Region *region;
  Access *accesses;   // of the whole region
  Access *concurrent; // those of the kernel, if one lane's may come before another lane starts
  Span span;
  Block before;
  Value position;
  ValueMap *copies;
} Sinker;

// Whether each lane of the kernel would read what the host reads. Lanes start at different times,
// so the kernel's own stores may come first.
static bool reads_the_same_later(const Sinker *sinker, Value load) {
  return (is_fresh(load, sinker->before) &&
          !memory_may_change(sinker->region, sinker->concurrent, load)) ||
         !memory_may_change(sinker->region, sinker->accesses, load);
}

// Addresses, and whatever rests on the device's memory, are better computed in the kernel.
static Value sink(Sinker *sinker, Value value) {
  if (!LLVMIsAInstruction(value) || span_has(sinker->span, value))
    return value;
  if (map_get(sinker->copies, value))
    return map_get(sinker->copies, value);
  bool is_load = ir_is(value, LLVMLoad) && !shim_has_effects(value) &&
                 !ir_has_tag(value, TAG_HOST) && reads_the_same_later(sinker, value);
  Value result = value, *operands = NULL;
  bool is_needed = is_load || (ir_is_pointer(value) && !ir_is(value, LLVMExtractValue)) ||
                   ir_is(value, LLVMInsertValue);
  FOR_EACH_OF (operand, is_load || ir_is_pure(value) ? ir_operands(value) : NULL) {
    arrput(operands, sink(sinker, operand));
    is_needed |= arrlast(operands) != operand;
  }
  if (operands && is_needed) {
    ir_before(sinker->position);
    result = ir_clone(value);
    FOR_EACH (operand, operands)
      LLVMSetOperand(result, operand_index, operand);
  }
  map_put(&sinker->copies, value, result);
  return result;
}

static void sink_operands(const Region *region, Span span, Block before, Access *accesses,
                          bool is_parallel) {
  Sinker sinker = {region, accesses, is_parallel ? memory_accesses(span.blocks) : NULL,
                   span,   before,   LLVMGetFirstInstruction(span.blocks[0]),
                   NULL};
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (sink(&sinker, operand) != operand)
        LLVMSetOperand(instruction, operand_index, sink(&sinker, operand));
}

static Value *variables_used_in(Span span) {
  Value *found = NULL;
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAAllocaInst(operand) && set_add(&seen, operand))
        arrput(found, operand);
  return found;
}

// A variable of the kernel's own starts afresh at each launch. So it must be that of the loop's
// iterations, or else the launch must be the only one that uses it.
static void sink_memory(Span span, const Loop *loop, Value function) {
  FOR_EACH_OF (memory, variables_used_in(span)) {
    bool is_own =
        ir_block_of(memory) == LLVMGetEntryBasicBlock(function) && !ir_has_tag(memory, TAG_HOST);
    FOR_EACH_OF (user, is_own ? ir_users(memory) : NULL)
      is_own &=
          span_has(span, user) || (ir_has_tag(memory, TAG_PER_LANE) && ir_is_annotation(user));
    bool is_private =
        ir_has_tag(memory, TAG_PER_LANE) || (loop->directive && memory_is_scalar(memory));
    if (is_own && (!loop->parent || is_private || loop_owns(loop, memory)))
      shim_move_before(memory, LLVMGetFirstInstruction(span.blocks[0]));
  }
}

static int compare_tokens(const void *first, const void *second) {
  return (int)(LLVMConstIntGetSExtValue(*(const Value *)first) -
               LLVMConstIntGetSExtValue(*(const Value *)second));
}

// The nests within the span, whose tokens become their numbers in the shorter list.
static Nest *take_nests(const Splitter *splitter, Span span) {
  Value *instructions = ir_instructions_of(span.blocks), *tokens = NULL;
  FOR_EACH (instruction, instructions)
    if (map_get(splitter->tokens, instruction))
      arrput(tokens, map_get(splitter->tokens, instruction));
  if (tokens)
    qsort((void *)tokens, arrlen(tokens), sizeof(Value), compare_tokens);
  Nest *nests = NULL;
  ValueMap *renumbered = NULL;
  FOR_EACH (token, tokens) {
    map_put(&renumbered, token, ir_int32(token_index));
    arrput(nests, splitter->nests[LLVMConstIntGetSExtValue(token)]);
  }
  FOR_EACH (instruction, instructions)
    if (intrinsic_token(instruction) && map_get(renumbered, intrinsic_token(instruction)))
      LLVMSetOperand(instruction, 0, map_get(renumbered, intrinsic_token(instruction)));
  return nests;
}

// A value that the host needs is stored where it is made. The lowerings rely on the header of a
// nest holding only its test, so there the store goes to the exit.
static void clear_headers(const Kernel *kernel) {
  FOR_EACH (nest, kernel->nests) {
    Block header = ir_block_of(nest.counters[0]);
    Value after = ir_first_after_phis(LLVMGetSuccessor(ir_terminator(header), 1));
    FOR_EACH_OF (store, ir_instructions(header))
      if (ir_is(store, LLVMStore))
        shim_move_before(store, after);
  }
}

static void add_kernel(Splitter *splitter, Span span, Location location) {
  unsigned outputs;
  Kernel *kernel = ARENA_NEW(Kernel);
  kernel->region = splitter->region;
  kernel->location = location;
  kernel->nests = take_nests(splitter, span);
  kernel->call = shim_extract(span.blocks, arrlen(span.blocks), &outputs);
  if (!kernel->call)
    diagnose_internal(location, "a kernel could not be cut out");
  kernel->function = ir_callee(kernel->call);
  ir_rename(kernel->function, "accord.kernel");
  callee_add_effects(kernel->function, CALLEE_KERNEL);
  ir_tag(kernel->call, TAG_HOST, NULL);
  for (unsigned i = LLVMGetNumArgOperands(kernel->call) - outputs;
       i < LLVMGetNumArgOperands(kernel->call); i++)
    ir_tag(LLVMGetOperand(kernel->call, i), TAG_HOST, NULL);
  if (outputs)
    clear_headers(kernel);
  Value first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel->function));
  FOR_EACH_OF (instruction, ir_all_instructions(kernel->function))
    if (variable_storage_type(instruction))
      shim_move_before(instruction, first);
  arrput(splitter->kernels, kernel);
}

static void tag_single_contributions(const Forest *forest) {
  int count = 0;
  FOR_EACH_OF (call, intrinsics_in(forest->function, INTRINSIC_CONTRIBUTE)) {
    bool is_once = !loop_around(forest, ir_block_of(call)) && count < ACCORD_COUNTERS - 1;
    FOR_EACH_OF (block, ir_blocks(forest->function))
      is_once &= !ir_is(ir_terminator(block), LLVMRet) ||
                 shim_dominates(forest->analyses, ir_block_of(call), block);
    if (is_once && ++count)
      ir_tag(call, TAG_ONCE, NULL);
  }
}

static void split_whole(Splitter *splitter) {
  Region *region = splitter->region;
  Block entry = LLVMGetEntryBasicBlock(region->function);
  Block first = shim_split_block(LLVMGetFirstInstruction(entry)), last = NULL;
  region_translate_globals(region);
  FOR_EACH_OF (block, ir_blocks(region->function))
    if (ir_is(ir_terminator(block), LLVMRet))
      last = shim_split_block(ir_terminator(block));
  Span span = span_of(ir_blocks_from(first, last));
  hoist_to_host(span, ir_terminator(entry));
  add_kernel(splitter, span, region->construct->directive->location);
}

// Each nest is a kernel, and so is each loop that holds none. The host runs the loops around nests.
static void choose_loops(Set *around_nests, Loop **loops, Loop ***chosen) {
  FOR_EACH (loop, loops)
    if (set_has(around_nests, loop))
      choose_loops(around_nests, loop->children, chosen);
    else if (loop->preheader)
      arrput(*chosen, loop);
}

static Span enclose_loop(const Splitter *splitter, const NestParts *parts, const Loop *loop,
                         Value share, Access *accesses) {
  Block *blocks = NULL, before = ir_block_of(ir_terminator(loop->preheader));
  arrput(blocks, shim_split_edge(before, loop->header));
  FOR_EACH (block, loop->blocks)
    arrput(blocks, block);
  if (share) {
    arrput(blocks, shim_split_edge(loop->header, loop->exit));
    shim_move_before(share, ir_terminator(blocks[0]));
    nest_parts_gather(parts, map_get(splitter->tokens, share), loop,
                      (NestPlaces){ir_terminator(before), share, ir_terminator(arrlast(blocks))});
  }
  Span span = span_of(blocks);
  sink_operands(splitter->region, span, before, accesses, share);
  hoist_to_host(span, ir_terminator(before));
  return span;
}

static bool needs_device(Value instruction) {
  Intrinsic intrinsic = intrinsic_of(instruction);
  if (intrinsic == INTRINSIC_STORAGE || intrinsic == INTRINSIC_RELEASE ||
      intrinsic == INTRINSIC_RESULT || ir_is_annotation(instruction) ||
      ir_has_tag(instruction, TAG_HOST) || ir_calls(instruction, "accord_translate_global"))
    return false;
  return ir_is(instruction, LLVMAtomicRMW) || ir_is(instruction, LLVMAtomicCmpXchg) ||
         (ir_is(instruction, LLVMCall) &&
          (!ir_is_pure(instruction) || call_has(instruction, CALLEE_ASKS_DEVICE)));
}

// A run of calls and stores between the loops goes to the device as one thread.
static void split_straight_code(Splitter *splitter) {
  FOR_EACH_OF (block, ir_blocks(splitter->region->function)) {
    Value first = NULL, last = NULL;
    FOR_EACH_OF (instruction, ir_instructions(block)) {
      bool is_hosts =
          ir_has_tag(instruction, TAG_HOST) || LLVMIsATerminatorInst(instruction) ||
          LLVMIsAAllocaInst(instruction) ||
          (ir_is(instruction, LLVMCall) && !needs_device(instruction) &&
           !ir_is_pure(instruction)) ||
          (ir_address_of(instruction) && LLVMIsAAllocaInst(ir_address_of(instruction)) &&
           ir_has_tag(ir_address_of(instruction), TAG_HOST));
      if (!is_hosts && (needs_device(instruction) || ir_is(instruction, LLVMStore))) {
        first = first ? first : instruction;
        last = instruction;
      }
      if (!is_hosts || !first)
        continue;
      Block *blocks = NULL, before = ir_block_of(first);
      arrput(blocks, shim_split_block(first));
      shim_split_block(LLVMGetNextInstruction(last));
      Access unknown = {.writes = true}, *accesses = NULL;
      arrput(accesses, unknown);
      Location location = location_of(first);
      sink_operands(splitter->region, span_of(blocks), before, accesses, false);
      add_kernel(splitter, span_of(blocks), location);
      first = NULL;
    }
  }
}

static Loop **find_kernel_loops(Nest *nests, const Forest *forest, ValueMap **shares) {
  Set *around_nests = NULL;
  Loop **chosen = NULL;
  FOR_EACH (nest, nests) {
    const Loop *loop = loop_around(forest, ir_block_of(nest.counters[0]));
    map_put(shares, loop, nest.share);
    // An outer nest comes first in the list, and keeps the inner ones to itself.
    const Loop *outer = loop->parent;
    while (outer && !map_get(*shares, outer))
      outer = outer->parent;
    for (const Loop *host = outer ? NULL : loop->parent; host; host = host->parent)
      set_add(&around_nests, host);
  }
  choose_loops(around_nests, forest->roots, &chosen);
  return chosen;
}

static void split_kernels(Splitter *splitter, const Forest *forest) {
  Region *region = splitter->region;
  ValueMap *shares = NULL;
  Loop **chosen = find_kernel_loops(splitter->nests, forest, &shares);
  Span *spans = NULL;
  Access *accesses = memory_accesses(ir_blocks(region->function));
  NestParts *parts = nest_parts_find(region->function);
  FOR_EACH (loop, chosen)
    arrput(spans, enclose_loop(splitter, parts, loop, map_get(shares, loop), accesses));
  erase_dead_code(region->function);
  region_note_uses(region);
  region_translate_globals(region);
  FOR_EACH (span, spans) {
    sink_memory(span, chosen[span_index], region->function);
    add_kernel(splitter, span, chosen[span_index]->location);
  }
  split_straight_code(splitter);
  erase_dead_code(region->function);
}

Kernel **region_split(Region *region, Nest *nests) {
  region_advance(region, REGION_SPLIT);
  Splitter splitter = {region, nests, NULL, NULL};
  FOR_EACH (nest, nests)
    map_put(&splitter.tokens, nest.share, ir_int32(nest_index));
  erase_dead_code(region->function);
  // What stays on the host must see the device's address of a global, wherever it stands.
  prepare_constants(ir_blocks(region->function));
  storage_resolve(region->function);
  Forest *forest = forest_build(region, region->function);
  if (region_is(region, DIRECTIVE_KERNELS)) {
    split_kernels(&splitter, forest);
  } else {
    tag_single_contributions(forest);
    region_note_uses(region);
    split_whole(&splitter);
  }
  forest_free(forest);
  return splitter.kernels;
}
