// Finds the constructs of a function from their markers, and how they nest.
//
// A walk from the entry carries the innermost open construct along each edge. Where two paths bring
// different ones to a block, the block gets their common ancestor and is walked again, so that what
// follows it learns of that. A block's construct only ever moves outwards, so the walk ends.
#include "middle/constructs/nesting.h"

#include "middle/markers.h"

#include <assert.h>

typedef struct ConstructMap {
  const void *key;
  Construct *value;
} ConstructMap;

typedef struct Walk {
  ConstructMap *by_directive, *by_block;
  Construct **begun; // list, in the order of the walk, with repeats
  Block *pending, *handlers;
  bool in_handlers;
} Walk;

// ---- Markers ----

static bool encloses_code(const Construct *construct) {
  DirectiveKind kind = construct->directive->kind;
  return construct_is_compute(construct) || kind == DIRECTIVE_LOOP || kind == DIRECTIVE_DATA ||
         kind == DIRECTIVE_HOST_DATA;
}

static Construct *construct_for(Walk *walk, Value marker) {
  const Directive *directive = marker_directive(marker);
  const void *key = directive;
  Construct *construct = hmget(walk->by_directive, key);
  if (construct)
    return construct;
  construct = ARENA_NEW(Construct);
  construct->directive = directive;
  construct->values = arena_allocate((arrlen(directive->values) + 1) * sizeof(Value));
  construct->operands = arena_allocate((arrlen(directive->operands) + 1) * sizeof(Value));
  construct->slots = arena_allocate((arrlen(directive->operands) + 1) * sizeof(Value));
  hmput(walk->by_directive, key, construct);
  return construct;
}

static void record_numbered(Value *markers, ptrdiff_t count, Value marker) {
  int64_t number = ir_constant_operand(marker, 1);
  assert(number >= 0 && number < count);
  markers[number] = marker;
}

static void record_marker(Construct *construct, Value marker) {
  const char *name = marker_name(marker);
  if (text_equals(name, "open"))
    construct->open = marker;
  else if (text_equals(name, "value"))
    record_numbered(construct->values, arrlen(construct->directive->values), marker);
  else if (text_equals(name, "operand"))
    record_numbered(construct->operands, arrlen(construct->directive->operands), marker);
  else if (text_equals(name, "body"))
    construct->body = marker;
  else if (text_equals(name, "end") || text_equals(name, "leave"))
    arrput(construct->ends, marker);
  else
    construct->begin = marker;
}

static void split_at_markers(const Construct *construct) {
  if (!encloses_code(construct) || !construct->begin)
    return;
  shim_split_block(LLVMGetNextInstruction(construct->begin));
  FOR_EACH (end, construct->ends) {
    shim_split_block(end);
    shim_split_block(LLVMGetNextInstruction(end));
  }
}

// ---- The walk ----

static bool is_reached(Walk *walk, const void *block) {
  return hmgeti(walk->by_block, block) >= 0;
}

static Construct *open_at(Walk *walk, const void *block) {
  return hmget(walk->by_block, block);
}

static void reach(Walk *walk, const void *block, Construct *open) {
  hmput(walk->by_block, block, open);
}

// A sequential loop may be left early, as by a return in a routine. Nothing else may.
static void check_jump(Construct *from, const Construct *to, Value jump) {
  for (; from && !construct_encloses(from, to); from = from->parent) {
    if (from->directive->kind == DIRECTIVE_LOOP && !construct_has(from, CLAUSE_REDUCTION))
      continue;
    diagnose_error(location_of(jump), "this jumps into or out of the `%s` construct",
                   directive_spelling(from->directive->kind));
    diagnose_note(from->directive->location, "the construct starts here");
  }
}

static Construct *common_ancestor(Construct *first, const Construct *second) {
  while (first && !construct_encloses(first, second))
    first = first->parent;
  return first;
}

// Follows the block's markers, and returns the construct that is open at its end.
static Construct *cross_block(Walk *walk, Block block) {
  Construct *current = open_at(walk, block);
  FOR_EACH_OF (marker, ir_instructions(block)) {
    if (!marker_name(marker))
      continue;
    Construct *construct = construct_for(walk, marker);
    if (marker == construct->begin) {
      construct->parent = current;
      arrput(walk->begun, construct);
      if (encloses_code(construct))
        current = construct;
    } else if (encloses_code(construct) && text_equals(marker_name(marker), "end")) {
      current = construct->parent;
    }
  }
  return current;
}

// Clang shares one `unreachable` among places, which would look like a jump between them.
static Block unshare_dead_end(Block from, Block to) {
  if (!ir_is(LLVMGetFirstInstruction(to), LLVMUnreachable) || arrlen(ir_predecessors(to)) <= 1)
    return to;
  Block own = LLVMInsertBasicBlockInContext(ir_context, to, "");
  ir_at_end(own);
  LLVMBuildUnreachable(ir_builder);
  ir_replace_operand(ir_terminator(from), LLVMBasicBlockAsValue(to), LLVMBasicBlockAsValue(own));
  return own;
}

// Either the path that came first or this one may be the jump.
static void check_meeting(Walk *walk, Block from, Block to, Construct *current) {
  Construct *known = open_at(walk, to);
  FOR_EACH_OF (other, ir_predecessors(to))
    if (other != from && is_reached(walk, other) && open_at(walk, other) == known)
      check_jump(known, current, ir_terminator(other));
  check_jump(current, known, ir_terminator(from));
}

static void visit_edge(Walk *walk, Block from, Block to, Construct *current) {
  if (is_reached(walk, to)) {
    Construct *known = open_at(walk, to);
    if (known == current || walk->in_handlers)
      return;
    check_meeting(walk, from, to, current);
    current = common_ancestor(current, known);
    if (known == current)
      return;
  }
  reach(walk, to, current);
  arrput(walk->pending, to);
}

static bool is_handler(Block block) {
  return ir_is(LLVMGetPreviousInstruction(ir_first_after_phis(block)), LLVMLandingPad);
}

// An exception cannot leave device code. One that leaves a data construct leaves its data mapped.
static void visit_block(Walk *walk, Block block) {
  Construct *current = cross_block(walk, block);
  if (ir_is(ir_terminator(block), LLVMRet))
    check_jump(current, NULL, ir_terminator(block));
  if (construct_compute(current))
    block_stop_unwinding(block);
  FOR_EACH_OF (successor, ir_successors(block))
    if (!is_handler(successor)) {
      visit_edge(walk, block, unshare_dead_end(block, successor), current);
    } else if (!is_reached(walk, successor)) {
      reach(walk, successor, NULL);
      arrput(walk->handlers, successor);
    }
}

// Handlers come last, so that they never decide what encloses the code they rejoin.
static void nest(Walk *walk, Block entry) {
  reach(walk, entry, NULL);
  arrput(walk->pending, entry);
  FOR_EACH (block, walk->pending) {
    visit_block(walk, block);
    if (block_index + 1 == arrlen(walk->pending) && arrlen(walk->handlers)) {
      arrput(walk->pending, arrpop(walk->handlers));
      walk->in_handlers = true;
    }
  }
}

// ---- The result ----

// Clang also ends a `declare` in the handlers of calls, which go once device code cannot unwind.
static void keep_reached_ends(Walk *walk, Construct *construct) {
  Value *ends = NULL;
  FOR_EACH (end, construct->ends)
    if (is_reached(walk, ir_block_of(end)))
      arrput(ends, end);
  construct->ends = ends;
}

static void link_relatives(Construct **constructs) {
  Construct **declares = NULL;
  FOR_EACH (construct, constructs)
    if (construct->directive->kind == DIRECTIVE_DECLARE)
      arrput(declares, construct);
  FOR_EACH (construct, constructs) {
    construct->declares = declares;
    if (construct->parent)
      arrput(construct->parent->children, construct);
  }
}

Nesting nesting_find(Value function) {
  Walk walk = {0};
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (marker_name(instruction))
      record_marker(construct_for(&walk, instruction), instruction);
  for (ptrdiff_t i = 0; i < hmlen(walk.by_directive); i++)
    split_at_markers(walk.by_directive[i].value);
  nest(&walk, LLVMGetEntryBasicBlock(function));
  Construct **constructs = NULL;
  Set *seen = NULL;
  FOR_EACH (construct, walk.begun)
    if (set_add(&seen, construct))
      arrput(constructs, construct);
  FOR_EACH (construct, constructs)
    keep_reached_ends(&walk, construct);
  link_relatives(constructs);
  shim_remove_unreachable(function);
  variables_forget_deleted(function);
  return (Nesting){constructs, walk.by_block};
}

Construct *construct_around(const Nesting *nesting, Block block) {
  ConstructMap *innermost = nesting->innermost;
  ptrdiff_t index = hmgeti(innermost, (const void *)block);
  assert(index >= 0 && "the block is new, or another function's");
  return innermost[index].value;
}
