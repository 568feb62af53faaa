// Turns a directive's markers into calls of the runtime.
#include "middle/constructs/host_calls.h"

#include "abi/abi.h"
#include "middle/commons.h"
#include "middle/constructs/globals.h"
#include "middle/constructs/members.h"
#include "middle/info.h"
#include "middle/routines.h"
#include "middle/section.h"

#include <assert.h>
#include <string.h>

static const AccordAction actions[CLAUSE_KIND_COUNT] = {
    [CLAUSE_COPY] = ACCORD_COPY,
    [CLAUSE_COPYIN] = ACCORD_COPYIN,
    [CLAUSE_COPYOUT] = ACCORD_COPYOUT,
    [CLAUSE_CREATE] = ACCORD_CREATE,
    [CLAUSE_NO_CREATE] = ACCORD_NO_CREATE,
    [CLAUSE_PRESENT] = ACCORD_PRESENT,
    [CLAUSE_DEVICEPTR] = ACCORD_DEVICEPTR,
    [CLAUSE_ATTACH] = ACCORD_ATTACH,
    [CLAUSE_DETACH] = ACCORD_DETACH,
    [CLAUSE_DELETE] = ACCORD_DELETE,
    [CLAUSE_DEVICE_RESIDENT] = ACCORD_CREATE,
    [CLAUSE_LINK] = ACCORD_LINK,
    [CLAUSE_USE_DEVICE] = ACCORD_USE_DEVICE,
    [CLAUSE_HOST] = ACCORD_UPDATE_HOST,
    [CLAUSE_DEVICE] = ACCORD_UPDATE_DEVICE,
    [CLAUSE_FIRSTPRIVATE] = ACCORD_FIRSTPRIVATE,
};

static const AccordSetting settings[CLAUSE_KIND_COUNT] = {
    [CLAUSE_IF] = ACCORD_SET_IF,
    [CLAUSE_SELF] = ACCORD_SET_SELF,
    [CLAUSE_ASYNC] = ACCORD_SET_ASYNC,
    [CLAUSE_WAIT] = ACCORD_SET_WAIT,
    [CLAUSE_NUM_GANGS] = ACCORD_SET_NUM_GANGS,
    [CLAUSE_NUM_WORKERS] = ACCORD_SET_NUM_WORKERS,
    [CLAUSE_VECTOR_LENGTH] = ACCORD_SET_VECTOR_LENGTH,
    [CLAUSE_DEVICE_NUM] = ACCORD_SET_DEVICE_NUM,
    [CLAUSE_DEFAULT_ASYNC] = ACCORD_SET_DEFAULT_ASYNC,
};

Value host_load_optional(Type type, Value address) {
  if (unit_is_fortran() && !variable_storage_type(address)) {
    Value zeroes = ir_global("accord.absent", LLVMConstNull(type), true);
    address = ir_select(LLVMBuildIsNull(ir_builder, address, ""), zeroes, address);
  }
  return ir_load(type, address);
}

// The devices for which a clause holds. `device_type` itself holds for all.
static unsigned devices_under(const Clause *clause) {
  if (!clause || clause->kind == CLAUSE_DEVICE_TYPE)
    return ACCORD_ON_ALL;
  return clause->devices;
}

static void set(const Construct *construct, const Clause *clause, unsigned setting, Value value) {
  ir_call("accord_set", ir_void, construct->handle, ir_int32(devices_under(clause)),
          ir_int32(setting), value);
}

static bool waits_for_queues(const Directive *directive, ptrdiff_t clause) {
  FOR_EACH (value, directive->values)
    if (value.clause == clause && !value.is_devnum)
      return true;
  return false;
}

// The clauses that have no expression.
static void set_flags(const Construct *construct) {
  const Directive *directive = construct->directive;
  if (directive->kind == DIRECTIVE_WAIT && !directive_find(directive, CLAUSE_WAIT, ACCORD_ON_ALL))
    set(construct, NULL, ACCORD_SET_WAIT_ALL, ir_int64(1));
  FOR_EACH (clause, directive->clauses) {
    if (clause.kind == CLAUSE_WAIT && !waits_for_queues(directive, clause_index))
      set(construct, &clause, ACCORD_SET_WAIT_ALL, ir_int64(1));
    else if (clause.kind == CLAUSE_ASYNC && !clause.value_count)
      set(construct, &clause, ACCORD_SET_ASYNC, ir_int64(-1));
    else if (clause.kind == CLAUSE_SELF && !clause.value_count)
      set(construct, &clause, ACCORD_SET_SELF, ir_int64(1));
    else if (clause.kind == CLAUSE_FINALIZE)
      set(construct, &clause, ACCORD_SET_FINALIZE, ir_int64(1));
    else if (clause.kind == CLAUSE_IF_PRESENT)
      set(construct, &clause, ACCORD_SET_IF_PRESENT, ir_int64(1));
    else if (clause.kind == CLAUSE_DEVICE_TYPE)
      set(construct, &clause, ACCORD_SET_DEVICE_TYPE, ir_int64(clause.devices));
  }
}

// Each dimension of `num_gangs` has a setting of its own.
static unsigned setting_of(const Clause *clause, Expression expression) {
  if (expression.is_devnum)
    return ACCORD_SET_WAIT_DEVNUM;
  assert((settings[clause->kind] || clause->kind == CLAUSE_IF) && "the clause has no setting");
  if (settings[clause->kind] == ACCORD_SET_NUM_GANGS)
    return ACCORD_SET_NUM_GANGS + expression.position;
  return settings[clause->kind];
}

static void lower_value(Construct *construct, Expression expression, Value marker) {
  const Clause *clause = &construct->directive->clauses[expression.clause];
  ir_before(marker);
  Value value = ir_resize(LLVMGetOperand(marker, 2), ir_i64);
  set(construct, clause, setting_of(clause, expression), value);
  if (value == ir_int64(1) && clause->value_count == 1 && clause->devices & ACCORD_ON_GPU) {
    construct->has_one_gang |= clause->kind == CLAUSE_NUM_GANGS;
    construct->has_one_worker |= clause->kind == CLAUSE_NUM_WORKERS;
    construct->has_one_lane |= clause->kind == CLAUSE_VECTOR_LENGTH;
  }
  ir_erase(marker);
}

// The words of an AccordDimension.
enum { DIMENSION_WORDS = sizeof(AccordDimension) / sizeof(int64_t) };

static void store_dimension(Value table, int64_t depth, Value parts[DIMENSION_WORDS]) {
  for (int64_t i = 0; i < DIMENSION_WORDS; i++)
    ir_store(parts[i],
             ir_offset(table, ir_int64(ir_size_of(ir_i64) * (DIMENSION_WORDS * depth + i))));
}

static unsigned subscripts_of(Metadata type) {
  if (type_class(type) == TYPE_ARRAY)
    return shim_describe_type(type_plain(type)).element_count;
  return 1;
}

static Value build_dimensions(const Reference *reference) {
  int64_t rank = reference_rank(reference);
  if (!rank)
    return ir_null();
  Value table = ir_alloca(LLVMArrayType2(ir_i64, DIMENSION_WORDS * rank));
  Metadata type = reference->type;
  unsigned left = 0; // subscripts that still apply to the present array type
  for (int64_t depth = 0; depth < rank; depth++) {
    if (!left)
      left = subscripts_of(type);
    if (--left == 0)
      type = shim_describe_type(type_plain(type)).base;
    Value parts[DIMENSION_WORDS];
    reference_build_subscript(reference, depth, parts);
    parts[3] = ir_int64(!left && depth + 1 < rank && type_class(type) == TYPE_POINTER);
    store_dimension(table, depth, parts);
  }
  return table;
}

// The pointer that an operand such as `s.p[i]` is an element of, or null. The front cannot tell it
// from a call of `operator[]`.
static Value subscripted_pointer(const Reference *reference) {
  Value pointer = reference->address;
  if (!pointer || reference_rank(reference) || reference->kind != REFERENCE_OBJECT ||
      reference->operand->text[strlen(reference->operand->text) - 1] != ']')
    return NULL;
  while (ir_is(pointer, LLVMGetElementPtr) && LLVMGetNumOperands(pointer) == 2)
    pointer = LLVMGetOperand(pointer, 0);
  return ir_is(pointer, LLVMLoad);
}

static const char *subscripted_name(const Operand *operand) {
  const char *end = operand->text + strlen(operand->text);
  for (int depth = 0; end > operand->text && (depth || end[-1] == ']'); end--)
    depth += (end[-1] == ']') - (end[-1] == '[');
  return arena_copy(operand->text, end - operand->text);
}

// An element is a section of length 1, so that its pointer is attached and translated.
static Value add_element(const Construct *construct, const Reference *reference, Value pointer,
                         Value operand) {
  Value bytes = LLVMGetOperand(reference->marker, MARKER_BYTES);
  Value distance = section_build_distance(reference->address, pointer);
  Value parts[] = {LLVMBuildSDiv(ir_builder, distance, ir_max(bytes, ir_int64(1)), ""), ir_int64(1),
                   bytes, ir_int64(false)};
  Value table = ir_alloca(LLVMArrayType2(ir_i64, DIMENSION_WORDS));
  store_dimension(table, 0, parts);
  Value holder = variable_at(pointer) ? ir_null() : ir_address_of(pointer);
  return ir_call("accord_add_section", ir_i32, construct->handle, operand, holder, pointer,
                 ir_int64(-1), ir_int32(1), table);
}

// The size of the whole object that the operand is, or is a section of; -1 if it is unknown.
static Value build_whole_bytes(const Reference *reference) {
  if (reference->kind == REFERENCE_POINTER)
    return ir_int64(-1);
  if (!reference_rank(reference))
    return LLVMGetOperand(reference->marker, MARKER_BYTES);
  if (type_class(reference->type) != TYPE_ARRAY)
    return ir_int64(-1);
  Value whole = variable_build_bytes(NULL, reference->type);
  return whole ? whole : ir_int64(-1);
}

static Value add_c_operand(const Construct *construct, const Reference *reference, unsigned action,
                           unsigned flags) {
  const Operand *named = reference->operand;
  if (action != ACCORD_USE_DEVICE && subscripted_pointer(reference))
    return add_element(construct, reference, subscripted_pointer(reference),
                       host_operand(named->text, subscripted_name(named), action, flags));
  int64_t rank = reference_rank(reference);
  bool has_holder = reference->kind == REFERENCE_POINTER && reference->address;
  Value holder = has_holder ? reference->address : ir_null();
  Value origin = LLVMGetOperand(reference->marker, MARKER_ORIGIN);
  Value bytes = build_whole_bytes(reference);
  if (!rank && !reference->address) {
    diagnose_error(construct->directive->location, "`%s` is not a variable", named->text);
  } else if (!rank && has_holder) {
    flags |= ACCORD_OPERAND_POINTER;
    origin = ir_load(ir_pointer, holder);
  } else if (!rank) {
    origin = reference->address;
  }
  if (named->has_declared_size)
    flags |= ACCORD_OPERAND_DECLARED_SIZE;
  Value operand = host_operand(named->text, named->base, action, flags);
  return ir_call("accord_add_section", ir_i32, construct->handle, operand, holder, origin, bytes,
                 ir_int32(rank), build_dimensions(reference));
}

static Value add_fortran_operand(const Construct *construct, const Reference *reference,
                                 unsigned action, unsigned flags) {
  Value holder = ir_null(), whole = LLVMGetOperand(reference->marker, MARKER_WHOLE);
  if (reference->kind == REFERENCE_DESCRIPTOR) {
    holder = reference_rebuild(reference->address, construct);
    // What is declared may not be allocated yet, so the runtime is given the descriptor itself.
    if (construct->directive->kind == DIRECTIVE_DECLARE)
      whole = holder;
  }
  return ir_call("accord_add_descriptor", ir_i32, construct->handle,
                 host_operand(reference->operand->text, reference->operand->base, action, flags),
                 holder, whole, LLVMGetOperand(reference->marker, MARKER_PART));
}

static Value add_operand(const Construct *construct, const Reference *reference, unsigned action,
                         unsigned flags) {
  if (unit_is_fortran())
    return add_fortran_operand(construct, reference, action, flags);
  return add_c_operand(construct, reference, action, flags);
}

// A global declare stands in a function that the user never wrote.
static const char *owner_name(const Construct *construct) {
  const Directive *directive = construct->directive;
  if (!directive->global)
    return function_name(ir_function_of(construct->open));
  return directive->module ? directive->module : directive->location.file;
}

static const char *prefix_of_clauses(DirectiveKind kind) {
  switch (kind) {
  case DIRECTIVE_UPDATE:
    return "update ";
  case DIRECTIVE_ENTER_DATA:
    return "enter data ";
  case DIRECTIVE_EXIT_DATA:
    return "exit data ";
  default:
    return "";
  }
}

static void note_names(Construct *construct, const Reference *reference, const Clause *clause) {
  bool is_section = arrlen(reference->operand->bounds) > 0;
  if (reference->address && !(reference->kind == REFERENCE_POINTER && is_section))
    arrput(construct->named, reference->address);
  if (construct->directive->kind == DIRECTIVE_DECLARE && reference->address &&
      LLVMIsAGlobalVariable(reference->address))
    global_declare(reference->address);
  if (clause->kind != CLAUSE_FIRSTPRIVATE && clause->kind != CLAUSE_USE_DEVICE)
    info_add(owner_name(construct), construct->directive->location, "Generating %s%s(%s)",
             prefix_of_clauses(construct->directive->kind), clause_spelling(clause->kind),
             reference->operand->text);
}

// The block that a clause names as `/block/`, if the operand's bytes go with those of the block.
static Value whole_block(const Reference *reference, const Clause *clause) {
  bool is_by_member = clause->kind == CLAUSE_FIRSTPRIVATE || clause->kind == CLAUSE_USE_DEVICE ||
                      clause->kind == CLAUSE_DEVICEPTR || reference->kind == REFERENCE_DESCRIPTOR;
  if (!reference->operand->common || is_by_member)
    return NULL;
  return commons_block_of(reference->address);
}

// A block is one object, since another procedure may divide it differently. Leaves the builder
// where a member is added instead, if the program has mapped members one by one.
static void add_block(Construct *construct, const Reference *reference, Value block,
                      unsigned action, unsigned flags) {
  Value bytes = ir_int64(ir_size_of(LLVMGlobalGetValueType(block)));
  Value is_whole = LLVMBuildIsNull(
      ir_builder, ir_call("accord_is_scattered", ir_i32, construct->handle, block, bytes), "");
  const Operand *operand = reference->operand;
  if (operand == construct->directive->operands || operand[-1].clause != operand->clause ||
      !operand[-1].common || strcmp(operand[-1].common, operand->common) != 0) {
    const char *name = arena_format("/%s/", operand->common);
    Value next = ir_begin_if(is_whole);
    ir_call("accord_add_section", ir_i32, construct->handle,
            host_operand(name, name, action, flags), ir_null(), block, bytes, ir_int32(0),
            ir_null());
    ir_before(next);
  }
  ir_begin_if(LLVMBuildNot(ir_builder, is_whole, ""));
}

// What is resident in a common block outlasts the procedure that says so, and a routine cannot map
// anything itself.
static void hoist_declaration(const Construct *construct, const Reference *reference,
                              const Clause *clause) {
  Value global = reference->address, block = whole_block(reference, clause);
  if (construct->directive->kind != DIRECTIVE_DECLARE || construct->directive->global || !global ||
      !LLVMIsAGlobalVariable(global) || actions[clause->kind] > ACCORD_CREATE)
    return;
  if (!routine_of(ir_function_of(construct->open)) &&
      !(clause->kind == CLAUSE_DEVICE_RESIDENT && commons_block_of(global)))
    return;
  const char *name = reference->operand->base;
  if (block) {
    global = block;
    name = arena_format("/%s/", reference->operand->common);
  }
  global_declare_at_start(global, name, actions[clause->kind], construct->directive->location);
}

static unsigned flags_of(const Clause *clause) {
  unsigned flags = 0;
  if (clause->zero)
    flags |= ACCORD_OPERAND_ZERO;
  if (clause->readonly)
    flags |= ACCORD_OPERAND_READONLY;
  return flags;
}

static void lower_operand(Construct *construct, ptrdiff_t index) {
  const Clause *clause = construct_clause_of(construct, index);
  if (clause->kind == CLAUSE_PRIVATE || clause->kind == CLAUSE_REDUCTION)
    return;
  assert((actions[clause->kind] || clause->kind == CLAUSE_COPY) && "the clause has no action");
  Reference reference = reference_of(construct, index);
  if (clause->kind == CLAUSE_FIRSTPRIVATE && reference_is_scalar_variable(&reference))
    return;
  if (reference.operand->implicit && !reference_leads_elsewhere(&reference)) {
    marker_erase(reference.marker);
    construct->operands[index] = NULL;
    return;
  }
  ir_before(construct->open);
  construct->slots[index] = ir_alloca(ir_i32);
  ir_store(ir_int32(-1), construct->slots[index]);
  ir_before(reference.marker);
  unsigned flags = flags_of(clause);
  hoist_declaration(construct, &reference, clause);
  if (whole_block(&reference, clause))
    add_block(construct, &reference, whole_block(&reference, clause), actions[clause->kind], flags);
  Value slot = add_operand(construct, &reference, actions[clause->kind], flags);
  ir_store(slot, construct->slots[index]);
  if (clause->kind != CLAUSE_FIRSTPRIVATE)
    note_names(construct, &reference, clause);
}

// The operand has no number where its marker was skipped.
static Value build_device_address(const Construct *construct, ptrdiff_t index, Value host) {
  Value result = ir_alloca(ir_pointer), slot = ir_load(ir_i32, construct->slots[index]);
  ir_store(host, result);
  Value next = ir_begin_if(ir_compare(LLVMIntSGE, slot, ir_int32(0)));
  ir_store(ir_call("accord_translate", ir_pointer, construct->handle, slot), result);
  ir_before(next);
  return ir_load(ir_pointer, result);
}

static void use_device(const Construct *construct, ptrdiff_t index) {
  Reference reference = reference_of(construct, index);
  if (!reference.address) {
    diagnose_error(construct->directive->location, "`%s` cannot be in use_device",
                   reference.operand->text);
    return;
  }
  ir_before(construct->begin);
  Value address = reference_rebuild(reference.address, construct), replacement;
  int64_t bytes = type_bytes(reference.type);
  if (reference.kind == REFERENCE_OBJECT) {
    replacement = build_device_address(construct, index, address);
    variable_add(replacement, (Variable){.name = reference.operand->base, .type = reference.type});
  } else {
    Type type =
        reference.kind == REFERENCE_POINTER ? ir_pointer : reference_descriptor_type(&reference);
    replacement = ir_alloca(type);
    bytes = ir_size_of(type);
    ir_store(host_load_optional(type, address), replacement);
    ir_store(build_device_address(construct, index, ir_load(ir_pointer, replacement)), replacement);
    variable_add(replacement, (Variable){reference.operand->base, reference.type,
                                         .line = construct->directive->location.line});
  }
  members_redirect_on_host(construct_span(construct), address, bytes, replacement);
}

static void close_before(const Construct *construct, Value position) {
  ir_before(position);
  ir_call("accord_close", ir_void, construct->handle);
}

static void lower_ends(Construct *construct) {
  const Directive *directive = construct->directive;
  bool is_local_declare = directive->kind == DIRECTIVE_DECLARE && !directive->global;
  if (is_local_declare && unit_is_fortran()) {
    FOR_EACH_OF (block, ir_blocks_from(ir_block_of(construct->begin), NULL))
      if (ir_is(ir_terminator(block), LLVMRet))
        close_before(construct, ir_terminator(block));
  } else if (!is_local_declare && !construct_is_compute(construct) &&
             directive->kind != DIRECTIVE_DATA && directive->kind != DIRECTIVE_HOST_DATA) {
    close_before(construct, construct->begin);
  }
  FOR_EACH (end, construct->ends) {
    ir_after(end);
    ir_call("accord_close", ir_void, construct->handle);
    if (!construct_is_compute(construct))
      ir_erase(end);
  }
}

// A routine has no constructs for which its data would have to be present.
static void lower_declare_in_routine(Construct *construct) {
  for (ptrdiff_t i = 0; i < arrlen(construct->directive->operands); i++) {
    if (!construct->operands[i])
      continue;
    Reference reference = reference_of(construct, i);
    hoist_declaration(construct, &reference, construct_clause_of(construct, i));
    note_names(construct, &reference, construct_clause_of(construct, i));
    marker_erase(construct->operands[i]);
  }
  FOR_EACH (end, construct->ends)
    ir_erase(end);
  ir_erase(construct->begin);
  ir_erase(construct->open);
  construct->open = NULL;
}

void host_calls_lower(Construct *construct) {
  const Directive *directive = construct->directive;
  assert(directive->kind != DIRECTIVE_LOOP && directive->kind != DIRECTIVE_ATOMIC);
  assert(!construct->handle && "it is lowered already");
  Value function = ir_function_of(construct->open);
  if (directive->kind == DIRECTIVE_DECLARE && routine_of(function)) {
    lower_declare_in_routine(construct);
    return;
  }
  ir_before(construct->open);
  construct->handle =
      ir_call("accord_open", ir_pointer, host_site_of_directive(directive, function));
  set_flags(construct);
  FOR_EACH (expression, directive->values)
    if (construct->values[expression_index])
      lower_value(construct, expression, construct->values[expression_index]);
  for (ptrdiff_t i = 0; i < arrlen(directive->operands); i++)
    if (construct->operands[i])
      lower_operand(construct, i);
  ir_before(construct->begin);
  construct->enter = ir_call("accord_enter", ir_void, construct->handle);
  for (ptrdiff_t i = 0; i < arrlen(directive->operands); i++) {
    ClauseKind kind = construct_clause_of(construct, i)->kind;
    if (construct->slots[i] && kind == CLAUSE_USE_DEVICE)
      use_device(construct, i);
    if (construct->slots[i] && kind != CLAUSE_FIRSTPRIVATE)
      marker_erase(construct->operands[i]);
  }
  lower_ends(construct);
  ir_erase(construct->open);
  construct->open = construct->handle;
  if (!construct_is_compute(construct))
    ir_erase(construct->begin);
}
