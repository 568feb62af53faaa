// Gives the variables that a compute construct uses their implicit attributes.
//
// An array or a record is passed by the address of its device copy. A number is better passed by
// value, since it then lives in a register. Each gang has a copy of its own then, which is right in
// two cases:
//
// - The number is firstprivate, by a clause or as the default of `parallel` and `serial`.
// - The construct copies it, as `kernels` does and any construct does with a lambda's captures, and
//   no one can tell. It is read once before the launch, and its last value is given back if it is
//   live (last_values.c). Only a pointer or a second name could see the difference meanwhile. If
//   there may be one the scalar is exposed, and aliases.c decides once the callees are inlined.
//
// So a number stays in memory if a data clause names it, if it is the target of a reduction or of
// atomics that gangs share, or if it is copied and a callee uses it by its global name.
#include "middle/constructs/region.h"

#include "abi/abi.h"
#include "middle/callees.h"
#include "middle/constructs/aliases.h"
#include "middle/constructs/closures.h"
#include "middle/constructs/descriptors.h"
#include "middle/constructs/globals.h"
#include "middle/constructs/prepare.h"
#include "middle/effects.h"
#include "middle/intrinsics.h"
#include "middle/markers.h"

#include <string.h>

static void erase_dead_code(Span span) {
  Value *instructions = ir_instructions_of(span.blocks);
  FOR_EACH (instruction, instructions)
    if (!LLVMIsAAllocaInst(instruction))
      ir_erase_if_dead(instruction);
}

// Those whose clauses count for a construct.
static const Construct **visible_from(const Construct *construct) {
  const Construct **visible = NULL;
  FOR_EACH (declare, construct->declares)
    arrput(visible, declare);
  FOR_EACH (child, construct->children)
    if (child->directive->combined)
      arrput(visible, child);
  for (; construct; construct = construct->parent)
    arrput(visible, construct);
  return visible;
}

static bool is_base_in_clause(const Construct *construct, const char *name) {
  FOR_EACH_OF (other, visible_from(construct))
    FOR_EACH (operand, other->directive->operands)
      if (construct_clause_of(other, operand_index)->kind != CLAUSE_REDUCTION &&
          strcmp(operand.base, name) == 0)
        return true;
  return false;
}

// Any operand may be a member of `this`.
static bool is_root_in_clause(const Construct *construct, const char *name) {
  FOR_EACH_OF (other, visible_from(construct))
    FOR_EACH (operand, other->directive->operands)
      if (strcmp(operand.root, name) == 0 || strcmp(name, "this") == 0)
        return true;
  return false;
}

// The innermost data clause that names the variable with no section, or null.
static const Clause *clause_naming(const Construct *construct, const char *name) {
  const Clause *declared = NULL;
  FOR_EACH_OF (other, visible_from(construct))
    FOR_EACH (operand, other->directive->operands) {
      const Clause *clause = &other->directive->clauses[operand.clause];
      if (operand.bounds || strcmp(operand.base, name) != 0)
        continue;
      if (other->directive->kind != DIRECTIVE_DECLARE)
        return clause;
      declared = clause;
    }
  return declared;
}

typedef struct Usage {
  bool is_reduced, is_atomic, is_assigned;
} Usage;

static void find_usage(Span span, Value address, Usage *usage) {
  FOR_EACH_OF (user, span_users(span, address)) {
    bool is_atomic = ir_address_of(user) && LLVMGetOrdering(user) != LLVMAtomicOrderingNotAtomic;
    usage->is_reduced |= intrinsic_of(user) != INTRINSIC_NONE;
    usage->is_atomic |= is_atomic || ir_is(user, LLVMAtomicRMW) || ir_is(user, LLVMAtomicCmpXchg);
    usage->is_assigned |= ir_is(user, LLVMStore) && !is_atomic;
    if (ir_is(user, LLVMGetElementPtr))
      find_usage(span, user, usage);
  }
}

// Whether all lanes must work on one copy of a scalar. One that each gang sets for itself stays
// firstprivate, as the standard has it, whatever atomics follow.
static bool needs_address(const Region *region, const Capture *capture, Span span) {
  Usage usage = {0};
  find_usage(span, capture->root, &usage);
  bool is_gangs_own = usage.is_assigned && !capture->is_mapped && !region_copies(region, capture);
  return usage.is_reduced || (usage.is_atomic && !is_gangs_own);
}

static bool is_only_accessed(Value memory) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_address_of(user) != memory && !ir_is_annotation(user) &&
        !(unit_is_fortran() && ir_is(user, LLVMCall) && !aliases_may_be_target(memory)))
      return false;
  return true;
}

// Whose copy of a scalar the code at some place works on. A gang's starts with the host's value.
typedef enum Holder { HOLDER_HOST, HOLDER_GANG, HOLDER_GANG_AFTER_STORE, HOLDER_COUNT } Holder;

typedef struct Trail {
  Block block;
  Holder holder;
} Trail;

// Only compute constructs still have their markers. A kernels construct copies its scalars.
static Holder holder_after(Value instruction, Holder holder) {
  const char *marker = marker_name(instruction);
  if (marker && strcmp(marker, "begin") == 0)
    return marker_directive(instruction)->kind == DIRECTIVE_KERNELS ? HOLDER_HOST : HOLDER_GANG;
  if (marker && strcmp(marker, "end") == 0)
    return HOLDER_HOST;
  return holder;
}

// Whether a variable may be read after the construct, or in its next run, before it is set again.
// All accesses to a local whose address goes nowhere are in sight. A store of the host's ends a
// path. A gang's store only hides the value until that gang's construct ends.
static bool is_read_later(const Construct *construct, Value root) {
  if (!construct->ends || !LLVMIsAAllocaInst(root) || !is_only_accessed(root))
    return construct->ends;
  Set *using = NULL, *seen[HOLDER_COUNT] = {0};
  FOR_EACH_OF (user, ir_users(root))
    if (!ir_is_annotation(user))
      set_add(&using, user);
  Trail *pending = NULL;
  arrput(pending, ((Trail){construct_end_block(construct), HOLDER_HOST}));
  FOR_EACH (trail, pending) {
    Value at = LLVMGetFirstInstruction(trail.block);
    for (; at; at = LLVMGetNextInstruction(at)) {
      trail.holder = holder_after(at, trail.holder);
      if (!set_has(using, at) || trail.holder == HOLDER_GANG_AFTER_STORE)
        continue;
      if (!ir_is(at, LLVMStore))
        return true;
      if (trail.holder == HOLDER_HOST)
        break;
      trail.holder = HOLDER_GANG_AFTER_STORE;
    }
    if (at)
      continue;
    FOR_EACH_OF (next, ir_successors(trail.block))
      if (set_add(&seen[trail.holder], next))
        arrput(pending, ((Trail){next, trail.holder}));
  }
  return false;
}

static bool runs_again(const Construct *construct) {
  if (!construct->ends)
    return false;
  FOR_EACH_OF (block, ir_blocks_from(construct_end_block(construct), NULL))
    if (block == ir_block_of(construct->begin))
      return true;
  return false;
}

// A scalar that only a kernels construct uses still goes from one run of it to the next.
static bool is_own(const Region *region, Span span, Value root) {
  const Construct *construct = region->construct;
  if (!span_owns(span, construct, root))
    return false;
  const Variable *variable = variable_at(root);
  FOR_EACH_OF (user, ir_users(root))
    if (ir_is_annotation(user))
      return true;
  return !region_is(region, DIRECTIVE_KERNELS) || !variable || !variable->line ||
         type_class(variable->type) != TYPE_NUMBER || construct_declares(construct, variable) ||
         !is_read_later(construct, root) || !runs_again(construct);
}

static Type scalar_type(Value root, Metadata type) {
  if (type_class(type) == TYPE_NUMBER)
    return type_of_stored_number(type);
  Type storage = variable_storage_type(root);
  return storage ? storage : ir_pointer;
}

// A pointer that a data clause names is not firstprivate, unless the clause is about its target.
static void classify_pointer(Capture *capture, const Region *region) {
  capture->kind = CAPTURE_POINTER;
  const Clause *clause = clause_naming(region->construct, capture->variable.name);
  ClauseKind kind = clause ? clause->kind : CLAUSE_COPY;
  bool is_shared = capture->is_mapped && kind != CLAUSE_DEVICEPTR && kind != CLAUSE_ATTACH;
  bool is_copied = region_copies(region, capture);
  capture->is_only_present = !is_copied && (kind == CLAUSE_PRESENT || kind == CLAUSE_NO_CREATE);
  capture->is_live = capture->is_written &&
                     (is_shared || (is_copied && is_read_later(region->construct, capture->root)));
}

static void classify_number(Capture *capture, const Region *region, Span span) {
  capture->kind = CAPTURE_SCALAR;
  bool is_copied = region_copies(region, capture);
  // In parallel, its last value may turn out to be that of a reduction.
  capture->is_live =
      capture->is_written && (region_is(region, DIRECTIVE_PARALLEL) ||
                              (is_copied && is_read_later(region->construct, capture->root)));
  capture->is_exposed = is_copied && aliases_may_reach(capture->root, span);
}

static bool may_travel_by_value(const Capture *capture, const Region *region, Span span) {
  return !capture->is_mapped &&
         !(region_copies(region, capture) && aliases_callee_names(capture->root, span));
}

static void classify_scalar(Capture *capture, const Region *region, Span span) {
  Value root = capture->root;
  bool is_firstprivate = set_has(region->construct->firstprivates, root);
  bool is_in_memory = needs_address(region, capture, span);
  capture->type = scalar_type(root, capture->variable.type);
  capture->is_written = effects_may_write(effects_of(root, span_users(span, root))) &&
                        !is_firstprivate && !type_is_const(capture->variable.type);
  if (capture->type == ir_pointer && !is_in_memory)
    classify_pointer(capture, region);
  else if (is_firstprivate || (!is_in_memory && may_travel_by_value(capture, region, span)))
    classify_number(capture, region, span);
  else
    capture->bytes = ir_int64(ir_size_of(capture->type));
}

// Device code never reallocates on assignment.
static void classify_descriptor(Capture *capture, const Region *region, Span span) {
  Value *users = NULL;
  FOR_EACH_OF (user, span_users(span, capture->root))
    if (!call_has(user, CALLEE_REALLOCATES))
      arrput(users, user);
  Effects effects = effects_of(capture->root, users);
  capture->kind = CAPTURE_DESCRIPTOR;
  capture->is_written = variable_at(capture->root) && effects_may_write(effects);
  capture->is_only_passed = !effects.writes;
  capture->is_live = capture->is_written && is_read_later(region->construct, capture->root);
}

// Flang describes an optional array anew, on the path where it is present.
static Type descriptor_type(Value root) {
  if (!variable_at(root) && descriptor_temporary(root))
    return variable_descriptor_type(descriptor_temporary(root));
  return variable_descriptor_type(root);
}

// Fortran lets no two variables overlap where one is written, unless they are targets.
static bool is_distinct(Value root) {
  return LLVMIsAAllocaInst(root) || LLVMIsAGlobalVariable(root) ||
         (unit_is_fortran() && (call_has(root, CALLEE_ALLOCATES) ||
                                (LLVMIsAArgument(root) && !aliases_may_be_target(root))));
}

static Capture classify(const Region *region, Span span, Value root) {
  Capture capture = {CAPTURE_OBJECT, root, {.name = "a temporary"}};
  if (variable_at(root))
    capture.variable = *variable_at(root);
  capture.is_mapped = construct_maps(region->construct, root) || global_is_declared(root);
  capture.has_section = is_base_in_clause(region->construct, capture.variable.name);
  capture.is_distinct = is_distinct(root);
  ir_before(region->construct->enter);
  if ((capture.type = descriptor_type(root)))
    classify_descriptor(&capture, region, span);
  else if (variable_is_scalar(root))
    classify_scalar(&capture, region, span);
  else if (!(capture.bytes = variable_build_bytes(root, capture.variable.type))) {
    capture.kind = CAPTURE_POINTER;
    capture.is_value = true;
  }
  if (capture.kind == CAPTURE_OBJECT || capture.is_value)
    capture.type = ir_pointer;
  return capture;
}

// Whether nothing but comparisons comes of a scalar, as of a loop's bound.
static bool is_only_compared(Span span, Value value, Set **seen) {
  FOR_EACH_OF (user, ir_users(value)) {
    if (!span_has(span, user) || ir_is(user, LLVMICmp) || !set_add(seen, user))
      continue;
    bool passes_on = ir_is_pure(user) || ir_is(user, LLVMLoad) || ir_is(user, LLVMPHI);
    if (!passes_on || !ir_is_integer(user) || !is_only_compared(span, user, seen))
      return false;
  }
  return true;
}

static void report_unlisted(const Region *region, Span span, const Capture *capture) {
  const char *name = capture->variable.name;
  Set *seen = NULL;
  const char *message =
      arena_format("`%s` is in no data clause, as `default(none)` requires", name);
  bool is_number = capture->kind == CAPTURE_SCALAR;
  // NVIDIA's compilers let a loop's bound pass.
  if (is_number && is_only_compared(span, capture->root, &seen))
    diagnose_warning(region->construct->directive->location, "%s", message);
  else
    diagnose_error(region->construct->directive->location, "%s", message);
  diagnose_help("add %s(%s)", is_number ? "firstprivate" : "copy", name);
}

static void apply_default(Region *region, Span span) {
  const Clause *clause = NULL;
  for (const Construct *outer = region->construct; outer && !clause; outer = outer->parent)
    clause = directive_find(outer->directive, CLAUSE_DEFAULT, ACCORD_ON_ALL);
  region->default_present = clause && !clause->default_none;
  if (!clause || !clause->default_none)
    return;
  FOR_EACH (capture, region->captures)
    if (variable_at(capture.root) && !capture.is_mapped && !type_is_const(capture.variable.type) &&
        !is_root_in_clause(region->construct, capture.variable.name))
      report_unlisted(region, span, &capture);
}

Region *region_capture(Construct *construct) {
  assert(construct_is_compute(construct) && construct->enter);
  Region *region = ARENA_NEW(Region);
  region->construct = construct;
  region->function_name = function_name(ir_function_of(construct->begin));
  Span span = construct_span(construct);
  prepare_constants(span.blocks); // lowering the clauses has made new ones
  erase_dead_code(span);
  closures_open(construct, span);
  FOR_EACH_OF (root, span_outside_pointers(span)) {
    if (set_has(construct->device_values, root))
      continue;
    if (is_own(region, span, root))
      shim_move_before(root, LLVMGetFirstInstruction(span.blocks[0]));
    else
      arrput(region->captures, classify(region, span, root));
  }
  apply_default(region, span);
  return region;
}
