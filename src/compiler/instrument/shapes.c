// Reads the bounds of arrays from their types, and hands the checker those that only the run knows.
#include "instrument/shapes.h"

#include "abi/check.h"
#include "instrument/instrument.h"
#include "middle/constructs/cuf.h"

#include <assert.h>

static ArrayShape **shapes; // list: the unit's, by number

void shapes_start(void) {
  shapes = NULL;
}

Value shape_key(const ArrayShape *shape) {
  return ir_int64((int64_t)(stbds_hash_string((char *)unit_options->source, 0) + shape->number));
}

// ---- From types ----

static int64_t lower_bound_of(Metadata subrange) {
  ShimBound lower = shim_subrange_lower(subrange);
  if (lower.is_constant)
    return lower.constant;
  if (lower.variable || lower.is_expression)
    return ACCORD_CHECK_UNKNOWN;
  return unit_is_fortran() ? 1 : 0;
}

static ShapeDimension dimension_of(Metadata subrange) {
  ShimBound count = shim_subrange_count(subrange);
  bool is_known = count.is_constant && count.constant >= 0;
  return (ShapeDimension){lower_bound_of(subrange),
                          is_known ? count.constant : ACCORD_CHECK_UNKNOWN};
}

// Returns the type of the elements.
static Metadata add_dimensions(ArrayShape *shape, Metadata type) {
  bool is_pointer = type_class(type) == TYPE_POINTER;
  if (is_pointer) {
    arrput(shape->dimensions, ((ShapeDimension){0, ACCORD_CHECK_UNKNOWN}));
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

// What a store or a block copy writes to; null for any other instruction.
static Value target_of(Value instruction) {
  if (LLVMIsAMemCpyInst(instruction))
    return LLVMGetOperand(instruction, 0);
  return ir_operand_if(instruction, LLVMStore, 1);
}

static void note_changed_descriptors(ShapeFinder *finder, const Construct *construct) {
  FOR_EACH_OF (instruction, ir_instructions_of(construct_span(construct).blocks)) {
    Value target = target_of(instruction);
    if (target && variable_descriptor_type(target))
      set_add(&finder->changed_on_device, target);
  }
}

ShapeFinder shapes_finder(Value function, Construct **constructs) {
  ShapeFinder finder = {.function = function, .has_device_code = cuf_is_kernel(function)};
  FOR_EACH (construct, constructs)
    if (construct_is_compute(construct)) {
      finder.has_device_code = true;
      note_changed_descriptors(&finder, construct);
    }
  return finder;
}

static bool has_constant_counts(const ArrayShape *shape) {
  FOR_EACH (dimension, shape->dimensions)
    if (dimension.count == ACCORD_CHECK_UNKNOWN)
      return false;
  return true;
}

const ArrayShape *shapes_find(ShapeFinder *finder, Metadata type, Value root, Metadata *element) {
  ArrayShape shape = {.number = arrlen(shapes), .type = type, .function = finder->function};
  *element = add_dimensions(&shape, type);
  shape.element_bytes = type_bytes(*element);
  shape.flags = type_class(type) == TYPE_DESCRIPTOR ? ACCORD_ARRAY_DESCRIBED : ACCORD_ARRAY_OPEN;
  if (root && finder->has_device_code && !set_has(finder->changed_on_device, root) &&
      unit_is_fortran() && !has_constant_counts(&shape)) {
    shape.root = root;
    shape.flags |= ACCORD_ARRAY_CAPTURED;
  }
  FOR_EACH (known, finder->found)
    if (known->type == type && known->root == shape.root)
      return known;
  ArrayShape *kept = ARENA_NEW(ArrayShape);
  *kept = shape;
  arrput(shapes, kept);
  arrput(finder->found, kept);
  return kept;
}

// ---- At run time ----

// A descriptor, or a list of extents.
static Value build_bounds(const ArrayShape *shape) {
  if (shape->flags & ACCORD_ARRAY_DESCRIBED)
    return shape->root;
  Value table = ir_alloca(LLVMArrayType2(ir_i64, arrlen(shape->dimensions)));
  FOR_EACH (dimension, shape->dimensions) {
    Value extent = variable_build_extent(shape->type, dimension_index);
    ir_store(extent ? extent : ir_int64(dimension.count),
             ir_offset(table, ir_int64((int64_t)sizeof(int64_t) * dimension_index)));
  }
  return table;
}

static void tell_bounds(const ArrayShape *shape) {
  assert(shape->flags & ACCORD_ARRAY_CAPTURED);
  ir_call("accord_check_shape", ir_void, shape_key(shape), build_bounds(shape));
}

void instrument_argument(Value descriptor) {
  FOR_EACH (shape, shapes)
    if (shape->root == descriptor && shape->flags & ACCORD_ARRAY_DESCRIBED)
      tell_bounds(shape);
}

// A module's array has a shape in each procedure that uses it.
void instrument_shapes(const Region *region) {
  assert(region->stage == REGION_CAPTURED);
  Value enter = region->construct->enter;
  FOR_EACH (capture, region->captures)
    FOR_EACH (shape, shapes)
      if (shape->root == capture.root && shape->function == ir_function_of(enter)) {
        ir_before(enter);
        tell_bounds(shape);
      }
}
