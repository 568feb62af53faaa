// Cuts a compute construct out into a function, and gives its variables their implicit attributes.
#include "middle/constructs/region.h"

#include "abi/abi.h"
#include "middle/constructs/globals.h"
#include "middle/constructs/prepare.h"
#include "middle/constructs/privatize.h"
#include "middle/intrinsics.h"

#include <string.h>

bool region_is(const Region *region, DirectiveKind kind) {
  return region->construct->directive->kind == kind;
}

Capture *region_capture_of(const Region *region, Value parameter) {
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++)
    if (region->captures[i].value.parameter == parameter)
      return &region->captures[i];
  return NULL;
}

static void erase_dead_code(Span span) {
  Value *instructions = ir_instructions_of(span.blocks);
  FOR_EACH (instruction, instructions)
    if (!LLVMIsAAllocaInst(instruction))
      ir_erase_if_dead(instruction);
}

static bool is_outside(Span span, Value value) {
  return LLVMIsAArgument(value) || global_needs_mapping(value) ||
         (LLVMIsAInstruction(value) && !span_has(span, value));
}

static Value *outside_pointers(Span span) {
  Value *found = NULL;
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (ir_is_pointer(operand) && is_outside(span, operand) && set_add(&seen, operand))
        arrput(found, operand);
  return found;
}

// A lambda from outside is rebuilt inside from its captures, which then are the region's own.
static bool open_closure(const Construct *construct, Span span, Value closure) {
  const Variable *variable = variable_at(closure);
  if (!variable || !type_is_closure(variable->type) || variable->is_this ||
      span_owns(span, construct, closure))
    return false;
  ir_before(LLVMGetFirstInstruction(span.blocks[0]));
  Value copy = ir_alloca(LLVMArrayType2(ir_i8, type_bytes(variable->type)));
  span_replace(span, closure, copy);
  FOR_EACH_OF (member, type_members(variable->type)) {
    ir_before(construct->enter);
    Value offset = ir_int64(member.offset);
    Value root = LLVMBuildFreeze(ir_builder, ir_offset(closure, offset), "");
    bool is_this = strcmp(member.name, "__this") == 0 || strcmp(member.name, "this") == 0;
    bool is_reference = type_class(member.type) == TYPE_REFERENCE || is_this;
    root = is_reference ? ir_load(ir_pointer, root) : root;
    variable_add(root, (Variable){is_this ? "this" : member.name,
                                  is_reference ? type_element(member.type) : member.type,
                                  .is_this = is_this});
    ir_before(LLVMGetFirstInstruction(span.blocks[0]));
    if (is_reference)
      ir_store(root, ir_offset(copy, offset));
    else
      ir_copy(ir_offset(copy, offset), root, ir_int64(type_bytes(member.type)));
  }
  return true;
}

static void open_closures(const Construct *construct, Span span) {
  for (bool opened = true; opened;) {
    opened = false;
    FOR_EACH_OF (pointer, outside_pointers(span))
      opened |= open_closure(construct, span, pointer);
  }
}

typedef struct Usage {
  bool written, needs_address;
} Usage;

static void find_usage(Span span, Value address, Usage *usage) {
  FOR_EACH_OF (user, span_users(span, address)) {
    if (ir_is(user, LLVMICmp))
      continue;
    if (ir_is(user, LLVMGetElementPtr)) {
      find_usage(span, user, usage);
      continue;
    }
    bool is_access = ir_is(user, LLVMLoad) || ir_is(user, LLVMStore);
    usage->written |= !ir_is(user, LLVMLoad);
    usage->needs_address |= intrinsic_of(user) != INTRINSIC_NONE || ir_is(user, LLVMAtomicRMW) ||
                            ir_is(user, LLVMAtomicCmpXchg) ||
                            (is_access && LLVMGetOrdering(user) != LLVMAtomicOrderingNotAtomic);
  }
}

static bool address_is_taken(Value memory) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_address_of(user) != memory && !ir_is_annotation(user) &&
        !(unit_is_fortran() && ir_is(user, LLVMCall)))
      return true;
  return false;
}

// Whether the host may read a scalar after the construct, before it sets it again.
static bool is_read_later(const Construct *construct, Value root) {
  if (!construct->ends || !LLVMIsAAllocaInst(root) || address_is_taken(root))
    return construct->ends;
  Set *using = NULL, *seen = NULL;
  FOR_EACH_OF (user, ir_users(root))
    if (!ir_is_annotation(user))
      set_add(&using, user);
  Block *pending = NULL;
  arrput(pending, ir_block_of(construct->ends[0]));
  FOR_EACH (block, pending) {
    Value first = LLVMGetFirstInstruction(block);
    while (first && !set_has(using, first))
      first = LLVMGetNextInstruction(first);
    if (first && !ir_is(first, LLVMStore))
      return true;
    FOR_EACH_OF (next, first ? NULL : ir_successors(block))
      if (set_add(&seen, next))
        arrput(pending, next);
  }
  return false;
}

static Type scalar_type(Value root, Metadata type) {
  NumberKind kind;
  Type storage = variable_storage_type(root);
  if (type_class(type) != TYPE_NUMBER)
    return storage ? storage : ir_pointer;
  Type number = type_of_number(type, &kind);
  if (kind != NUMBER_COMPLEX)
    return number;
  Type parts[] = {LLVMGetElementType(number), LLVMGetElementType(number)};
  return LLVMStructTypeInContext(ir_context, parts, 2, false);
}

static void classify_scalar(Capture *capture, const Region *region, Span span) {
  Usage usage = {0};
  find_usage(span, capture->root, &usage);
  bool is_firstprivate = set_has(region->construct->firstprivates, capture->root);
  capture->type = scalar_type(capture->root, capture->variable.type);
  capture->is_written = usage.written && !is_firstprivate;
  // Another file may have declared it, and then what a single thread stores must stay.
  bool is_foreign =
      unit_is_fortran() && LLVMIsAGlobalVariable(capture->root) && LLVMIsDeclaration(capture->root);
  if (capture->type == ir_pointer && !usage.needs_address)
    capture->kind = CAPTURE_POINTER;
  else if (!is_firstprivate &&
           (capture->is_mapped || usage.needs_address ||
            (is_foreign && usage.written && region_is(region, DIRECTIVE_SERIAL))))
    capture->bytes = ir_int64(ir_size_of(capture->type));
  else
    capture->kind = CAPTURE_SCALAR;
  if (capture->kind == CAPTURE_SCALAR && capture->is_written &&
      !type_is_const(capture->variable.type))
    capture->is_live =
        region_is(region, DIRECTIVE_PARALLEL) ||
        (region_is(region, DIRECTIVE_KERNELS) && is_read_later(region->construct, capture->root));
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

static bool is_named_in_clause(const Construct *construct, const char *name, bool whole_base) {
  FOR_EACH_OF (other, visible_from(construct)) {
    FOR_EACH (operand, other->directive->operands)
      if (!(whole_base && other->directive->clauses[operand.clause].kind == CLAUSE_REDUCTION) &&
          (whole_base ? strcmp(operand.base, name) == 0
                      : strcmp(operand.root, name) == 0 || strcmp(name, "this") == 0))
        return true;
  }
  return false;
}

static Capture classify(const Region *region, Span span, Value root) {
  Capture capture = {CAPTURE_OBJECT, root, {.name = "a temporary"}};
  if (variable_at(root))
    capture.variable = *variable_at(root);
  capture.is_mapped = variable_is_mapped(root, region->construct);
  capture.has_section = is_named_in_clause(region->construct, capture.variable.name, true);
  capture.is_distinct = LLVMIsAAllocaInst(root) || LLVMIsAGlobalVariable(root) ||
                        (unit_is_fortran() && LLVMIsAArgument(root));
  ir_before(region->construct->enter);
  if ((capture.type = variable_descriptor_type(root)))
    capture.kind = CAPTURE_DESCRIPTOR;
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
  // NVIDIA's compilers let a loop's bound pass.
  bool is_bound = capture->kind == CAPTURE_SCALAR && is_only_compared(span, capture->root, &seen);
  (is_bound ? diagnose_warning
            : diagnose_error)(region->construct->directive->location,
                              "`%s` is in no data clause, as `default(none)` requires", name);
  diagnose_help("add %s(%s)", capture->kind == CAPTURE_SCALAR ? "firstprivate" : "copy", name);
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
        !is_named_in_clause(region->construct, capture.variable.name, false))
      report_unlisted(region, span, &capture);
}

Region *region_capture(Construct *construct) {
  Region *region = ARENA_NEW(Region);
  region->construct = construct;
  region->function_name = function_name(ir_function_of(construct->begin));
  Span span = construct_span(construct);
  prepare_constants(span.blocks); // lowering the clauses has made new ones
  erase_dead_code(span);
  open_closures(construct, span);
  FOR_EACH_OF (root, outside_pointers(span)) {
    if (set_has(construct->device_values, root))
      continue;
    if (span_owns(span, construct, root))
      shim_move_before(root, LLVMGetFirstInstruction(span.blocks[0]));
    else
      arrput(region->captures, classify(region, span, root));
  }
  apply_default(region, span);
  return region;
}

static Value make_proxy(const Region *region, Argument *argument, Type type) {
  ir_before(region->construct->begin);
  return argument->proxy = LLVMBuildFreeze(ir_builder, LLVMGetPoison(type), "");
}

// A variable that is passed by value gets a home inside.
static void localize(const Region *region, Capture *capture, Span span, Value entry, Value exit) {
  Value value = make_proxy(region, &capture->value, capture->type);
  if (capture->kind == CAPTURE_OBJECT || capture->is_value) {
    span_replace(span, capture->root, value);
    return;
  }
  bool may_be_absent = unit_is_fortran() && !variable_storage_type(capture->root);
  Value present = may_be_absent ? make_proxy(region, &capture->present, ir_i1) : ir_bool(true);
  Value target = capture->is_live && exit ? make_proxy(region, &capture->target, ir_pointer) : NULL;
  ir_before(entry);
  Value home =
      LLVMBuildAlloca(ir_builder, capture->type, arena_format("%s.", capture->variable.name));
  if (ir_size_of(capture->type) >= 8 && LLVMGetAlignment(home) < 8)
    LLVMSetAlignment(home, 8);
  ir_store(value, home);
  span_replace(span, capture->root, ir_select(present, home, ir_null()));
  if (!target)
    return;
  ir_before(exit);
  intrinsic_build(INTRINSIC_RESULT, ir_void, target, ir_load(capture->type, home));
}

static void find_parameter(const Region *region, Argument *argument, const char *name) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(region->call); i++)
    if (LLVMGetOperand(region->call, i) == argument->proxy) {
      argument->parameter = LLVMGetParam(region->function, i);
      ir_rename(argument->parameter, name);
    }
}

static void extract(Region *region, Span span) {
  unsigned outputs;
  region->call = shim_extract(span.blocks, arrlen(span.blocks), &outputs);
  if (!region->call || outputs)
    diagnose_internal(region->construct->directive->location,
                      "the construct could not be outlined");
  region->function = ir_callee(region->call);
  ir_rename(region->function, "accord.region");
  LLVMSetPersonalityFn(region->function, NULL);
  Value first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(region->function));
  FOR_EACH_OF (instruction, ir_all_instructions(region->function))
    if (variable_storage_type(instruction))
      shim_move_before(instruction, first);
}

void region_outline(Region *region) {
  Construct *construct = region->construct;
  Span span = construct_span(construct);
  Value entry = ir_terminator(shim_split_edge(ir_block_of(construct->begin), span.blocks[0]));
  Value exit = NULL;
  if (construct->ends) {
    Block last = ir_block_of(construct->ends[0]);
    shim_split_block(construct->ends[0]);
    exit = ir_terminator(last);
  }
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++)
    localize(region, &region->captures[i], span, entry, exit);
  ir_before(entry);
  Value keep = ir_call("accord.pin", ir_void, region->handle.proxy = construct->handle);
  extract(region, construct_span(construct));
  ir_erase(keep);
  find_parameter(region, &region->handle, "construct");
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    find_parameter(region, &capture->value, capture->variable.name);
    find_parameter(region, &capture->target, "");
    find_parameter(region, &capture->present, "");
  }
  ir_erase(construct->begin);
  FOR_EACH (end, construct->ends)
    ir_erase(end);
}
