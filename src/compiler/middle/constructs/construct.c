// Finds the constructs of a function from their markers, and how they nest.
#include "middle/constructs/construct.h"

#include "abi/abi.h"
#include "middle/routines.h"
#include "middle/variables.h"

#include "middle/markers.h"
#include "support/path.h"

#include <string.h>

typedef struct ConstructMap {
  const void *key;
  Construct *value;
} ConstructMap;

static ConstructMap *innermost; // by block
static bool in_handlers;

bool function_has_markers(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (marker_name(instruction))
      return true;
  return false;
}

bool construct_is_compute(const Construct *construct) {
  DirectiveKind kind = construct->directive->kind;
  return kind == DIRECTIVE_PARALLEL || kind == DIRECTIVE_SERIAL || kind == DIRECTIVE_KERNELS;
}

Construct *construct_compute(Construct *construct) {
  while (construct && !construct_is_compute(construct))
    construct = construct->parent;
  return construct;
}

bool construct_has(const Construct *construct, ClauseKind kind) {
  return directive_find(construct->directive, kind, ACCORD_ON_GPU);
}

const Clause *construct_clause_of(const Construct *construct, ptrdiff_t operand) {
  return &construct->directive->clauses[construct->directive->operands[operand].clause];
}

static bool encloses_code(const Construct *construct) {
  DirectiveKind kind = construct->directive->kind;
  return construct_is_compute(construct) || kind == DIRECTIVE_LOOP || kind == DIRECTIVE_DATA ||
         kind == DIRECTIVE_HOST_DATA;
}

static int64_t directive_id(Value marker) {
  Value id = LLVMGetOperand(marker, 0);
  if (ir_is_pointer(id))
    FOR_EACH_OF (user, ir_users(id))
      if (ir_is(user, LLVMStore))
        return ir_constant_operand(user, 0);
  return ir_constant_operand(marker, 0);
}

const Directive *marker_directive(Value marker) {
  return unit_options->directives[directive_id(marker)];
}

bool function_has_host_directives(Value function) {
  FOR_EACH_OF (marker, routine_of(function) ? NULL : ir_all_instructions(function))
    if (marker_name(marker) && strcmp(marker_name(marker), "open") == 0 &&
        marker_directive(marker)->kind != DIRECTIVE_LOOP)
      return true;
  return false;
}

static Construct *construct_for(ConstructMap **found, Value marker) {
  const Directive *directive = marker_directive(marker);
  const void *key = directive;
  Construct *construct = hmget(*found, key);
  if (construct)
    return construct;
  construct = ARENA_NEW(Construct);
  construct->directive = directive;
  construct->values = arena_allocate((arrlen(directive->values) + 1) * sizeof(Value));
  construct->operands = arena_allocate((arrlen(directive->operands) + 1) * sizeof(Value));
  construct->slots = arena_allocate((arrlen(directive->operands) + 1) * sizeof(Value));
  hmput(*found, key, construct);
  return construct;
}

static void record_marker(Construct *construct, Value marker, const char *name) {
  if (strcmp(name, "open") == 0)
    construct->open = marker;
  else if (strcmp(name, "value") == 0)
    construct->values[ir_constant_operand(marker, 1)] = marker;
  else if (strcmp(name, "operand") == 0)
    construct->operands[ir_constant_operand(marker, 1)] = marker;
  else if (strcmp(name, "body") == 0)
    construct->body = marker;
  else if (strcmp(name, "end") == 0 || strcmp(name, "leave") == 0)
    arrput(construct->ends, marker);
  else
    construct->begin = marker;
}

static bool is_within(const Construct *inner, const Construct *outer) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

// A sequential loop may be left early, as by a return in a routine. Nothing else may.
static void check_jump(Construct *from, const Construct *to, Value jump) {
  for (; from && !is_within(to, from); from = from->parent) {
    if (from->directive->kind == DIRECTIVE_LOOP && !construct_has(from, CLAUSE_REDUCTION))
      continue;
    diagnose_error(location_of(jump), "this jumps into or out of the `%s` construct",
                   directive_spelling(from->directive->kind));
    diagnose_note(from->directive->location, "the construct starts here");
  }
}

static Construct *common_ancestor(Construct *first, const Construct *second) {
  while (first && !is_within(second, first))
    first = first->parent;
  return first;
}

// Follows the block's markers, and returns the construct that is open at its end.
static Construct *cross_block(Block block, Construct *current, ConstructMap **found,
                              Construct ***ordered) {
  FOR_EACH_OF (instruction, ir_instructions(block)) {
    const char *name = marker_name(instruction);
    Construct *construct = name ? construct_for(found, instruction) : NULL;
    if (construct && instruction == construct->begin) {
      construct->parent = current;
      arrput(*ordered, construct);
      current = encloses_code(construct) ? construct : current;
    } else if (construct && encloses_code(construct) && strcmp(name, "end") == 0) {
      current = construct->parent;
    }
  }
  return current;
}

// An exception cannot leave device code. One that leaves a data construct leaves its data mapped.
static Block *normal_successors(Block block, Construct *current) {
  Value last = ir_terminator(block);
  if (ir_is(last, LLVMInvoke) && construct_compute(current))
    shim_invoke_to_call(last);
  return ir_successors(block);
}

static void visit_edge(Block from, Block to, Construct *current, Block **pending) {
  const void *key = to;
  if (ir_is(LLVMGetFirstInstruction(to), LLVMUnreachable) && arrlen(ir_predecessors(to)) > 1) {
    Block own = LLVMInsertBasicBlockInContext(ir_context, to, "");
    ir_at_end(own);
    LLVMBuildUnreachable(ir_builder);
    ir_replace_operand(ir_terminator(from), LLVMBasicBlockAsValue(to), LLVMBasicBlockAsValue(own));
    key = to = own;
  }
  if (hmgeti(innermost, key) >= 0) {
    Construct *known = hmget(innermost, key);
    if (known == current || in_handlers)
      return;
    FOR_EACH_OF (other, ir_predecessors(to))
      if (other != from && hmgeti(innermost, (const void *)other) >= 0)
        check_jump(hmget(innermost, (const void *)other) == known ? known : NULL, current,
                   ir_terminator(other));
    check_jump(current, known, ir_terminator(from));
    current = common_ancestor(current, known);
    if (known == current)
      return;
  }
  hmput(innermost, key, current);
  arrput(*pending, to);
}

static bool is_handler(Block block) {
  return ir_is(LLVMGetPreviousInstruction(ir_first_after_phis(block)), LLVMLandingPad);
}

static void nest(Value function, ConstructMap **found, Construct ***ordered) {
  Block *pending = NULL, *handlers = NULL;
  in_handlers = false;
  arrput(pending, LLVMGetEntryBasicBlock(function));
  hmput(innermost, (const void *)pending[0], NULL);
  for (ptrdiff_t next = 0;; next++) {
    // Handlers come last, so that they never decide what encloses the code they rejoin.
    if (next == arrlen(pending)) {
      if (!handlers || !arrlen(handlers))
        return;
      arrput(pending, arrpop(handlers));
      in_handlers = true;
    }
    Block block = pending[next];
    Construct *current = cross_block(block, construct_around(block), found, ordered);
    if (ir_is(ir_terminator(block), LLVMRet))
      check_jump(current, NULL, ir_terminator(block));
    FOR_EACH_OF (successor, normal_successors(block, current)) {
      if (!is_handler(successor))
        visit_edge(block, successor, current, &pending);
      else if (hmgeti(innermost, (const void *)successor) < 0) {
        hmput(innermost, (const void *)successor, NULL);
        arrput(handlers, successor);
      }
    }
  }
}

Construct *construct_around(Block block) {
  return hmget(innermost, (const void *)block);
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

Construct **constructs_find(Value function) {
  ConstructMap *found = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (marker_name(instruction))
      record_marker(construct_for(&found, instruction), instruction, marker_name(instruction));
  for (ptrdiff_t i = 0; i < hmlen(found); i++)
    split_at_markers(found[i].value);
  Construct **visited = NULL, **ordered = NULL;
  hmfree(innermost);
  nest(function, &found, &visited);
  Set *seen = NULL;
  FOR_EACH (construct, visited)
    if (set_add(&seen, construct))
      arrput(ordered, construct);
  link_relatives(ordered);
  return ordered;
}

// Code that a loop is left for, such as a return, is shared with the outside and is no part of it.
static void drop_shared_blocks(Span *span) {
  for (bool changed = true; changed;) {
    changed = false;
    for (ptrdiff_t i = 1; i < arrlen(span->blocks); i++)
      FOR_EACH_OF (from, ir_predecessors(span->blocks[i]))
        if (!set_has(span->members, from)) {
          (void)hmdel(span->members, (const void *)span->blocks[i]);
          arrdel(span->blocks, i);
          changed = true;
          break;
        }
  }
}

Span construct_span(const Construct *construct) {
  Span span = {0};
  Block end = construct->ends ? ir_block_of(construct->ends[0]) : NULL;
  span.blocks =
      ir_blocks_from(LLVMGetSuccessor(ir_terminator(ir_block_of(construct->begin)), 0), end);
  FOR_EACH (block, span.blocks)
    set_add(&span.members, block);
  drop_shared_blocks(&span);
  return span;
}

bool span_has(Span span, Value instruction) {
  return LLVMIsAInstruction(instruction) && set_has(span.members, ir_block_of(instruction));
}

void span_replace(Span span, Value old, Value replacement) {
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    if (instruction != replacement)
      ir_replace_operand(instruction, old, replacement);
}

// A variable may have far more users in its function than there are instructions here.
Value *span_users(Span span, Value value) {
  Value *users = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
      if (LLVMGetOperand(instruction, i) == value && (!users || arrlast(users) != instruction))
        arrput(users, instruction);
  return users;
}

bool construct_declares(const Construct *construct, const Variable *variable) {
  const Directive *directive = construct->directive;
  return variable->line > directive->location.line && variable->line <= directive->end_line &&
         (!variable->file ||
          strcmp(path_name(variable->file), path_name(directive->location.file)) == 0);
}

bool construct_holds(const Construct *construct, const Directive *directive) {
  FOR_EACH (child, construct->children)
    if (construct_holds(child, directive))
      return true;
  return construct->directive == directive;
}

bool span_owns(Span span, const Construct *construct, Value memory) {
  if (!LLVMIsAAllocaInst(memory))
    return false;
  if (span_has(span, memory))
    return true;
  bool starts_inside = false;
  for (LLVMUseRef use = LLVMGetFirstUse(memory); use; use = LLVMGetNextUse(use)) {
    if (!span_has(span, LLVMGetUser(use)))
      return false;
    starts_inside |= ir_calls_intrinsic(LLVMGetUser(use), "llvm.lifetime.start");
  }
  const Variable *variable = variable_at(memory);
  if (!variable_storage_type(memory))
    return false;
  if (starts_inside || !variable || !variable->line || type_class(variable->type) == TYPE_NUMBER)
    return true;
  return construct_declares(construct, variable);
}
