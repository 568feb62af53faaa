// Decides what part of a variable is to be private, and builds what stands in for it.
#include "middle/constructs/privatee.h"

#include "middle/constructs/measure.h"
#include "middle/constructs/members.h"
#include "middle/intrinsics.h"
#include "middle/markers.h"
#include "middle/overlay.h"

#include <assert.h>
#include <strings.h>
#include <sys/param.h>

typedef struct StandIn {
  const char *base;
  Value variable;
} StandIn;

bool clause_is_private(ClauseKind kind) {
  return kind == CLAUSE_PRIVATE || kind == CLAUSE_FIRSTPRIVATE || kind == CLAUSE_REDUCTION;
}

static Metadata element_of(const Reference *reference) {
  Metadata type = reference->type;
  if (reference->kind != REFERENCE_OBJECT)
    type = type_element(type);
  return type_class(type) == TYPE_ARRAY ? type_element(type) : type;
}

static bool same_text(const char *first, const char *second) {
  if (unit_is_fortran())
    return strcasecmp(first, second) == 0;
  return text_equals(first, second);
}

static bool has_sibling(const Construct *construct, const Operand *own) {
  const Directive *directive = construct->directive;
  FOR_EACH (other, directive->operands)
    if (&directive->operands[other_index] != own && same_text(other.base, own->base) &&
        clause_is_private(directive->clauses[other.clause].kind))
      return true;
  return false;
}

bool privatees_are_siblings(const Privatee *first, const Privatee *second) {
  return first->has_rest && second->has_rest &&
         same_text(first->reference.operand->base, second->reference.operand->base);
}

// The operand of the nearest data clause for the same array, or null.
static const Operand *mapping_of(const Construct *construct, const Operand *own) {
  for (; construct; construct = construct->parent)
    FOR_EACH (other, construct->directive->operands)
      if (!other.implicit && same_text(other.base, own->base) &&
          !clause_is_private(construct_clause_of(construct, other_index)->kind))
        return &construct->directive->operands[other_index];
  return NULL;
}

static bool has_default(const Construct *construct) {
  while (construct && !construct_has(construct, CLAUSE_DEFAULT))
    construct = construct->parent;
  return construct;
}

// A section is also the way to say how long a work array is, whose original need not be on the
// device at all. That is so if nothing points to other elements being there.
static bool has_rest(const Privatee *privatee, const Construct *construct, const Section *whole) {
  const Operand *operand = privatee->reference.operand, *mapped = mapping_of(construct, operand);
  Value all = whole->element_bytes ? section_build_span(whole) : NULL;
  bool is_sized = LLVMIsAConstantInt(privatee->bytes) && LLVMIsAConstantInt(all);
  if (!operand->bounds || (is_sized && privatee->bytes == all &&
                           measures_pack(&privatee->section).element_bytes == all))
    return false;
  // Clang aligns its accesses by the start of an array, and only an overlay takes that back.
  bool is_displaced = !unit_is_fortran() && privatee->reference.kind == REFERENCE_OBJECT &&
                      privatee->section.first != ir_int64(0);
  if (privatee->has_sibling || is_displaced || !privatee->section.dimensions)
    return true;
  if (mapped)
    return !same_text(mapped->text, operand->text);
  return privatee->clause == CLAUSE_REDUCTION || (is_sized && !has_default(construct));
}

// Clang's accesses claim the alignment of the variable itself, and flang's that of their type.
static unsigned alignment_of(const Privatee *privatee) {
  const Reference *reference = &privatee->reference;
  unsigned alignment = type_alignment(element_of(reference));
  if (reference->kind != REFERENCE_OBJECT || unit_is_fortran())
    return alignment;
  Value address = reference->address;
  unsigned own = type_alignment(reference->type);
  if (LLVMIsAAllocaInst(address) || LLVMIsAGlobalVariable(address))
    own = LLVMGetAlignment(address);
  return MAX(own, alignment);
}

// It is tested outside the construct, where that does not count as a use of the data.
static void note_presence(Privatee *privatee, const Construct *construct) {
  Value root = ir_base_of(privatee->reference.address);
  if (!privatee->reference.operand->optional || variable_storage_type(root))
    return;
  if (LLVMIsAInstruction(root))
    ir_after(root);
  else
    ir_at_entry(ir_function_of(construct->begin));
  privatee->is_present = LLVMBuildIsNotNull(ir_builder, root, "");
  privatee->may_be_null = privatee->reference.kind == REFERENCE_DESCRIPTOR &&
                          !construct_compute((Construct *)construct);
}

// An absent array's descriptor reads as zeroes.
static Value readable(const Privatee *privatee, Value variable) {
  if (!privatee->may_be_null)
    return variable;
  Type type = reference_descriptor_type(&privatee->reference);
  return ir_select(privatee->is_present, variable,
                   ir_global("accord.absent", LLVMConstNull(type), true));
}

// Nothing is read from what is absent, or combined into it.
static void empty_if_absent(Privatee *privatee) {
  if (privatee->clause == CLAUSE_FIRSTPRIVATE)
    privatee->bytes = ir_select(privatee->is_present, privatee->bytes, ir_int64(0));
  if (privatee->leaves && privatee->section.dimensions) {
    Dimension *outermost = &arrlast(privatee->section.dimensions);
    outermost->count = ir_select(privatee->is_present, outermost->count, ir_int64(0));
  }
}

// With no values to bring, the copy can be of the whole, and needs none of the original's gaps.
static void widen_to_whole(Privatee *privatee, const Section *whole) {
  const Reference *reference = &privatee->reference;
  Value end = ir_add(privatee->section.first, privatee->bytes);
  privatee->section = measures_pack(whole);
  Value *bytes = &privatee->section.element_bytes;
  // An internal procedure learns only as it runs that an array of its host has an assumed size.
  if (reference->operand->bounds && reference->kind == REFERENCE_OBJECT && !LLVMIsAConstant(*bytes))
    *bytes = ir_max(*bytes, end);
  privatee->bytes = *bytes;
}

static void measure(Privatee *privatee, const Construct *construct, Metadata element) {
  Reference *reference = &privatee->reference;
  note_presence(privatee, construct);
  ir_before(construct->begin);
  reference->address = reference_rebuild(reference->address, construct);
  Reference source = *reference;
  source.address = readable(privatee, reference->address);
  // A reduction works on each element. A plain copy may take contiguous elements as one.
  Value element_bytes = privatee->leaves ? ir_int64(type_bytes(element)) : NULL;
  Measures measures = measures_build(construct, &source, element_bytes);
  if (!measures.named.element_bytes)
    return;
  privatee->section = measures.named;
  privatee->bytes = section_build_span(&measures.named);
  privatee->has_sibling = has_sibling(construct, reference->operand);
  privatee->has_rest = has_rest(privatee, construct, &measures.whole);
  privatee->alignment = alignment_of(privatee);
  if (reference->kind == REFERENCE_DESCRIPTOR)
    privatee->descriptor = reference_descriptor_type(reference);
  if (privatee->is_present)
    empty_if_absent(privatee);
  if (privatee->clause == CLAUSE_PRIVATE && !privatee->has_rest && measures.whole.element_bytes)
    widen_to_whole(privatee, &measures.whole);
}

static bool refuse(const Construct *construct, const Reference *reference, const char *reason) {
  diagnose_error(construct->directive->location, "`%s` cannot be made private: %s",
                 reference->operand->text, reason);
  return false;
}

bool privatee_describe(Privatee *privatee, const Construct *construct, ptrdiff_t operand) {
  const Clause *clause = construct_clause_of(construct, operand);
  assert(clause_is_private(clause->kind));
  *privatee = (Privatee){reference_of(construct, operand), clause->kind};
  Reference *reference = &privatee->reference;
  if (reference->kind == REFERENCE_POINTER && !reference_rank(reference))
    reference->kind = REFERENCE_OBJECT;
  Metadata element = reference->address ? element_of(reference) : NULL;
  if (clause->kind == CLAUSE_REDUCTION &&
      !(privatee->leaves = leaves_find(construct, reference, element, clause->reduction)))
    return false;
  bool is_table =
      !unit_is_fortran() && reference_rank(reference) > 1 && type_class(element) == TYPE_POINTER;
  if (is_table)
    return refuse(construct, reference, "it is a table of pointers");
  if (reference->address)
    measure(privatee, construct, element);
  if (!privatee->bytes)
    return refuse(construct, reference, "its size is not known");
  return true;
}

bool privatee_is_scalar(const Privatee *privatee) {
  TypeClass class = type_class(privatee->reference.type);
  if (class == TYPE_UNKNOWN)
    return variable_is_scalar(privatee->reference.address);
  return privatee->reference.kind == REFERENCE_OBJECT &&
         (class == TYPE_NUMBER || class == TYPE_POINTER);
}

static Type storage_type(const Privatee *privatee) {
  int64_t bytes = LLVMConstIntGetSExtValue(privatee->bytes);
  Type type = variable_storage_type(privatee->reference.address);
  if (privatee->reference.kind == REFERENCE_OBJECT && type && ir_size_of(type) == bytes &&
      !(LLVMGetTypeKind(type) == LLVMArrayTypeKind && privatee_is_scalar(privatee)))
    return type;
  if (!privatee_is_scalar(privatee))
    return LLVMArrayType2(ir_i8, bytes);
  if (type_class(privatee->reference.type) == TYPE_POINTER)
    return ir_pointer;
  return type_of_stored_number(privatee->reference.type);
}

static Value named_as(const Privatee *privatee, Value address) {
  if (!variable_at(address))
    variable_add(address, (Variable){.name = privatee->reference.operand->base,
                                     .type = privatee->reference.type});
  return address;
}

static Value new_local(Type type, unsigned alignment) {
  Value memory = ir_alloca(type);
  if (ir_size_of(type) >= DESCRIPTOR_ALIGNMENT)
    alignment = MAX(alignment, DESCRIPTOR_ALIGNMENT);
  if (LLVMGetAlignment(memory) < alignment)
    LLVMSetAlignment(memory, alignment);
  return memory;
}

Value privatee_new_variable(const Privatee *privatee) {
  assert(LLVMIsAConstantInt(privatee->bytes));
  return named_as(privatee, new_local(storage_type(privatee), privatee->alignment));
}

Value privatee_new_storage(const Privatee *privatee, const Privatizer *privatizer) {
  Value memory = intrinsic_build(INTRINSIC_STORAGE, ir_pointer, privatizer->token, privatee->bytes);
  intrinsic_raise_alignment(memory, privatee->alignment);
  return memory;
}

static Value build_origin(const Privatee *privatee, Value variable) {
  return privatee->reference.kind == REFERENCE_OBJECT ? variable : ir_load(ir_pointer, variable);
}

Value privatee_build_origin(const Privatee *privatee) {
  return build_origin(privatee, readable(privatee, privatee->reference.address));
}

static Value build_private_origin(const Privatee *privatee, Value variable, Value copy) {
  if (!privatee->has_rest)
    return ir_offset(copy, ir_subtract(ir_int64(0), privatee->section.first));
  unsigned flags = 0;
  if (privatee->leaves)
    flags |= OVERLAY_REDUCES;
  if (privatee->has_sibling)
    flags |= OVERLAY_HAS_SIBLING;
  return overlay_build(build_origin(privatee, variable), copy, &privatee->section,
                       type_alignment(element_of(&privatee->reference)), flags);
}

// The original's base address is left out, since any use of it would have its data mapped. The copy
// of what is not allocated is not allocated either.
static void fill_descriptor(const Privatee *privatee, Value holder, Value variable, Value origin) {
  Value rest = ir_int64(DESCRIPTOR_ELEMENT_BYTES);
  Value bytes = ir_subtract(ir_int64(ir_size_of(privatee->descriptor)), rest);
  LLVMBuildMemCpy(ir_builder, ir_offset(holder, rest), DESCRIPTOR_ALIGNMENT,
                  ir_offset(variable, rest), DESCRIPTOR_ALIGNMENT, bytes);
  if (privatee->clause == CLAUSE_PRIVATE && !privatee->has_rest)
    measures_pack_descriptor(holder);
  if (privatee->clause != CLAUSE_REDUCTION && !privatee->reference.operand->bounds)
    origin = ir_select(LLVMBuildIsNotNull(ir_builder, ir_load(ir_pointer, variable), ""), origin,
                       ir_null());
  ir_store(origin, holder);
}

static Value build_stand_in(const Privatee *privatee, Value variable, Value copy) {
  Value origin = build_private_origin(privatee, variable, copy);
  if (privatee->reference.kind == REFERENCE_OBJECT)
    return named_as(privatee, origin);
  Type type = privatee->descriptor ? privatee->descriptor : ir_pointer;
  Value holder = named_as(privatee, new_local(type, 1));
  if (privatee->descriptor)
    fill_descriptor(privatee, holder, variable, origin);
  else
    ir_store(origin, holder);
  return holder;
}

// What an earlier clause put in the place of the same array, or null.
static Value earlier_stand_in(const Privatizer *privatizer, const Privatee *privatee) {
  Value found = NULL;
  FOR_EACH (stand_in, privatizer->stand_ins)
    if (privatee->has_rest && same_text(stand_in.base, privatee->reference.operand->base))
      found = stand_in.variable;
  return found;
}

// The marker of an `atomic` takes an address as a number too.
static bool is_tested_address(Value number) {
  if (!ir_is(number, LLVMPtrToInt))
    return false;
  FOR_EACH_OF (user, ir_users(number))
    if (!marker_name(user))
      return true;
  return false;
}

// Presence is told from the address, here and in the routines that get it.
static void keep_absent(const Privatizer *privatizer, const Privatee *privatee, Value stand_in) {
  FOR_EACH_OF (user, span_users(privatizer->span, stand_in)) {
    bool passes_on = ir_is(user, LLVMCall) && !marker_name(user) && !LLVMIsAIntrinsicInst(user) &&
                     intrinsic_of(user) == INTRINSIC_NONE;
    if (!passes_on && !ir_is(user, LLVMICmp) && !is_tested_address(user))
      continue;
    ir_before(user);
    ir_replace_operand(user, stand_in, ir_select(privatee->is_present, stand_in, ir_null()));
  }
}

// Of what is at the reference's address; -1 if only the running program knows.
static int64_t replaced_bytes(const Privatee *privatee) {
  if (privatee->descriptor)
    return ir_size_of(privatee->descriptor);
  return type_bytes(privatee->reference.type);
}

Value privatizer_substitute(Privatizer *privatizer, const Privatee *privatee, Value copy) {
  const Reference *reference = &privatee->reference;
  assert(!set_has(privatizer->span.members, LLVMGetInsertBlock(ir_builder)));
  Value earlier = earlier_stand_in(privatizer, privatee);
  Value original = earlier ? earlier : readable(privatee, reference->address);
  Value stand_in = build_stand_in(privatee, original, copy);
  arrput(privatizer->stand_ins, ((StandIn){reference->operand->base, stand_in}));
  if (earlier)
    span_replace(privatizer->span, earlier, stand_in);
  else
    members_redirect(privatizer->span, reference, replaced_bytes(privatee), stand_in);
  if (privatee->is_present)
    keep_absent(privatizer, privatee, stand_in);
  return stand_in;
}

Value privatizer_release(const Privatizer *privatizer, Value memory) {
  if (privatizer->exit) {
    ir_before(privatizer->exit);
    intrinsic_build(INTRINSIC_RELEASE, ir_void, memory);
  }
  ir_after(memory);
  return memory;
}
