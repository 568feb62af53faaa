// Takes the element of a reduction's variable apart into the numbers that are combined.
#include "middle/constructs/leaves.h"

#include "middle/operators.h"

typedef struct Finder {
  const Construct *construct;
  const Reference *reference;
  ReductionOperator operation;
  Leaf *leaves;
  const char *obstacle;
} Finder;

static bool holds_format(Type type, Type format) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind)
    return holds_format(LLVMGetElementType(type), format);
  for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
    if (holds_format(LLVMStructGetTypeAtIndex(type, i), format))
      return true;
  return type == format;
}

static bool is_stored_as(const Finder *finder, Type format) {
  Type storage = variable_storage_type(finder->reference->address);
  return storage && holds_format(storage, format);
}

static bool is_accessed_as(const Finder *finder, Type format) {
  FOR_EACH_OF (instruction, ir_instructions_of(construct_span(finder->construct).blocks))
    if (ir_address_of(instruction) && holds_format(ir_accessed_type(instruction), format))
      return true;
  return false;
}

// Where the debug info leaves two formats open, the variable's storage tells, or else the code.
static Type settle_format(Finder *finder, Type first, Type second) {
  bool (*const witnesses[])(const Finder *, Type) = {is_stored_as, is_accessed_as};
  for (size_t i = 0; i < COUNT_OF(witnesses); i++) {
    bool is_first = witnesses[i](finder, first);
    if (is_first != witnesses[i](finder, second))
      return is_first ? first : second;
  }
  finder->obstacle = "as two real formats of its size could be meant";
  return first;
}

static bool suits(ReductionOperator operation, NumberKind kind) {
  if (kind == NUMBER_COMPLEX)
    return operation == REDUCTION_MULTIPLY;
  return kind != NUMBER_REAL || operation < REDUCTION_BIT_AND || operation > REDUCTION_BIT_XOR;
}

static bool add_leaf(Finder *finder, int64_t offset, Type type, NumberKind kind, unsigned bits) {
  Value code = reduction_code_of_width(finder->operation, kind, bits);
  arrput(finder->leaves, ((Leaf){offset, type, code}));
  return suits(finder->operation, kind) && ir_size_of(type) <= ir_size_of(bits_type());
}

static bool add_number(Finder *finder, Metadata number, int64_t offset) {
  NumberKind kind;
  Type type = type_of_number(number, &kind);
  Type part = kind == NUMBER_COMPLEX ? LLVMGetElementType(type) : type;
  if (type_other_format(number))
    part = settle_format(finder, part, type_other_format(number));
  if (kind != NUMBER_COMPLEX)
    return add_leaf(finder, offset, part, kind, type_narrowed_bits(number));
  bool is_integer = LLVMGetTypeKind(part) == LLVMIntegerTypeKind;
  if (finder->operation != REDUCTION_ADD)
    return !is_integer && add_leaf(finder, offset, LLVMVectorType(part, 2), kind, 0);
  kind = is_integer ? NUMBER_SIGNED : NUMBER_REAL;
  return add_leaf(finder, offset, part, kind, 0) &&
         add_leaf(finder, offset + ir_size_of(part), part, kind, 0);
}

static bool add_leaves(Finder *finder, Metadata type, int64_t offset) {
  if (type_class(type) == TYPE_NUMBER)
    return add_number(finder, type, offset);
  if (type_class(type) == TYPE_ARRAY) {
    int64_t stride = type_bytes(type_element(type));
    for (int64_t done = 0; done < type_bytes(type); done += stride)
      if (!add_leaves(finder, type_element(type), offset + done))
        return false;
    return true;
  }
  FOR_EACH_OF (member, type_members(type))
    if (member.is_bit_field || !add_leaves(finder, member.type, offset + member.offset))
      return false;
  return type_class(type) == TYPE_RECORD && !type_is_union(type);
}

Leaf *leaves_find(const Construct *construct, const Reference *reference, Metadata element,
                  ReductionOperator operation) {
  Finder finder = {construct, reference, operation, NULL, NULL};
  if (!add_leaves(&finder, element, 0) || !finder.leaves)
    finder.obstacle = "given its type";
  if (!finder.obstacle)
    return finder.leaves;
  diagnose_error(construct->directive->location, "`%s` cannot be reduced with `%s`, %s",
                 reference->operand->text, reduction_spelling(operation), finder.obstacle);
  return NULL;
}
