// Works out an array's bounds, and the subscripts of an address in it.
#include "checker/access.h"

#include "checker/races.h"
#include "runtime/data/section.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"

#include <stdlib.h>
#include <string.h>

enum { CAPTURED_SLOTS = 127 };

typedef struct Shape {
  int rank;
  int64_t lower[ACCORD_MAX_RANK], count[ACCORD_MAX_RANK], stride[ACCORD_MAX_RANK];
} Shape;

static _Thread_local struct {
  uint64_t key;
  const void *shape;
} captured[CAPTURED_SLOTS];

void accord_check_shape(uint64_t key, const void *shape) {
  captured[key % CAPTURED_SLOTS].key = key;
  captured[key % CAPTURED_SLOTS].shape = shape;
}

// The descriptor or the list of extents, if there is one.
static const void *find_bounds(const Access *access, const AccordCheckArray *array) {
  size_t slot = array->key % CAPTURED_SLOTS;
  if (array->flags & ACCORD_ARRAY_CAPTURED && !access->actor.is_on_host)
    return captured[slot].key == array->key ? captured[slot].shape : NULL;
  if (!(array->flags & ACCORD_ARRAY_DESCRIBED) || !access->holder)
    return NULL;
  const Region *parent = access->actor.is_on_host ? NULL : accord_region_at(access->holder);
  size_t bytes = sizeof(AccordDescriptor) + 3 * sizeof(int64_t) * array->rank;
  if (!access->actor.is_on_host && !accord_heap_is_managed(access->holder) &&
      (!parent || access->holder + bytes > parent->address + parent->bytes))
    return NULL;
  const AccordDescriptor *descriptor = (const void *)access->holder;
  return descriptor->base == access->origin && descriptor->rank == array->rank ? descriptor : NULL;
}

static void read_dimension(Shape *shape, int i, const AccordCheckArray *array, const void *bounds) {
  const AccordDescriptor *descriptor = array->flags & ACCORD_ARRAY_DESCRIBED ? bounds : NULL;
  shape->lower[i] = array->dimensions[i].lower;
  shape->count[i] = array->dimensions[i].count;
  if (descriptor) {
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

// Says whether all is known but perhaps the last extent, which is then negative, and lower bounds.
static bool find_shape(const Access *access, Shape *shape) {
  const AccordCheckArray *array = access->actor.site ? access->actor.site->array : NULL;
  if (!array || !access->origin || !array->rank || array->rank > ACCORD_MAX_RANK)
    return false;
  const void *bounds = find_bounds(access, array);
  if (array->flags & ACCORD_ARRAY_DESCRIBED && !bounds)
    return false;
  shape->rank = (int)array->rank;
  for (int i = 0; i < shape->rank; i++) {
    read_dimension(shape, i, array, bounds);
    if (shape->stride[i] <= 0 || (i + 1 < shape->rank && shape->count[i] <= 0))
      return false;
  }
  if (array->flags & ACCORD_ARRAY_OPEN && shape->count[shape->rank - 1] <= 1)
    shape->count[shape->rank - 1] = -1;
  return true;
}

static bool has_lower_bounds(const Shape *shape) {
  for (int i = 0; i < shape->rank; i++)
    if (shape->lower[i] == ACCORD_CHECK_UNKNOWN)
      return false;
  return true;
}

bool accord_shape_extent(const Access *access, const char **start, size_t *bytes) {
  Shape shape;
  if (!find_shape(access, &shape) || shape.count[shape.rank - 1] < 0)
    return false;
  int64_t element = access->actor.site->array->element_bytes;
  *start = access->origin;
  *bytes = element > 0 ? element : shape.stride[0];
  for (int i = 0; i < shape.rank; i++)
    *bytes += (shape.count[i] - 1) * shape.stride[i];
  *bytes *= shape.count[shape.rank - 1] > 0;
  return true;
}

static int64_t row_bytes(const Shape *shape, int rank) {
  int64_t bytes = 1;
  for (int i = 0; i < rank; i++)
    bytes += (shape->count[i] - 1) * shape->stride[i];
  return bytes;
}

// An extent of 1 may be a placeholder, as in `a(1,1)`.
int64_t accord_shape_row_bytes(const Access *access, uint32_t outer) {
  Shape shape;
  if (!find_shape(access, &shape) || (int)outer >= shape.rank)
    return 0;
  const AccordCheckArray *array = access->actor.site->array;
  int rank = shape.rank - (int)outer;
  bool is_placeholder = array->flags & ACCORD_ARRAY_OPEN && array->dimensions[rank - 1].count == 1;
  return is_placeholder ? 0 : row_bytes(&shape, rank);
}

static int64_t floor_divide(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0);
}

// A row of several dimensions is left by its last, unless one step of that is too much to explain
// it.
Stray accord_shape_blame(const Access *access, uint32_t outer, int64_t offset) {
  Shape shape;
  if (!find_shape(access, &shape))
    return (Stray){0};
  int i = shape.rank - (int)outer - 1;
  while (i && offset < 0 && -offset < shape.stride[i] / 2)
    i--;
  return (Stray){floor_divide(offset, shape.stride[i]), shape.count[i], shape.stride[i]};
}

static void split_offset(const Shape *shape, int64_t offset, int64_t *subscripts) {
  for (int i = shape->rank - 1; i >= 0; i--) {
    int64_t steps = floor_divide(offset, shape->stride[i]);
    subscripts[i] = shape->lower[i] + steps;
    offset -= steps * shape->stride[i];
  }
}

static int64_t distance_from_indices(const Shape *shape, const int64_t *subscripts) {
  int64_t total = 0;
  for (int i = 0; i < shape->rank; i++)
    total += accord_races_distance_from_index(subscripts[i]);
  return total;
}

// a(n+1,m) and a(1,m+1) are one address. The likelier spelling is the closer to the loop indices.
static void find_subscripts(const Shape *shape, int64_t offset, int64_t *subscripts) {
  int last = shape->rank - 1;
  split_offset(shape, offset, subscripts);
  int64_t steps = subscripts[last] - shape->lower[last], other[ACCORD_MAX_RANK];
  if (!last || (steps != -1 && steps != shape->count[last]))
    return;
  int64_t shift = steps < 0 ? -1 : 1;
  for (int i = 0; i < last; i++) {
    split_offset(shape, offset - shift * shape->count[i] * shape->stride[i], other);
    other[i] += shift * shape->count[i];
    if (distance_from_indices(shape, other) < distance_from_indices(shape, subscripts))
      memcpy(subscripts, other, shape->rank * sizeof *other);
  }
}

// Says whether the stray's dimension is one of the shape's.
static bool place_stray(const Shape *shape, int64_t offset, const Stray *stray,
                        int64_t *subscripts) {
  split_offset(shape, offset - stray->steps * stray->stride, subscripts);
  for (int i = 0; i < shape->rank; i++)
    if (shape->stride[i] == stray->stride && shape->count[i] == stray->count) {
      subscripts[i] += stray->steps;
      return true;
    }
  return false;
}

static bool spell_subscripts(const Access *access, Shape *shape, int64_t *subscripts) {
  if (!find_shape(access, shape) || !has_lower_bounds(shape))
    return false;
  if (access->stray)
    return place_stray(shape, access->address - access->origin, access->stray, subscripts);
  find_subscripts(shape, access->address - access->origin, subscripts);
  return true;
}

static Phrase finish(AccordText *text) {
  Phrase phrase = accord_phrase("%s", accord_text_string(text));
  accord_text_free(text);
  return phrase;
}

Phrase accord_shape_element(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  bool is_fortran = access->flags & ACCORD_CHECK_FORTRAN;
  AccordText text = {0};
  accord_text_add(&text, "%s", accord_access_name(access));
  Shape shape;
  int64_t subscripts[ACCORD_MAX_RANK];
  if (spell_subscripts(access, &shape, subscripts)) {
    for (int i = 0; i < shape.rank; i++)
      if (is_fortran)
        accord_text_add(&text, "%c%ld%s", i ? ',' : '(', subscripts[i],
                        i + 1 == shape.rank ? ")" : "");
      else
        accord_text_add(&text, "[%ld]", subscripts[shape.rank - 1 - i]);
  } else if (site && site->member && *site->member) {
    accord_text_add(&text, is_fortran ? "(...)" : "[...]");
  }
  accord_text_add(&text, "%s", site && site->member ? site->member : "");
  return finish(&text);
}

Phrase accord_shape_bounds(const Access *access) {
  Shape shape;
  int64_t subscripts[ACCORD_MAX_RANK];
  if (!spell_subscripts(access, &shape, subscripts) || shape.count[shape.rank - 1] < 0)
    return (Phrase){""};
  AccordText text = {0};
  accord_text_add(&text, "%s", accord_access_name(access));
  for (int i = 0; i < shape.rank; i++)
    if (access->flags & ACCORD_CHECK_FORTRAN)
      accord_text_add(&text, "%c%ld:%ld%s", i ? ',' : '(', shape.lower[i],
                      shape.lower[i] + shape.count[i] - 1, i + 1 == shape.rank ? ")" : "");
    else
      accord_text_add(&text, "[0:%ld]", shape.count[shape.rank - 1 - i]);
  return finish(&text);
}
