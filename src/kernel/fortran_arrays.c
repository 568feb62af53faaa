// The operations on whole arrays that flang leaves to its runtime, in device code.
#include "descriptor.h"

static void allocate_result(Descriptor *result, const Descriptor *model, int rank,
                            const char *file) {
  result->element_bytes = model->element_bytes;
  result->type = model->type;
  result->rank = (uint8_t)rank;
  allocate_contiguous(result, file);
}

PROVIDE(void, _FortranASpread, Descriptor *result, const Descriptor *source, int dimension,
        int64_t copies, PLACE) {
  int64_t inner = 1;
  for (int i = 0; i < source->rank; i++) {
    set_extent(result, i + (i >= dimension - 1), source->dimensions[i].extent);
    if (i < dimension - 1)
      inner *= source->dimensions[i].extent;
  }
  set_extent(result, dimension - 1, copies);
  allocate_result(result, source, source->rank + 1, file);
  for (int64_t i = 0; i < accord_element_count(result); i++)
    copy_element(result, i, source, i % inner + i / inner / copies * inner);
}

PROVIDE(void, _FortranAPack, Descriptor *result, const Descriptor *source, const Descriptor *mask,
        const Descriptor *vector, PLACE) {
  int64_t count = 0;
  for (int64_t i = 0; i < accord_element_count(source); i++)
    count += is_true(mask, i);
  set_extent(result, 0, vector ? accord_element_count(vector) : count);
  allocate_result(result, source, 1, file);
  for (int64_t i = 0, next = 0; i < accord_element_count(source); i++)
    if (is_true(mask, i))
      copy_element(result, next++, source, i);
  for (int64_t i = count; vector && i < accord_element_count(vector); i++)
    copy_element(result, i, vector, i);
}

PROVIDE(void, _FortranAUnpack, Descriptor *result, const Descriptor *vector, const Descriptor *mask,
        const Descriptor *field, PLACE) {
  for (int i = 0; i < mask->rank; i++)
    set_extent(result, i, mask->dimensions[i].extent);
  allocate_result(result, field, mask->rank, file);
  for (int64_t i = 0, next = 0; i < accord_element_count(mask); i++)
    if (is_true(mask, i))
      copy_element(result, i, vector, next++);
    else
      copy_element(result, i, field, i);
}

// Where element `index` lands when the subscripts vary in the given order.
static int64_t reordered(const Descriptor *result, const Descriptor *order, int64_t index) {
  int64_t offset = 0;
  for (int i = 0; i < result->rank; i++) {
    int64_t dimension = integer_of(order, i) - 1, extent = result->dimensions[dimension].extent;
    offset += index % extent * result->dimensions[dimension].stride;
    index /= extent;
  }
  return result->element_bytes ? offset / result->element_bytes : 0;
}

PROVIDE(void, _FortranAReshape, Descriptor *result, const Descriptor *source,
        const Descriptor *shape, const Descriptor *pad, const Descriptor *order, PLACE) {
  int rank = (int)accord_element_count(shape);
  for (int i = 0; i < rank; i++)
    set_extent(result, i, integer_of(shape, i));
  allocate_result(result, source, rank, file);
  int64_t given = accord_element_count(source), padding = pad ? accord_element_count(pad) : 0;
  if (accord_element_count(result) > given && !padding)
    accord_refuse(file, line, "`reshape` is given too few elements");
  for (int64_t i = 0; i < accord_element_count(result); i++) {
    int64_t place = order ? reordered(result, order, i) : i;
    if (i < given)
      copy_element(result, place, source, i);
    else if (padding)
      copy_element(result, place, pad, (i - given) % padding);
  }
}

// An array constructor's state, in the 80 bytes that flang sets aside for it.
typedef struct Constructor {
  Descriptor *result;
  int64_t count, capacity;
  const char *file;
  bool takes_length; // from its first value
} Constructor;

PROVIDE(void, _FortranAInitArrayConstructorVector, Constructor *constructor, Descriptor *result,
        bool takes_length, PLACE) {
  *constructor =
      (Constructor){result, 0, result->base ? accord_element_count(result) : 0, file, takes_length};
}

static void make_room(Constructor *constructor, int64_t more) {
  Descriptor *result = constructor->result;
  int64_t count = constructor->count + more, known = accord_element_count(result);
  char *old = result->base;
  if (!old || count > constructor->capacity) {
    constructor->capacity = MAX(known, 2 * count);
    set_extent(result, 0, constructor->capacity);
    allocate_contiguous(result, constructor->file);
  }
  if (old && old != result->base) {
    __builtin_memcpy(result->base, old, constructor->count * result->element_bytes);
    accord_free(old);
  }
  set_extent(result, 0, MAX(known, count));
}

PROVIDE(void, _FortranAPushArrayConstructorValue, Constructor *constructor,
        const Descriptor *values) {
  if (constructor->takes_length && !constructor->result->base)
    constructor->result->element_bytes = values->element_bytes;
  make_room(constructor, accord_element_count(values));
  for (int64_t i = 0; i < accord_element_count(values); i++)
    copy_element(constructor->result, constructor->count++, values, i);
}

PROVIDE(void, _FortranAPushArrayConstructorSimpleScalar, Constructor *constructor, char *value) {
  Descriptor scalar = {.base = value, .element_bytes = constructor->result->element_bytes};
  device__FortranAPushArrayConstructorValue(constructor, &scalar);
}

static void transfer(Descriptor *result, const Descriptor *source) {
  int64_t size = source->element_bytes, room = accord_element_count(result) * result->element_bytes;
  for (int64_t i = 0; i < room && i < accord_element_count(source) * size; i++)
    result->base[i] = ((const char *)accord_element_at(source, i / size))[i % size];
}

PROVIDE(void, _FortranATransferSize, Descriptor *result, const Descriptor *source,
        const Descriptor *mold, PLACE, int64_t size) {
  set_extent(result, 0, size);
  allocate_result(result, mold, 1, file);
  transfer(result, source);
}

PROVIDE(void, _FortranATransfer, Descriptor *result, const Descriptor *source,
        const Descriptor *mold, PLACE) {
  int64_t bytes = accord_element_count(source) * source->element_bytes, size = mold->element_bytes;
  if (mold->rank)
    set_extent(result, 0, size ? (bytes + size - 1) / size : 0);
  allocate_result(result, mold, mold->rank > 0, file);
  transfer(result, source);
}

// The two sides may overlap.
static void assign(Descriptor *to, const Descriptor *from, bool takes_length, const char *file,
                   int line) {
  bool fits = (to->base || !from->element_bytes) &&
              (!takes_length || to->element_bytes == from->element_bytes);
  for (int i = 0; i < from->rank; i++)
    fits &= to->dimensions[i].extent == from->dimensions[i].extent;
  if (!fits)
    accord_refuse(file, line, "device code cannot reallocate in an assignment");
  int64_t count = accord_element_count(to), size = to->element_bytes;
  int64_t given = MIN(from->element_bytes, size);
  char *values = accord_allocate_private(count * size + 1, file);
  for (int64_t i = 0; i < count; i++) {
    __builtin_memcpy(values + i * size, accord_element_at(from, i), given);
    __builtin_memset(values + i * size + given, ' ', size - given);
  }
  for (int64_t i = 0; i < count; i++)
    __builtin_memcpy(accord_element_at(to, i), values + i * size, size);
  accord_free(values);
}

// What the compiler has not turned into loops.
__attribute__((noinline)) PROVIDE(void, assign_bytes, Descriptor *to, const Descriptor *from,
                                  const char *file, int line) {
  assign(to, from, to->attribute == ACCORD_DESCRIPTOR_ALLOCATABLE, file, line);
}

__attribute__((noinline)) PROVIDE(void, _FortranAAssignExplicitLengthCharacter, Descriptor *to,
                                  const Descriptor *from, const char *file, int line) {
  assign(to, from, false, file, line);
}

// The compiler calls assign_bytes for the derived types that it knows to be plain.
PROVIDE(void, _FortranAAssign, Descriptor *to, const Descriptor *from, const char *file, int line) {
  if (to->type == ACCORD_TYPE_DERIVED)
    accord_refuse(file, line, "device code cannot assign this derived type");
  device_assign_bytes(to, from, file, line);
}
