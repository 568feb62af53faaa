// Names each access by following its address through the types of the debug info.
#include "instrument/naming.h"

#include "abi/check.h"

#include "instrument/instrument.h"
#include "instrument/marks.h"
#include "middle/constructs/cuf.h"
#include "middle/markers.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// LLVM drops the tags that it does not know when it merges two loads. It keeps this one, which
// otherwise only matters to BPF.
#define TAG_NAMING "llvm.preserve.access.index"
#define TAG_SUBSCRIPT "accord.subscript"

enum { SUBPROGRAM_SCOPE = 1 }; // among the operands of its debug info

// One variable index of an address.
typedef struct Index {
  Value element;         // its getelementptr
  int64_t scale, before; // the constant offset of the address that it is added to
} Index;

// A walk from a base towards an address.
typedef struct Walk {
  const char *text; // null if nothing is known
  Metadata type;
  bool is_indirect; // members follow ->
  int64_t offset;   // what is left of the constant offset
  int64_t total;
  Index *terms; // list: what is left of the indices
  Naming naming;
  Value subscript; // the getelementptr that starts the last array's subscripts
} Walk;

static Naming **namings;
static ArrayShape **shapes;
static ptrdiff_t first_local_shape;
static bool has_regions;

void instrument_start(void) {
  namings = NULL;
  shapes = NULL;
  marks_start();
}

void number_attach(Value instruction, const char *tag, int64_t number) {
  ir_tag(instruction, tag, LLVMValueAsMetadata(ir_int64(number)));
}

int64_t number_of(Value instruction, const char *tag) {
  Value node = LLVMIsAInstruction(instruction) ? ir_get_tag(instruction, tag) : NULL;
  return node ? ir_constant_operand(node, 0) : -1;
}

Naming *naming_of(Value instruction) {
  int64_t number = number_of(instruction, TAG_NAMING);
  return number < 0 ? NULL : namings[number];
}

static Naming *keep(Naming naming) {
  Naming *kept = ARENA_NEW(Naming);
  *kept = naming;
  return kept;
}

void naming_attach(Value instruction, Naming naming) {
  number_attach(instruction, TAG_NAMING, arrlen(namings));
  arrput(namings, keep(naming));
}

const char *naming_stem(Value value) {
  return arena_copy(ir_name(value), strcspn(ir_name(value), "."));
}

Value naming_shape_key(const ArrayShape *shape) {
  return ir_int64((int64_t)(stbds_hash_string((char *)unit_options->source, 0) + shape->number));
}

Value naming_first_subscript(const Naming *naming, Value address) {
  for (; naming && naming->shape && ir_is(address, LLVMGetElementPtr);
       address = LLVMGetOperand(address, 0))
    if (number_of(address, TAG_SUBSCRIPT) == naming->shape->number)
      return address;
  return NULL;
}

Value naming_build_origin(const Naming *naming, Value address) {
  if (!naming->has_origin)
    return NULL;
  if (naming->is_constant)
    return ir_offset(address, ir_int64(naming->shift));
  Value element = naming_first_subscript(naming, address);
  return element ? ir_offset(LLVMGetOperand(element, 0), ir_int64(naming->shift)) : NULL;
}

static Dimension dimension_of(Metadata subrange) {
  ShimBound lower = shim_subrange_lower(subrange), count = shim_subrange_count(subrange);
  int64_t usual = lower.variable || lower.is_expression ? ACCORD_CHECK_UNKNOWN : unit_is_fortran();
  return (Dimension){lower.is_constant ? lower.constant : usual,
                     count.is_constant && count.constant >= 0 ? count.constant
                                                              : ACCORD_CHECK_UNKNOWN};
}

// Returns the type of the elements.
static Metadata add_dimensions(ArrayShape *shape, Metadata type) {
  bool is_pointer = type_class(type) == TYPE_POINTER;
  if (is_pointer) {
    arrput(shape->dimensions, ((Dimension){0, ACCORD_CHECK_UNKNOWN}));
    type = shim_describe_type(type_plain(type)).base;
  }
  for (bool is_first = !is_pointer; type_rank(type) && (is_first || type_class(type) == TYPE_ARRAY);
       is_first = false) {
    ShimType facts = shim_describe_type(type_plain(type));
    for (unsigned i = 0; i < facts.element_count; i++) {
      ptrdiff_t position = unit_is_fortran() ? arrlen(shape->dimensions) : 0;
      arrins(shape->dimensions, position, dimension_of(shim_type_element(type_plain(type), i)));
    }
    type = facts.base;
  }
  return type;
}

// The descriptors that the function's compute constructs change. The host's bounds do not hold
// there.
static Set *changed_on_device;

static void note_changed_descriptors(const Construct *construct) {
  FOR_EACH_OF (instruction, ir_instructions_of(construct_span(construct).blocks))
    if (ir_is(instruction, LLVMStore) || LLVMIsAMemCpyInst(instruction)) {
      Value target = LLVMGetOperand(instruction, ir_is(instruction, LLVMStore) ? 1 : 0);
      if (variable_descriptor_type(target))
        set_add(&changed_on_device, target);
    }
}

static bool has_constant_counts(const ArrayShape *shape) {
  FOR_EACH (dimension, shape->dimensions)
    if (dimension.count == ACCORD_CHECK_UNKNOWN)
      return false;
  return true;
}

static const ArrayShape *shape_of(Metadata type, Value root, Metadata *element) {
  ArrayShape shape = {.number = arrlen(shapes), .type = type};
  *element = add_dimensions(&shape, type);
  shape.element_bytes = type_bytes(*element);
  shape.flags = type_class(type) == TYPE_DESCRIPTOR ? ACCORD_ARRAY_DESCRIBED : ACCORD_ARRAY_OPEN;
  if (root && has_regions && !set_has(changed_on_device, root) && unit_is_fortran() &&
      !has_constant_counts(&shape)) {
    shape.root = root;
    shape.flags |= ACCORD_ARRAY_CAPTURED;
  }
  for (ptrdiff_t i = first_local_shape; i < arrlen(shapes); i++)
    if (shapes[i]->type == type && shapes[i]->root == shape.root)
      return shapes[i];
  arrput(shapes, ARENA_NEW(ArrayShape));
  *arrlast(shapes) = shape;
  return arrlast(shapes);
}

// Takes the indices that step through whole elements. A descriptor's strides are in bytes.
static Index take_subscripts(Walk *walk, const ArrayShape *shape, bool *is_sound) {
  Index first = {0}, *rest = NULL;
  bool is_described = shape->flags & ACCORD_ARRAY_DESCRIBED;
  *is_sound = shape->element_bytes > 0;
  FOR_EACH (term, walk->terms) {
    bool is_own = (is_described && (!first.element || term.element == first.element)) ||
                  shape->element_bytes <= 0 || term.scale >= shape->element_bytes;
    if (!is_own)
      arrput(rest, term);
    else if (!first.element)
      first = term;
    *is_sound &= !is_own || is_described ||
                 (shape->element_bytes > 0 && term.scale % shape->element_bytes == 0);
  }
  *is_sound &= !first.element || first.element != walk->subscript;
  walk->terms = rest;
  return first;
}

static void enter_array(Walk *walk, Value root) {
  const ArrayShape *shape = shape_of(walk->type, root, &walk->type);
  bool is_sound;
  Index first = take_subscripts(walk, shape, &is_sound);
  int64_t start = walk->total - walk->offset, bytes = shape->element_bytes;
  walk->naming = (Naming){.name = walk->text, .shape = shape, .is_constant = !first.element};
  walk->naming.has_origin = is_sound && (first.element || !walk->terms);
  walk->naming.shift = start - (first.element ? first.before : walk->total);
  walk->subscript = first.element;
  walk->text = arena_format(unit_is_fortran() ? "%s(...)" : "%s[...]", walk->text);
  walk->offset = bytes > 0 ? (walk->offset % bytes + bytes) % bytes : 0;
  walk->is_indirect = false;
}

static bool enter_member(Walk *walk) {
  FOR_EACH_OF (member, type_members(walk->type)) {
    int64_t bytes = type_bytes(member.type);
    bool is_empty = type_class(member.type) == TYPE_RECORD && !type_members(member.type);
    if (is_empty || walk->offset < member.offset ||
        (bytes >= 0 && walk->offset >= member.offset + bytes))
      continue;
    if (*member.name) {
      const char *separator = unit_is_fortran() ? "%" : walk->is_indirect ? "->" : ".";
      walk->text = arena_format("%s%s%s", walk->text, separator, member.name);
      walk->is_indirect = false;
    }
    walk->type = member.type;
    walk->offset -= member.offset;
    return true;
  }
  return false;
}

static bool is_union(Metadata type) {
  Member *members = type_members(type);
  return arrlen(members) > 1 && !members[1].offset && *members[0].name;
}

// Goes down until the object is the `bytes` that are accessed. With -1, any object at the address
// will do.
static void descend(Walk *walk, int64_t bytes, Value root) {
  for (;; root = NULL) {
    TypeClass class = type_class(walk->type);
    bool is_there = !walk->offset && !walk->terms;
    if (is_there && (bytes < 0 || (type_bytes(walk->type) == bytes && bytes > 8)))
      return;
    if (class == TYPE_ARRAY)
      enter_array(walk, root);
    else if (class != TYPE_RECORD || is_union(walk->type) || !enter_member(walk))
      return;
  }
}

static void add_term(void *terms, Value index, int64_t scale) {
  (void)index;
  arrput(*(Index **)terms, ((Index){.scale = llabs(scale)}));
}

// Returns the base.
static Value read_offsets(Walk *walk, Value address) {
  if (variable_at(address) || ir_base_of(address) == address)
    return address;
  Value base = read_offsets(walk, LLVMGetOperand(address, 0));
  ptrdiff_t first = arrlen(walk->terms);
  int64_t constant = shim_element_offsets(address, add_term, &walk->terms);
  for (ptrdiff_t i = first; i < arrlen(walk->terms); i++) {
    walk->terms[i].element = address;
    walk->terms[i].before = walk->total;
  }
  walk->offset = walk->total += constant;
  return base;
}

static Walk follow(Value address, int64_t bytes);

static bool steps_through_elements(const Walk *walk, Metadata element) {
  int64_t bytes = type_bytes(element);
  FOR_EACH (term, walk->terms)
    if (term.scale >= bytes)
      return true;
  return type_class(element) != TYPE_RECORD || walk->offset < 0 || walk->offset >= bytes;
}

static void enter_target(Walk *walk, Value holder) {
  Walk parent = follow(holder, 8);
  TypeClass class = parent.offset ? TYPE_UNKNOWN : type_class(parent.type);
  Metadata target = shim_describe_type(type_plain(parent.type)).base;
  walk->text = parent.text;
  if (!parent.text ||
      (class != TYPE_POINTER && class != TYPE_REFERENCE && class != TYPE_DESCRIPTOR))
    return;
  bool is_array = class == TYPE_POINTER ? steps_through_elements(walk, target)
                                        : class == TYPE_DESCRIPTOR && type_rank(parent.type);
  walk->type = is_array ? parent.type : target;
  walk->is_indirect = class == TYPE_POINTER;
  if (is_array)
    enter_array(walk, variable_at(holder) ? holder : NULL);
}

// The class that a member function belongs to, or null.
static Metadata class_of(Value function) {
  Metadata subprogram = LLVMGetSubprogram(function);
  if (!subprogram)
    return NULL;
  Value node = LLVMMetadataAsValue(ir_context, subprogram);
  Value *operands = arena_allocate(LLVMGetMDNodeNumOperands(node) * sizeof(Value));
  LLVMGetMDNodeOperands(node, operands);
  return operands[SUBPROGRAM_SCOPE] ? LLVMValueAsMetadata(operands[SUBPROGRAM_SCOPE]) : NULL;
}

// What a container's or a smart pointer's member function returns goes by the object's name.
static const char *name_of_result(Value call) {
  bool has_object = LLVMGetNumArgOperands(call) && ir_is_pointer(LLVMGetOperand(call, 0));
  if (!has_object || unit_is_fortran())
    return NULL;
  // An object shares its address with its first member, and with that of an array's first element.
  Walk object = follow(LLVMGetOperand(call, 0), -1), inner = object;
  Metadata class = class_of(ir_callee(call));
  while (inner.text && type_plain(inner.type) != class)
    if (type_class(inner.type) == TYPE_ARRAY)
      enter_array(&inner, NULL);
    else if (type_class(inner.type) != TYPE_RECORD || !enter_member(&inner))
      return object.text;
  return inner.text;
}

static Walk follow(Value address, int64_t bytes) {
  Walk walk = {0};
  Value base = read_offsets(&walk, address);
  const Variable *variable = variable_at(base);
  if (variable && *variable->name) {
    walk.text = variable->name;
    walk.type = variable->type;
    walk.is_indirect = variable->is_this;
  } else if (ir_is(base, LLVMLoad)) {
    enter_target(&walk, ir_address_of(base));
  } else if (ir_callee(base)) {
    walk.text = name_of_result(base);
    walk.naming.is_container = walk.text;
  }
  // `this` stands for its first member as well, and a call's argument is more likely that.
  if (walk.text && bytes < 0 && walk.is_indirect && !walk.offset && !walk.terms && variable)
    enter_member(&walk);
  if (walk.text)
    descend(&walk, bytes, variable ? base : NULL);
  return walk;
}

static Naming name_address(Value address, int64_t bytes) {
  Walk walk = follow(address, bytes);
  Naming naming = walk.naming;
  if (naming.shape && walk.text)
    naming.member = walk.text + strlen(naming.name) + strlen("[...]");
  else
    naming.name = walk.text;
  if (naming.shape && walk.subscript)
    number_attach(walk.subscript, TAG_SUBSCRIPT, naming.shape->number);
  naming.is_written_by_user = true;
  return naming;
}

// A temporary descriptor goes by the name of what it describes.
static Naming name_argument(Value argument) {
  Value source = argument;
  FOR_EACH_OF (user,
               LLVMIsAAllocaInst(argument) && !variable_at(argument) ? ir_users(argument) : NULL) {
    Value stored = ir_is(user, LLVMStore) ? LLVMGetOperand(user, 0) : NULL;
    if (stored && descriptor_rank(LLVMTypeOf(stored)) >= 0)
      stored = ir_is(stored, LLVMLoad) ? ir_address_of(stored) : shim_inserted_value(stored, 0);
    source = stored && ir_is_pointer(stored) ? stored : source;
  }
  return name_address(source, -1);
}

static void name_call(Value call) {
  Naming naming = {0};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    Value argument = LLVMGetOperand(call, i);
    arrput(naming.arguments, ir_is_pointer(argument) ? keep(name_argument(argument)) : NULL);
  }
  FOR_EACH_OF (user, ir_is_pointer(call) ? ir_users(call) : NULL)
    if (ir_is(user, LLVMStore) && LLVMGetOperand(user, 0) == call)
      naming.name = follow(ir_address_of(user), 8).text;
  naming_attach(call, naming);
}

bool instrument_names(Value function) {
  return LLVMGetSubprogram(function) && !file_is_system_header(location_of_function(function).file);
}

void instrument_name(Value function, Construct **constructs) {
  has_regions = cuf_is_kernel(function);
  changed_on_device = NULL;
  FOR_EACH (construct, constructs)
    if (construct_is_compute(construct)) {
      has_regions = true;
      note_changed_descriptors(construct);
    }
  first_local_shape = arrlen(shapes);
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    Value address = ir_address_of(instruction), callee = ir_callee(instruction);
    if (address)
      naming_attach(instruction, name_address(address, ir_size_of(ir_accessed_type(instruction))));
    else if (callee && LLVMIsDeclaration(callee) && !marker_name(instruction) &&
             !ir_is_annotation(instruction) && !ir_is_pure(instruction))
      name_call(instruction);
  }
}

static Value build_extents(const ArrayShape *shape) {
  Value table = ir_alloca(LLVMArrayType2(ir_i64, arrlen(shape->dimensions)));
  FOR_EACH (dimension, shape->dimensions) {
    Value extent = variable_build_extent(shape->type, dimension_index);
    ir_store(extent ? extent : ir_int64(dimension.count),
             ir_offset(table, ir_int64(8 * dimension_index)));
  }
  return table;
}

void instrument_argument(Value descriptor) {
  FOR_EACH (shape, shapes)
    if (shape->root == descriptor && shape->flags & ACCORD_ARRAY_DESCRIBED)
      ir_call("accord_check_shape", ir_void, naming_shape_key(shape), descriptor);
}

void instrument_shapes(const Region *region) {
  FOR_EACH (capture, region->captures)
    for (ptrdiff_t i = first_local_shape; i < arrlen(shapes); i++) {
      if (shapes[i]->root != capture.root)
        continue;
      ir_before(region->construct->enter);
      ir_call("accord_check_shape", ir_void, naming_shape_key(shapes[i]),
              shapes[i]->flags & ACCORD_ARRAY_DESCRIBED ? capture.root : build_extents(shapes[i]));
    }
}
