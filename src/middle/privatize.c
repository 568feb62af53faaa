// Gives the variables in private, firstprivate and reduction clauses their own storage.
#include "middle/privatize.h"

#include "middle/intrinsics.h"
#include "middle/reference.h"
#include "middle/routines.h"

#include <llvm-c/DebugInfo.h>

// One number within an element of a reduction.
typedef struct Leaf {
  int64_t offset;
  Type type;
  NumberKind kind;
} Leaf;

typedef struct Privatee {
  Reference reference;
  ReductionOperator operation;
  Value start, bytes; // of the private data, from the origin
  Value first, count; // the bytes before the elements to reduce, and their number
  Value stride;
  Leaf *leaves;
  Type descriptor;
} Privatee;

typedef struct Scope {
  Construct *construct, **all;
  Span span;
  Value token;
  Value entry, exit; // where private data is set up and finished; exit is null if never reached
} Scope;

bool variable_is_mapped(Value address, const Construct *construct, Construct **all) {
  if (variable_at(address) && variable_at(address)->is_declared)
    return true;
  for (; construct; construct = construct->parent)
    FOR_EACH (named, construct->named)
      if (named == address)
        return true;
  FOR_EACH (other, all)
    if (other->directive->kind == DIRECTIVE_DECLARE)
      FOR_EACH (named, other->named)
        if (named == address)
          return true;
  return false;
}

static bool add_leaves(Privatee *privatee, Metadata type, int64_t offset) {
  if (type_class(type) == TYPE_ARRAY) {
    int64_t stride = type_bytes(type_element(type));
    for (int64_t done = 0; done < type_bytes(type); done += stride)
      if (!add_leaves(privatee, type_element(type), offset + done))
        return false;
    return true;
  }
  FOR_EACH_OF (member, type_members(type))
    if (member.is_bit_field || !add_leaves(privatee, member.type, offset + member.offset))
      return false;
  if (type_class(type) != TYPE_NUMBER)
    return type_class(type) == TYPE_RECORD;
  Leaf leaf = {.offset = offset};
  leaf.type = type_of_number(type, &leaf.kind);
  if (leaf.kind == NUMBER_COMPLEX && privatee->operation == REDUCTION_ADD) {
    leaf = (Leaf){offset, LLVMGetElementType(leaf.type), NUMBER_REAL};
    arrput(privatee->leaves, leaf);
    leaf.offset += ir_size_of(leaf.type);
  }
  arrput(privatee->leaves, leaf);
  bool is_bitwise =
      privatee->operation >= REDUCTION_BIT_AND && privatee->operation <= REDUCTION_BIT_XOR;
  if (leaf.kind == NUMBER_COMPLEX)
    return privatee->operation == REDUCTION_MULTIPLY && ir_size_of(leaf.type) <= 16;
  return !(is_bitwise && leaf.kind == NUMBER_REAL);
}

static Value field(Value descriptor, unsigned index) {
  return LLVMBuildExtractValue(ir_builder, descriptor, index, "");
}

static Value build_element_count(Value descriptor) {
  Value count = ir_int64(1);
  for (int i = 0; i < descriptor_rank(LLVMTypeOf(descriptor)); i++)
    count = ir_multiply(count, field(field(field(descriptor, DESCRIPTOR_FIELD_DIMENSIONS), i), 1));
  return count;
}

// Elements outside a section of one dimension need not be present, so a reduction leaves them
// alone.
static void narrow_to_section(Privatee *privatee, const Construct *construct) {
  Value part = descriptor_temporary(LLVMGetOperand(privatee->reference.marker, MARKER_PART));
  Value whole = descriptor_temporary(LLVMGetOperand(privatee->reference.marker, MARKER_WHOLE));
  int rank = part && whole ? descriptor_rank(LLVMGetAllocatedType(part)) : -1;
  if (rank != 0 && rank != 1)
    return;
  Value start = reference_rebuild(descriptor_field(part, 0), construct);
  Value origin = reference_rebuild(descriptor_field(whole, 0), construct);
  privatee->first = ir_subtract(ir_resize(start, ir_i64), ir_resize(origin, ir_i64));
  privatee->count =
      rank ? reference_rebuild(descriptor_field(part, DESCRIPTOR_DIMENSIONS + 8), construct)
           : ir_int64(1);
  if (rank)
    privatee->stride =
        reference_rebuild(descriptor_field(part, DESCRIPTOR_DIMENSIONS + 16), construct);
}

static void measure_fortran(Privatee *privatee, const Construct *construct) {
  Reference *reference = &privatee->reference;
  if (reference->kind == REFERENCE_DESCRIPTOR) {
    privatee->descriptor = reference_descriptor_type(reference);
    Value descriptor = ir_load(privatee->descriptor, reference->address);
    privatee->stride = field(descriptor, 1);
    privatee->count = ir_max(build_element_count(descriptor), ir_int64(0));
    privatee->bytes = ir_multiply(privatee->count, privatee->stride);
  } else {
    bool is_whole =
        variable_at(reference->address) && variable_at(reference->address)->type == reference->type;
    privatee->bytes = variable_build_bytes(is_whole ? reference->address : NULL, reference->type);
    if (privatee->bytes && privatee->stride)
      privatee->count = LLVMBuildSDiv(ir_builder, privatee->bytes, privatee->stride, "");
  }
  if (privatee->leaves)
    narrow_to_section(privatee, construct);
}

static void measure_c(Privatee *privatee) {
  Reference *reference = &privatee->reference;
  int64_t rank = reference_rank(reference);
  Value section[3] = {ir_int64(0), ir_int64(1), LLVMGetOperand(reference->marker, MARKER_BYTES)};
  Value end = section[2];
  for (int64_t depth = 0; depth < rank; depth++) {
    reference_build_subscript(reference, depth, section);
    Value last = ir_multiply(ir_add(section[0], section[1]), section[2]);
    end = ir_add(privatee->first, last);
    privatee->first = ir_add(privatee->first, ir_multiply(section[0], section[2]));
    if (section[1] != ir_int64(1))
      break;
  }
  if (privatee->stride)
    privatee->count =
        LLVMBuildSDiv(ir_builder, ir_subtract(end, privatee->first), privatee->stride, "");
  if (reference->kind == REFERENCE_POINTER && rank == 0)
    reference->kind = REFERENCE_OBJECT;
  if (reference->kind == REFERENCE_POINTER) {
    privatee->start = privatee->first;
    privatee->bytes = ir_subtract(end, privatee->first);
  } else {
    int64_t bytes = type_bytes(reference->type);
    privatee->bytes =
        bytes >= 0 ? ir_int64(bytes) : variable_build_bytes(reference->address, reference->type);
    privatee->bytes = privatee->bytes ? privatee->bytes : end;
  }
}

static Metadata element_of(const Reference *reference) {
  Metadata type = reference->type;
  if (reference->kind == REFERENCE_DESCRIPTOR ||
      (reference->kind == REFERENCE_POINTER && reference_rank(reference)))
    type = type_element(type);
  return type_class(type) == TYPE_ARRAY ? type_element(type) : type;
}

// Builds the sizes where the operand is evaluated.
static bool describe(Privatee *privatee, const Construct *construct, ptrdiff_t operand) {
  const Clause *clause = construct_clause_of(construct, operand);
  *privatee = (Privatee){reference_of(construct, operand), clause->reduction, .start = ir_int64(0),
                         .first = ir_int64(0)};
  const char *text = privatee->reference.operand->text;
  Metadata element = privatee->reference.address ? element_of(&privatee->reference) : NULL;
  if (clause->kind == CLAUSE_REDUCTION && !add_leaves(privatee, element, 0)) {
    diagnose_error(construct->directive->location,
                   "`%s` cannot be reduced with `%s`, given its type", text,
                   reduction_spelling(clause->reduction));
    return false;
  }
  privatee->stride = privatee->leaves ? ir_int64(type_bytes(element)) : NULL;
  bool is_table = !unit_is_fortran() && reference_rank(&privatee->reference) > 1 &&
                  type_class(element) == TYPE_POINTER;
  ir_before(construct->begin);
  if (privatee->reference.address && !is_table) {
    privatee->reference.address = reference_rebuild(privatee->reference.address, construct);
    if (unit_is_fortran())
      measure_fortran(privatee, construct);
    else
      measure_c(privatee);
  }
  if (!privatee->bytes)
    diagnose_error(construct->directive->location, "`%s` cannot be made private: %s", text,
                   is_table ? "it is a table of pointers" : "its size is not known");
  return privatee->bytes;
}

static bool is_scalar(const Privatee *privatee) {
  TypeClass class = type_class(privatee->reference.type);
  if (class == TYPE_UNKNOWN)
    return variable_is_scalar(privatee->reference.address);
  return privatee->reference.kind == REFERENCE_OBJECT &&
         (class == TYPE_NUMBER || class == TYPE_POINTER);
}

static Value new_variable(const Privatee *privatee, Type type) {
  Value memory = ir_alloca(type);
  if (ir_size_of(type) >= 8 && LLVMGetAlignment(memory) < 8)
    LLVMSetAlignment(memory, 8);
  Variable variable = {.name = privatee->reference.operand->base, .type = privatee->reference.type};
  variable_add(memory, variable);
  return memory;
}

static void start_lifetime(Value memory, Value position) {
  ir_before(position);
  ir_intrinsic("llvm.lifetime.start", ir_pointer, IR_LIST(memory));
}

static Value build_origin(const Privatee *privatee) {
  Value address = privatee->reference.address;
  return privatee->reference.kind == REFERENCE_OBJECT ? address : ir_load(ir_pointer, address);
}

// The variable that stands for the original inside, given private data for it.
static Value wrap_data(const Privatee *privatee, Value data) {
  Value origin = ir_offset(data, ir_subtract(ir_int64(0), privatee->start));
  if (privatee->reference.kind == REFERENCE_OBJECT) {
    if (!variable_at(origin))
      variable_add(origin, (Variable){.name = privatee->reference.operand->base,
                                      .type = privatee->reference.type});
    return origin;
  }
  if (privatee->reference.kind == REFERENCE_POINTER) {
    Value pointer = new_variable(privatee, ir_pointer);
    ir_store(origin, pointer);
    return pointer;
  }
  Value descriptor = new_variable(privatee, privatee->descriptor);
  Value original = ir_load(privatee->descriptor, privatee->reference.address);
  ir_store(LLVMBuildInsertValue(ir_builder, original, origin, 0, ""), descriptor);
  return descriptor;
}

// The code that sets up private data uses the originals, so it lies outside the span being changed.
static void substitute(const Scope *scope, const Privatee *privatee, Value replacement) {
  const Reference *reference = &privatee->reference;
  int64_t bytes =
      privatee->descriptor ? ir_size_of(privatee->descriptor) : type_bytes(reference->type);
  reference_redirect(scope->span, reference->address, bytes, replacement);
}

static Value build_storage(const Scope *scope, Value memory) {
  if (scope->exit) {
    ir_before(scope->exit);
    intrinsic_build(INTRINSIC_RELEASE, ir_void, memory);
  }
  ir_after(memory);
  return memory;
}

// Nothing may change a loop index, so calls can take a copy and leave the index in a register.
static void pass_index_by_copy(const Scope *scope, Value index) {
  FOR_EACH_OF (user, ir_users(index)) {
    if (!unit_is_fortran() || !ir_is(user, LLVMCall) || marker_name(user) ||
        ir_calls_prefix(user, "llvm.") || scope->construct->directive->kind != DIRECTIVE_LOOP)
      continue;
    ir_before(user);
    Value copy = ir_alloca(LLVMGetAllocatedType(index));
    ir_store(ir_load(LLVMGetAllocatedType(index), index), copy);
    ir_replace_operand(user, index, copy);
  }
}

static Type storage_type(const Privatee *privatee, int64_t bytes) {
  Type type = variable_storage_type(privatee->reference.address);
  NumberKind kind;
  if (privatee->reference.kind == REFERENCE_OBJECT && type && ir_size_of(type) == bytes &&
      !(LLVMGetTypeKind(type) == LLVMArrayTypeKind && is_scalar(privatee)))
    return type;
  if (is_scalar(privatee))
    return type_class(privatee->reference.type) == TYPE_POINTER
               ? ir_pointer
               : type_of_number(privatee->reference.type, &kind);
  return LLVMArrayType2(ir_i8, bytes);
}

static void make_private(const Scope *scope, const Privatee *privatee) {
  int64_t bytes;
  ir_before(scope->entry);
  if (!ir_constant_of(privatee->bytes, &bytes)) {
    Value data = build_storage(
        scope, intrinsic_build(INTRINSIC_STORAGE, ir_pointer, scope->token, privatee->bytes));
    substitute(scope, privatee, wrap_data(privatee, data));
    return;
  }
  Value data = new_variable(privatee, storage_type(privatee, bytes));
  bool is_plain = privatee->reference.kind == REFERENCE_OBJECT;
  // An index lives across iterations. Anything else starts afresh in each.
  Value start = scope->construct->body && !privatee->reference.operand->implicit
                    ? scope->construct->body
                    : scope->entry;
  if (!is_plain && start != scope->entry) {
    data = build_storage(
        scope, intrinsic_build(INTRINSIC_STORAGE, ir_pointer, scope->token, privatee->bytes));
    substitute(scope, privatee, wrap_data(privatee, data));
    return;
  }
  substitute(scope, privatee, wrap_data(privatee, data));
  if (privatee->reference.operand->implicit)
    pass_index_by_copy(scope, data);
  else if (!is_scalar(privatee))
    start_lifetime(data, start);
}

static void make_firstprivate(const Scope *scope, const Privatee *privatee, ptrdiff_t operand) {
  Construct *construct = scope->construct;
  ir_before(construct->begin);
  Value source = ir_call("accord_translate", ir_pointer, construct->handle,
                         ir_load(ir_i32, construct->slots[operand]));
  set_add(&construct->device_values, source);
  // Of an array, only the section is on the device.
  Value first = privatee->reference.kind == REFERENCE_OBJECT && !unit_is_fortran()
                    ? privatee->first
                    : privatee->start;
  Privatee section = *privatee;
  section.start = first;
  if (!unit_is_fortran() && privatee->reference.kind == REFERENCE_OBJECT &&
      reference_rank(&privatee->reference)) {
    Value parts[3];
    reference_build_subscript(&privatee->reference, 0, parts);
    section.bytes = ir_multiply(parts[1], parts[2]);
  }
  ir_before(scope->entry);
  Value data =
      intrinsic_build(INTRINSIC_COPY_OF, ir_pointer, ir_offset(source, first), section.bytes);
  substitute(scope, privatee, wrap_data(&section, build_storage(scope, data)));
}

static bool in_parallel_loop(const Construct *construct) {
  for (const Construct *outer = construct->parent; outer; outer = outer->parent)
    if (outer->directive->kind == DIRECTIVE_LOOP && !construct_has(outer, CLAUSE_SEQ))
      return true;
  return false;
}

// Whether a reduction's result goes to memory that all gangs share, rather than to a gang's own
// copy.
static bool target_is_shared(const Scope *scope, const Privatee *privatee) {
  Construct *compute = construct_compute(scope->construct);
  Value address = privatee->reference.address, root = ir_base_of(address);
  if (!compute)
    return false;
  FOR_EACH (outer, scope->construct->parent ? scope->construct->parent->reductions : NULL)
    if (outer.reference.address == address)
      return false;
  if (compute == scope->construct || privatee->reference.kind != REFERENCE_OBJECT)
    return true;
  if (set_has(compute->firstprivates, address) || intrinsic_of(root) != INTRINSIC_NONE ||
      span_owns(construct_span(compute), compute, root))
    return false;
  if (!is_scalar(privatee) || !variable_at(address) ||
      variable_is_mapped(address, compute, scope->all))
    return true;
  return compute->directive->kind != DIRECTIVE_KERNELS && !in_parallel_loop(scope->construct);
}

static Value leaf_access(Value access, const Leaf *leaf) {
  if (leaf->kind == NUMBER_COMPLEX)
    LLVMSetAlignment(access, (unsigned)ir_size_of(leaf->type) / 2);
  return access;
}

static void reduce_scalar(const Scope *scope, const Leaf *leaf, Value code, Value own, Value to,
                          bool shared) {
  Value identity = reduction_identity(code, leaf->type), offset = ir_int64(leaf->offset);
  ir_before(scope->entry);
  leaf_access(ir_store(identity, ir_offset(own, offset)), leaf);
  if (!scope->exit)
    return;
  ir_before(scope->exit);
  to = ir_offset(to, offset);
  Value part = leaf_access(ir_load(leaf->type, ir_offset(own, offset)), leaf);
  if (scope->token != NO_LOOP) {
    Value old = shared ? identity : leaf_access(ir_load(leaf->type, to), leaf);
    part = intrinsic_build(INTRINSIC_FOLD, leaf->type, scope->token, code, old, part);
  }
  if (shared)
    intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, code, to, part);
  else
    leaf_access(ir_store(part, to), leaf);
}

static void reduce_array(const Scope *scope, const Privatee *privatee, const Leaf *leaf, Value code,
                         Value own, Value to, bool shared) {
  Value sample = LLVMConstNull(leaf->type), offset = ir_int64(leaf->offset);
  ir_before(scope->entry);
  own = ir_offset(own, offset);
  to = ir_offset(to, offset);
  intrinsic_build(INTRINSIC_FILL, ir_void, scope->token, code, own, privatee->count,
                  privatee->stride, sample);
  if (!scope->exit)
    return;
  ir_before(scope->exit);
  intrinsic_build(INTRINSIC_FOLD_MEMORY, ir_void, scope->token, code, own, privatee->count,
                  privatee->stride, sample, to, ir_bool(shared));
}

static void make_reduction(const Scope *scope, Privatee privatee) {
  bool shared = target_is_shared(scope, &privatee);
  // One element of a larger array needs no more than one element's storage.
  bool is_single = privatee.count == ir_int64(1);
  ir_before(scope->entry);
  Value to = ir_offset(build_origin(&privatee), privatee.first), data;
  Privatee section = privatee;
  if (is_single && privatee.reference.kind == REFERENCE_OBJECT &&
      privatee.bytes == privatee.stride) {
    data =
        new_variable(&privatee, storage_type(&privatee, LLVMConstIntGetSExtValue(privatee.stride)));
    ir_tag(data, TAG_PER_LANE, NULL);
  } else {
    section.start = privatee.first;
    data = intrinsic_build(INTRINSIC_STORAGE, ir_pointer, scope->token,
                           ir_multiply(privatee.count, privatee.stride));
    is_single = false;
  }
  Value replacement = wrap_data(&section, data);
  substitute(scope, &privatee, replacement);
  FOR_EACH (leaf, privatee.leaves) {
    Value code = reduction_code(privatee.operation, leaf.kind);
    if (is_single)
      reduce_scalar(scope, &leaf, code, data, to, shared);
    else
      reduce_array(scope, &privatee, &leaf, code, data, to, shared);
  }
  if (!is_single)
    build_storage(scope, data);
  privatee.reference.address = replacement;
  arrput(scope->construct->reductions, privatee);
}

// A loop inside a reduction takes part in it without saying so.
static void inherit_reductions(const Scope *scope) {
  Construct *construct = scope->construct;
  if (construct->directive->kind != DIRECTIVE_LOOP || !construct->parent)
    return;
  FOR_EACH (outer, construct->parent->reductions) {
    if (construct_has(construct, CLAUSE_SEQ))
      arrput(construct->reductions, outer);
    else if (is_scalar(&outer) && span_uses(scope->span, outer.reference.address))
      make_reduction(scope, outer);
  }
}

// Flang gives the locals of a block construct the scope of the whole function.
static void scope_block_locals(const Scope *scope) {
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(scope->span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction)) {
      const Variable *variable = LLVMIsAAllocaInst(operand) ? variable_at(operand) : NULL;
      if (variable && variable->line && type_class(variable->type) != TYPE_NUMBER &&
          set_add(&seen, operand) && !span_has(scope->span, operand) &&
          variable->line > scope->construct->directive->location.line &&
          span_owns(scope->span, scope->construct, operand)) {
        bool is_inner = false;
        FOR_EACH (other, scope->all)
          is_inner |= other->parent == scope->construct &&
                      other->directive->kind == DIRECTIVE_LOOP &&
                      variable->line > other->directive->location.line &&
                      variable->line <= other->directive->end_line;
        if (!is_inner)
          start_lifetime(operand, scope->construct->body ? scope->construct->body : scope->entry);
      }
    }
}

// Leaves an empty block at each end of the construct, outside the span that is returned.
static Scope open_scope(Construct *construct, Construct **all) {
  Scope scope = {construct, all, construct_span(construct), NO_LOOP, NULL, NULL};
  scope.entry = ir_terminator(shim_split_edge(ir_block_of(construct->begin), scope.span.blocks[0]));
  LLVMInstructionSetDebugLoc(scope.entry, LLVMInstructionGetDebugLoc(construct->begin));
  if (construct->ends) {
    Block last = ir_block_of(construct->ends[0]);
    shim_split_block(construct->ends[0]);
    scope.exit = ir_terminator(last);
    LLVMInstructionSetDebugLoc(scope.exit, LLVMInstructionGetDebugLoc(construct->begin));
  }
  if (construct->directive->kind == DIRECTIVE_LOOP) {
    const Directive *routine =
        construct_compute(construct) ? NULL : routine_of(ir_function_of(scope.entry));
    ir_before(scope.entry);
    scope.token = intrinsic_build(INTRINSIC_LOOP, ir_i32, ir_int32(construct->directive->id),
                                  ir_int32(routine ? (int64_t)routine->id : -1));
  }
  return scope;
}

static void close_loop(const Scope *scope) {
  Construct *construct = scope->construct;
  if (construct->body) {
    ir_before(construct->body);
    intrinsic_build(INTRINSIC_BODY, ir_void, scope->token);
    ir_erase(construct->body);
  }
  for (ptrdiff_t i = 0; i < arrlen(construct->directive->values); i++)
    if (construct->values[i])
      marker_erase(construct->values[i]);
  FOR_EACH (end, construct->ends)
    ir_erase(end);
  ir_erase(construct->open);
  ir_erase(construct->begin);
}

static bool is_private_clause(ClauseKind kind) {
  return kind == CLAUSE_PRIVATE || kind == CLAUSE_FIRSTPRIVATE || kind == CLAUSE_REDUCTION;
}

static void apply_clause(const Scope *scope, ptrdiff_t operand) {
  Construct *construct = scope->construct;
  ClauseKind kind = construct_clause_of(construct, operand)->kind;
  Privatee privatee;
  if (!describe(&privatee, construct, operand))
    return;
  if (kind == CLAUSE_REDUCTION) {
    make_reduction(scope, privatee);
  } else if (kind == CLAUSE_PRIVATE) {
    make_private(scope, &privatee);
  } else if (!construct->slots[operand] && construct_is_compute(construct)) {
    set_add(&construct->firstprivates, privatee.reference.address);
  } else if (construct_is_compute(construct)) {
    make_firstprivate(scope, &privatee, operand);
  } else {
    diagnose_error(construct->directive->location, "`local_init` is not supported");
  }
}

void privatize_construct(Construct *construct, Construct **all) {
  Scope scope = open_scope(construct, all);
  for (ptrdiff_t i = 0; i < arrlen(construct->directive->operands); i++)
    if (construct->operands[i] && is_private_clause(construct_clause_of(construct, i)->kind)) {
      apply_clause(&scope, i);
      marker_erase(construct->operands[i]);
    }
  inherit_reductions(&scope);
  if (unit_is_fortran())
    scope_block_locals(&scope);
  if (construct->directive->kind == DIRECTIVE_LOOP)
    close_loop(&scope);
}
