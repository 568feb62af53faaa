// Works out an array's bounds, from what the compiler knew and from descriptors.
#include "checker/state/shape.h"

#include "checker/state/shadow.h"
#include "runtime/memory/heap.h"

enum { CAPTURED_SLOTS = 127 };

static _Thread_local struct {
  uint64_t key;
  const void *bounds;
} captured[CAPTURED_SLOTS];

void accord_shape_capture(uint64_t key, const void *bounds) {
  captured[key % CAPTURED_SLOTS].key = key;
  captured[key % CAPTURED_SLOTS].bounds = bounds;
}

static bool is_captured(const Access *access, const AccordCheckArray *array) {
  return array->flags & ACCORD_ARRAY_CAPTURED && !access->actor.is_on_host;
}

// Another array may have taken the slot.
static const void *captured_bounds(const AccordCheckArray *array) {
  size_t slot = array->key % CAPTURED_SLOTS;
  return captured[slot].key == array->key ? captured[slot].bounds : NULL;
}

// The holder of an array's address need not be its descriptor, so it must fit in every way.
static bool is_descriptor(const Access *access, const AccordDescriptor *holder, size_t room) {
  uint32_t rank = access_array(access)->rank;
  return room >= sizeof *holder + rank * sizeof *holder->dimensions &&
         holder->base == access->origin && holder->rank == rank;
}

// The descriptor or the list of extents, if there is one.
static const void *find_bounds(const Access *access, const void *holder, size_t room) {
  const AccordCheckArray *array = access_array(access);
  if (is_captured(access, array))
    return captured_bounds(array);
  if (array->flags & ACCORD_ARRAY_DESCRIBED && is_descriptor(access, holder, room))
    return holder;
  return NULL;
}

static void read_dimension(Shape *shape, int i, const AccordCheckArray *array, const void *bounds) {
  shape->lower[i] = array->dimensions[i].lower;
  shape->count[i] = array->dimensions[i].count;
  if (array->flags & ACCORD_ARRAY_DESCRIBED) {
    const AccordDescriptor *descriptor = bounds;
    if (shape->lower[i] == ACCORD_CHECK_UNKNOWN)
      shape->lower[i] = descriptor->dimensions[i].lower;
    shape->count[i] = descriptor->dimensions[i].extent;
    shape->stride[i] = descriptor->dimensions[i].stride;
    return;
  }
  if (bounds)
    shape->count[i] = ((const int64_t *)bounds)[i];
  shape->stride[i] = i ? shape->stride[i - 1] * shape->count[i - 1] : array->element_bytes;
}

static bool has_subscripts(const Access *access) {
  const AccordCheckArray *array = access_array(access);
  return array && access->origin && array->rank && array->rank <= ACCORD_MAX_RANK;
}

bool accord_shape_read(const Access *access, const void *holder, size_t room, Shape *shape) {
  shape->rank = 0;
  if (!has_subscripts(access))
    return false;
  const AccordCheckArray *array = access_array(access);
  const void *bounds = find_bounds(access, holder, room);
  if (array->flags & ACCORD_ARRAY_DESCRIBED && !bounds)
    return false;
  int last = (int)array->rank - 1;
  for (int i = 0; i <= last; i++) {
    read_dimension(shape, i, array, bounds);
    if (shape->stride[i] <= 0 || (i < last && shape->count[i] <= 0))
      return false;
  }
  if (array->flags & ACCORD_ARRAY_OPEN && shape->count[last] <= 1)
    shape->count[last] = -1;
  shape->element_bytes = array->element_bytes > 0 ? array->element_bytes : shape->stride[0];
  shape->rank = last + 1;
  return true;
}

// How much can be read at the holder, where a descriptor is wanted there.
static size_t room_at_holder(const Access *access) {
  const AccordCheckArray *array = access_array(access);
  if (!has_subscripts(access) || is_captured(access, array) ||
      !(array->flags & ACCORD_ARRAY_DESCRIBED) || !access->holder)
    return 0;
  if (access->actor.is_on_host || accord_heap_is_managed(access->holder))
    return SIZE_MAX;
  const Shadow *parent = accord_shadow_at(access->holder);
  return parent ? parent->address + parent->bytes - access->holder : 0;
}

bool accord_shape_find(const Access *access, Shape *shape) {
  return accord_shape_read(access, access->holder, room_at_holder(access), shape);
}

// From the first element to the start of the last, in the fastest dimensions.
static int64_t last_offset(const Shape *shape, int rank) {
  int64_t offset = 0;
  for (int i = 0; i < rank; i++)
    offset += (shape->count[i] - 1) * shape->stride[i];
  return offset;
}

bool accord_shape_bytes(const Shape *shape, size_t *bytes) {
  if (!shape->rank || shape->count[shape->rank - 1] < 0)
    return false;
  bool is_empty = !shape->count[shape->rank - 1];
  *bytes = is_empty ? 0 : last_offset(shape, shape->rank) + shape->element_bytes;
  return true;
}

bool accord_shape_extent(const Access *access, size_t *bytes) {
  Shape shape;
  return has_subscripts(access) && accord_shape_find(access, &shape) &&
         accord_shape_bytes(&shape, bytes);
}

int64_t accord_shape_row_bytes(const Access *access, uint32_t outer) {
  Shape shape;
  if (!accord_shape_find(access, &shape) || (int)outer >= shape.rank)
    return 0;
  const AccordCheckArray *array = access_array(access);
  int rank = shape.rank - (int)outer;
  // An extent of 1 may be a placeholder, as in `a(1,1)`.
  if (array->flags & ACCORD_ARRAY_OPEN && array->dimensions[rank - 1].count == 1)
    return 0;
  return last_offset(&shape, rank) + 1;
}

// A row of several dimensions is left by its last, unless one step of that is too much to explain
// it.
Stray accord_shape_blame(const Access *access, uint32_t outer, int64_t offset) {
  Shape shape;
  if (!accord_shape_find(access, &shape))
    return (Stray){0};
  int i = shape.rank - (int)outer - 1;
  while (i && offset < 0 && -offset < shape.stride[i] / 2)
    i--;
  return (Stray){floor_divide(offset, shape.stride[i]), shape.count[i], shape.stride[i]};
}
