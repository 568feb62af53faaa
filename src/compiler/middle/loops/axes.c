// Matches the strides of an access with the dimensions that its array is declared with.
//
// The IR has only offsets in bytes. A dimension's stride is the size of an element times the
// extents of the faster dimensions, and so is known by its constant factor and its number of
// unknown ones.
#include "middle/loops/axes.h"

#include <stdlib.h>

typedef struct Axis {
  int64_t bytes;  // of one step, but for the faster extents that are not constant
  int unknowns;   // the number of those
  int64_t extent; // 0 unless it is constant
} Axis;

enum { NO_AXIS = -1 };

// The fastest first.
static int64_t *extents_of(Metadata type) {
  int64_t *extents = NULL;
  for (; type_class(type) == TYPE_ARRAY; type = shim_describe_type(type_plain(type)).base)
    for (unsigned i = 0; i < shim_describe_type(type_plain(type)).element_count; i++) {
      ShimBound count = shim_subrange_count(shim_type_element(type_plain(type), i));
      ptrdiff_t position = unit_is_fortran() ? arrlen(extents) : 0;
      arrins(extents, position, count.is_constant && count.constant > 0 ? count.constant : 0);
    }
  return extents;
}

// Adds the axes of all arrays around a place in an object, the fastest first. Returns the axis that
// an array of such objects would have.
static Axis add_axes(Axis **axes, Metadata type, int64_t offset) {
  Metadata element = type_class(type) == TYPE_ARRAY ? type_element(type) : type;
  Axis axis = {type_bytes(element)};
  if (axis.bytes <= 0)
    return axis;
  offset = (offset % axis.bytes + axis.bytes) % axis.bytes;
  FOR_EACH_OF (member, type_members(element))
    if (offset >= member.offset && offset < member.offset + type_bytes(member.type))
      add_axes(axes, member.type, offset - member.offset);
  FOR_EACH_OF (extent, extents_of(type)) {
    arrput(*axes, ((Axis){axis.bytes, axis.unknowns, extent}));
    axis.bytes *= extent ? extent : 1;
    axis.unknowns += !extent;
  }
  return axis;
}

static Axis *axes_of(const Region *region, const Site *site) {
  Axis *axes = NULL;
  bool is_indexed = false;
  Path path = memory_path(region, memory_base(site->access.address));
  if (!path.type)
    return NULL;
  Axis open = add_axes(&axes, path.type, memory_member_offset(site->access.address, &is_indexed));
  if (path.is_indirect && open.bytes > 0)
    arrput(axes, open);
  return axes;
}

static ptrdiff_t axis_along(Axis *axes, Polynomial stride) {
  ptrdiff_t found = NO_AXIS;
  Term leading = polynomial_leading_term(stride);
  FOR_EACH (axis, axes)
    if (axis.unknowns == leading.count && leading.factor % axis.bytes == 0)
      found = axis_index;
  return found;
}

// An extent of 1 stands for any in old programs.
static int64_t room_along(Axis *axes, ptrdiff_t number, Polynomial stride) {
  if (number == NO_AXIS || axes[number].extent <= 1)
    return 0;
  int64_t step = llabs(polynomial_leading_term(stride).factor / axes[number].bytes);
  return (axes[number].extent - 1) / step + 1;
}

int64_t axis_room(const Region *region, const Site *site, Polynomial stride) {
  Axis *axes = axes_of(region, site);
  return room_along(axes, axis_along(axes, stride), stride);
}

// A subscript is meant to stay within its dimension if the next one moves too. The last has none
// after it, but if it is the only one it may be a dummy argument's, or end a struct.
static bool is_kept_to(Axis *axes, ptrdiff_t number, const Site *site) {
  FOR_EACH (other, site->shape.strides)
    if (arrlen(other.coefficient) && axis_along(axes, other.coefficient) == number + 1)
      return true;
  return number > 0 && number == arrlen(axes) - 1;
}

int64_t axis_sure_room(const Region *region, const Site *site, Polynomial stride) {
  Axis *axes = axes_of(region, site);
  ptrdiff_t number = axis_along(axes, stride);
  return is_kept_to(axes, number, site) ? room_along(axes, number, stride) : 0;
}
