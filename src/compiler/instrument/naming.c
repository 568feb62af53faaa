// Names each access by following its address through the types of the debug info.
#include "instrument/naming.h"

#include "abi/check.h"
#include "instrument/instrument.h"
#include "middle/markers.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// LLVM drops the tags that it does not know when it merges two loads. It keeps this one, which
// otherwise only matters to BPF.
#define TAG_NAMING "llvm.preserve.access.index"
#define TAG_SUBSCRIPT "accord.subscript"

enum { SUBPROGRAM_SCOPE = 1 }; // among the operands of its debug info
enum { ANY_BYTES = -1, POINTER_BYTES = sizeof(void *) };

// One variable index of an address.
typedef struct Index {
  Value element;         // its getelementptr
  int64_t scale, before; // the constant offset of the address that it is added to
} Index;

// A walk from a base towards an address.
typedef struct Walk {
  ShapeFinder *finder;
  const char *text; // null if nothing is known
  Metadata type;
  bool is_indirect; // members follow ->
  int64_t offset;   // what is left of the constant offset
  int64_t total;
  Index *terms; // list: what is left of the indices
  Naming naming;
  Value subscript; // the getelementptr that starts the last array's subscripts
} Walk;

static Naming **namings; // list: the unit's, by the number in TAG_NAMING

void naming_start(void) {
  namings = NULL;
}

void number_attach(Value instruction, const char *tag, int64_t number) {
  assert(number >= 0);
  ir_tag(instruction, tag, LLVMValueAsMetadata(ir_int64(number)));
}

int64_t number_of(Value instruction, const char *tag) {
  if (!LLVMIsAInstruction(instruction))
    return -1;
  Value node = ir_get_tag(instruction, tag);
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

const ArrayShape *naming_shape(const Naming *naming) {
  return naming ? naming->shape : NULL;
}

const Naming *naming_argument(const Naming *naming, ptrdiff_t position) {
  assert(position >= 0);
  if (!naming || position >= arrlen(naming->arguments))
    return NULL;
  return naming->arguments[position];
}

const char *naming_name(Value instruction) {
  const Naming *naming = naming_of(instruction);
  return naming ? naming->name : NULL;
}

Value naming_first_subscript(const Naming *naming, Value address) {
  for (; naming_shape(naming) && ir_is(address, LLVMGetElementPtr);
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
  if (!element)
    return NULL;
  return ir_offset(LLVMGetOperand(element, 0), ir_int64(naming->shift));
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
  const ArrayShape *shape = shapes_find(walk->finder, walk->type, root, &walk->type);
  bool is_sound;
  Index first = take_subscripts(walk, shape, &is_sound);
  int64_t start = walk->total - walk->offset, bytes = shape->element_bytes;
  walk->naming = (Naming){.name = walk->text, .shape = shape, .is_constant = !first.element};
  walk->naming.has_origin = is_sound && (first.element || !walk->terms);
  walk->naming.shift = start - (first.element ? first.before : walk->total);
  walk->subscript = first.element;
  walk->text = arena_format("%s%s", walk->text, unit_any_subscripts());
  walk->offset = bytes > 0 ? (walk->offset % bytes + bytes) % bytes : 0;
  walk->is_indirect = false;
}

static const char *separator_in(const Walk *walk) {
  if (walk->is_indirect && !unit_is_fortran())
    return "->";
  return unit_member_separator();
}

static bool enter_member(Walk *walk) {
  FOR_EACH_OF (member, type_members(walk->type)) {
    int64_t bytes = type_bytes(member.type);
    if (type_is_empty(member.type) || walk->offset < member.offset ||
        (bytes >= 0 && walk->offset >= member.offset + bytes))
      continue;
    if (*member.name) {
      walk->text = arena_format("%s%s%s", walk->text, separator_in(walk), member.name);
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

// Goes down until the object is the `bytes` that are accessed. With ANY_BYTES, any object at the
// address will do.
static void descend(Walk *walk, int64_t bytes, Value root) {
  for (;; root = NULL) {
    TypeClass class = type_class(walk->type);
    bool is_there = !walk->offset && !walk->terms;
    if (is_there && (bytes == ANY_BYTES || (type_bytes(walk->type) == bytes && bytes > 8)))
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

static Value root_at(Value address) {
  return variable_at(address) ? address : NULL;
}

static Walk follow(ShapeFinder *finder, Value address, int64_t bytes);

static bool steps_through_elements(const Walk *walk, Metadata element) {
  int64_t bytes = type_bytes(element);
  FOR_EACH (term, walk->terms)
    if (term.scale >= bytes)
      return true;
  return type_class(element) != TYPE_RECORD || walk->offset < 0 || walk->offset >= bytes;
}

// Whether what the holder leads to is walked as an array.
static bool leads_to_array(const Walk *walk, Metadata holder, Metadata target) {
  if (type_class(holder) == TYPE_POINTER)
    return steps_through_elements(walk, target);
  return type_class(holder) == TYPE_DESCRIPTOR && type_rank(holder);
}

static void enter_target(Walk *walk, Value holder) {
  Walk parent = follow(walk->finder, holder, POINTER_BYTES);
  TypeClass class = type_class(parent.type);
  walk->text = parent.text;
  if (!parent.text || parent.offset ||
      (class != TYPE_POINTER && class != TYPE_REFERENCE && class != TYPE_DESCRIPTOR))
    return;
  Metadata target = shim_describe_type(type_plain(parent.type)).base;
  walk->is_indirect = class == TYPE_POINTER;
  if (leads_to_array(walk, parent.type, target)) {
    walk->type = parent.type;
    enter_array(walk, root_at(holder));
  } else {
    walk->type = target;
  }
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
static const char *name_of_result(ShapeFinder *finder, Value call) {
  bool has_object = LLVMGetNumArgOperands(call) && ir_is_pointer(LLVMGetOperand(call, 0));
  if (!has_object || unit_is_fortran())
    return NULL;
  // An object shares its address with its first member, and with that of an array's first element.
  Walk object = follow(finder, LLVMGetOperand(call, 0), ANY_BYTES), inner = object;
  Metadata class = class_of(ir_callee(call));
  while (inner.text && type_plain(inner.type) != class)
    if (type_class(inner.type) == TYPE_ARRAY)
      enter_array(&inner, NULL);
    else if (type_class(inner.type) != TYPE_RECORD || !enter_member(&inner))
      return object.text;
  return inner.text;
}

static Walk follow(ShapeFinder *finder, Value address, int64_t bytes) {
  Walk walk = {.finder = finder};
  Value base = read_offsets(&walk, address);
  const Variable *variable = variable_at(base);
  if (variable && *variable->name) {
    walk.text = variable->name;
    walk.type = variable->type;
    walk.is_indirect = variable->is_this;
  } else if (ir_is(base, LLVMLoad)) {
    enter_target(&walk, ir_address_of(base));
  } else if (ir_callee(base)) {
    walk.text = name_of_result(finder, base);
    walk.naming.is_container = walk.text;
  }
  // `this` stands for its first member as well, and a call's argument is more likely that.
  if (walk.text && bytes == ANY_BYTES && walk.is_indirect && !walk.offset && !walk.terms &&
      variable)
    enter_member(&walk);
  if (walk.text)
    descend(&walk, bytes, root_at(base));
  return walk;
}

static Naming name_address(ShapeFinder *finder, Value address, int64_t bytes) {
  Walk walk = follow(finder, address, bytes);
  Naming naming = walk.naming;
  if (naming.shape && walk.text)
    naming.member = walk.text + strlen(naming.name) + strlen(unit_any_subscripts());
  else
    naming.name = walk.text;
  if (naming.shape && walk.subscript)
    number_attach(walk.subscript, TAG_SUBSCRIPT, naming.shape->number);
  naming.is_written_by_user = true;
  return naming;
}

// The pointer that a user of a temporary puts there, or the origin of the descriptor; or null.
static Value pointer_stored_by(Value user) {
  Value stored = ir_operand_if(user, LLVMStore, 0);
  if (!stored || ir_is_pointer(stored))
    return stored;
  if (descriptor_rank(LLVMTypeOf(stored)) < 0)
    return NULL;
  return ir_is(stored, LLVMLoad) ? ir_address_of(stored) : shim_inserted_value(stored, 0);
}

// A temporary descriptor goes by the name of what it describes.
static const Naming *name_argument(ShapeFinder *finder, Value argument) {
  if (!ir_is_pointer(argument))
    return NULL;
  Value source = argument;
  if (LLVMIsAAllocaInst(argument) && !variable_at(argument))
    FOR_EACH_OF (user, ir_users(argument))
      if (pointer_stored_by(user))
        source = pointer_stored_by(user);
  return keep(name_address(finder, source, ANY_BYTES));
}

// A result goes by the name of the pointer that it is stored in.
static void name_call(ShapeFinder *finder, Value call) {
  Naming naming = {0};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    arrput(naming.arguments, name_argument(finder, LLVMGetOperand(call, i)));
  if (ir_is_pointer(call))
    FOR_EACH_OF (user, ir_users(call))
      if (ir_operand_if(user, LLVMStore, 0) == call)
        naming.name = follow(finder, ir_address_of(user), POINTER_BYTES).text;
  naming_attach(call, naming);
}

bool instrument_names(Value function) {
  return LLVMGetSubprogram(function) &&
         !accord_is_system_header(location_of_function(function).file);
}

void instrument_name(Value function, Construct **constructs) {
  ShapeFinder finder = shapes_finder(function, constructs);
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    Value address = ir_address_of(instruction), callee = ir_callee(instruction);
    if (address)
      naming_attach(instruction, name_address(&finder, address, ir_accessed_bytes(instruction)));
    else if (callee && LLVMIsDeclaration(callee) && !marker_name(instruction) &&
             !ir_is_annotation(instruction) && !ir_is_pure(instruction))
      name_call(&finder, instruction);
  }
}
