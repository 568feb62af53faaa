// Answers questions about a construct, and about the blocks between its markers.
#include "middle/constructs/construct.h"

#include "abi/abi.h"
#include "middle/constructs/descriptors.h"
#include "middle/markers.h"
#include "middle/routines.h"
#include "support/path.h"

#include <assert.h>
#include <string.h>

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

bool construct_encloses(const Construct *outer, const Construct *inner) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

static bool names_address(const Construct *construct, Value address) {
  FOR_EACH (named, construct->named)
    if (named == address)
      return true;
  return false;
}

bool construct_maps(const Construct *construct, Value address) {
  if (variable_at(address) && variable_at(address)->is_declared)
    return true;
  FOR_EACH (declare, construct->declares)
    if (names_address(declare, address))
      return true;
  for (; construct; construct = construct->parent)
    if (names_address(construct, address))
      return true;
  return false;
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
  if (routine_of(function))
    return false;
  FOR_EACH_OF (marker, ir_all_instructions(function))
    if (marker_name(marker) && strcmp(marker_name(marker), "open") == 0 &&
        marker_directive(marker)->kind != DIRECTIVE_LOOP)
      return true;
  return false;
}

void block_stop_unwinding(Block block) {
  Value invoke = ir_is(ir_terminator(block), LLVMInvoke);
  if (!invoke)
    return;
  variable_forget(invoke); // a reference may be bound to its result
  shim_invoke_to_call(invoke);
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

Block construct_end_block(const Construct *construct) {
  return construct->ends ? ir_block_of(construct->ends[0]) : NULL;
}

Span construct_span(const Construct *construct) {
  assert(ir_block_of(construct->begin) && "the construct has lost its markers");
  Block first = LLVMGetSuccessor(ir_terminator(ir_block_of(construct->begin)), 0);
  Span span = {.blocks = ir_blocks_from(first, construct_end_block(construct))};
  FOR_EACH (block, span.blocks)
    set_add(&span.members, block);
  drop_shared_blocks(&span);
  return span;
}

Value construct_make_entry(const Construct *construct, Span span) {
  return ir_terminator(shim_split_edge(ir_block_of(construct->begin), span.blocks[0]));
}

Value construct_make_exit(const Construct *construct) {
  Block last = construct_end_block(construct);
  if (!last)
    return NULL;
  shim_split_block(construct->ends[0]);
  return ir_terminator(last);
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

// An array or a record that is declared outside is shared by the gangs even if nothing else uses
// it, so it must also start its life or be declared inside. A number is each gang's own in any
// case. A descriptor is filled where it starts its life, whatever its line says.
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
  starts_inside |= descriptor_is_local(memory);
  if (starts_inside || !variable || !variable->line || type_class(variable->type) == TYPE_NUMBER)
    return true;
  return construct_declares(construct, variable);
}
