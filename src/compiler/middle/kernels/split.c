// Cuts a region into kernels.
//
// A parallel or serial construct is one kernel. In a kernels construct each outermost nest is one,
// so is each loop that holds no nest, and so is each run of stores and calls between them. The host
// runs the code that connects them.
//
// That keeps the meaning of the code, because a kernel is first just a call in the place of its
// blocks, and launches on one queue run in order. The end of a launch is also what makes the gangs
// of one nest wait for those of the one before. The host holds only values and control flow. It
// writes none of the user's data itself, and reads it through the runtime, which waits for the
// kernels so far (host_code.c). A value that a kernel makes for later code comes back in a cell.
//
// The forest serves only to choose the loops. It is stale from the first edge that is split, and
// after that only each loop's own record is read.
#include "middle/kernels/kernel.h"

#include "abi/abi.h"
#include "middle/callees.h"
#include "middle/constructs/prepare.h"
#include "middle/fusion/fusion.h"
#include "middle/hooks.h"
#include "middle/intrinsics.h"
#include "middle/kernels/boundary.h"
#include "middle/kernels/nest_parts.h"
#include "middle/kernels/storage.h"

#include <assert.h>
#include <stdlib.h>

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

static bool runs_once(const Forest *forest, Block block) {
  FOR_EACH_OF (end, ir_blocks(forest->function))
    if (ir_is(ir_terminator(end), LLVMRet) && !shim_dominates(forest->analyses, block, end))
      return false;
  return !block_is_on_cycle(block);
}

// A kernel has only so many counters. Any further contributions are made atomically.
static void tag_single_contributions(const Forest *forest) {
  int count = 0;
  FOR_EACH_OF (call, intrinsics_in(forest->function, INTRINSIC_CONTRIBUTE))
    if (runs_once(forest, ir_block_of(call)) && ++count < ACCORD_COUNTERS)
      ir_tag(call, TAG_ONCE, NULL);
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
  boundary_hoist(span, ir_terminator(entry));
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
  Block *blocks = NULL, before = loop->preheader;
  arrput(blocks, shim_split_edge(before, loop->header));
  FOR_EACH (block, loop->blocks)
    arrput(blocks, block);
  if (share) {
    assert(loop->exit);
    arrput(blocks, shim_split_edge(loop->header, loop->exit));
    shim_move_before(share, ir_terminator(blocks[0]));
    nest_parts_gather(parts, map_get(splitter->tokens, share), loop,
                      (NestPlaces){ir_terminator(before), share, ir_terminator(arrlast(blocks))});
  }
  Span span = span_of(blocks);
  boundary_sink_operands(splitter->region, span, before, accesses, share);
  boundary_hoist(span, ir_terminator(before));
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

static bool stays_on_host(Value instruction) {
  if (ir_has_tag(instruction, TAG_HOST) || LLVMIsATerminatorInst(instruction) ||
      LLVMIsAAllocaInst(instruction))
    return true;
  if (ir_is(instruction, LLVMCall))
    return !needs_device(instruction) && !ir_is_pure(instruction);
  Value address = ir_address_of(instruction);
  return LLVMIsAAllocaInst(address) && ir_has_tag(address, TAG_HOST);
}

// Earlier kernels have become calls, so any memory may have changed since a load in another block.
static void split_run(Splitter *splitter, Value first, Value last) {
  Block *blocks = NULL, before = ir_block_of(first);
  arrput(blocks, shim_split_block(first));
  shim_split_block(LLVMGetNextInstruction(last));
  Access unknown = {.writes = true}, *accesses = NULL;
  arrput(accesses, unknown);
  Location location = location_of(first);
  boundary_sink_operands(splitter->region, span_of(blocks), before, accesses, false);
  add_kernel(splitter, span_of(blocks), location);
}

// A run of calls and stores between the loops goes to the device as one thread.
static void split_straight_code(Splitter *splitter) {
  FOR_EACH_OF (block, ir_blocks(splitter->region->function)) {
    Value first = NULL, last = NULL;
    FOR_EACH_OF (instruction, ir_instructions(block))
      if (stays_on_host(instruction)) {
        if (first)
          split_run(splitter, first, last);
        first = NULL;
      } else if (needs_device(instruction) || ir_is(instruction, LLVMStore)) {
        if (!first)
          first = instruction;
        last = instruction;
      }
  }
}

static bool is_within_nest(const Loop *loop, ValueMap *shares) {
  for (const Loop *outer = loop->parent; outer; outer = outer->parent)
    if (map_get(shares, outer))
      return true;
  return false;
}

static Loop **find_kernel_loops(Nest *nests, const Forest *forest, ValueMap **shares) {
  Set *around_nests = NULL;
  Loop **chosen = NULL;
  FOR_EACH (nest, nests) {
    const Loop *loop = loop_around(forest, ir_block_of(nest.counters[0]));
    assert(loop && loop->header == ir_block_of(nest.counters[0]));
    map_put(shares, loop, nest.share);
    // An outer nest comes first in the list, and keeps the inner ones to itself.
    if (is_within_nest(loop, *shares))
      continue;
    for (const Loop *host = loop->parent; host; host = host->parent)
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
    boundary_sink_variables(span, chosen[span_index], region->function);
    add_kernel(splitter, span, chosen[span_index]->location);
  }
  split_straight_code(splitter);
  erase_dead_code(region->function);
}

Kernel **region_split(Region *region, Nest *nests) {
  Fusion *fusions = NULL;
  if (region_is(region, DIRECTIVE_KERNELS) && unit_hooks->may_tune)
    fusions = fusions_add(region, &nests);
  region_advance(region, REGION_SPLIT);
  assert(!intrinsics_in(region->function, INTRINSIC_LOOP));
  Splitter splitter = {region, nests, NULL, NULL};
  FOR_EACH (nest, nests) {
    FOR_EACH (counter, nest.counters)
      assert(counter_is_canonical(counter));
    map_put(&splitter.tokens, nest.share, ir_int32(nest_index));
  }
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
  FOR_EACH (fusion, fusions)
    fusion_finish(region, &fusion);
  return splitter.kernels;
}
