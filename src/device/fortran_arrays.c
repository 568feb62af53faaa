// The operations on whole arrays that flang leaves to its runtime, in device code.
#include "device/descriptor.h"

static void set_dimension(Descriptor *array, int dimension, int64_t extent) {
  array->dimensions[dimension].lower = 1;
  array->dimensions[dimension].extent = extent > 0 ? extent : 0;
}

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
    set_dimension(result, i + (i >= dimension - 1), source->dimensions[i].extent);
    inner *= i < dimension - 1 ? source->dimensions[i].extent : 1;
  }
  set_dimension(result, dimension - 1, copies);
  allocate_result(result, source, source->rank + 1, file);
  for (int64_t i = 0; i < accord_element_count(result); i++)
    __builtin_memcpy(accord_element_at(result, i),
                     accord_element_at(source, i % inner + i / inner / copies * inner),
                     source->element_bytes);
}

PROVIDE(void, _FortranAPack, Descriptor *result, const Descriptor *source, const Descriptor *mask,
        const Descriptor *vector, PLACE) {
  int64_t count = 0;
  for (int64_t i = 0; i < accord_element_count(source); i++)
    count += is_true(mask, i);
  set_dimension(result, 0, vector ? accord_element_count(vector) : count);
  allocate_result(result, source, 1, file);
  for (int64_t i = 0, next = 0; i < accord_element_count(source); i++)
    if (is_true(mask, i))
      __builtin_memcpy(accord_element_at(result, next++), accord_element_at(source, i),
                       source->element_bytes);
  for (int64_t i = count; vector && i < accord_element_count(vector); i++)
    __builtin_memcpy(accord_element_at(result, i), accord_element_at(vector, i),
                     source->element_bytes);
}

static void transfer(Descriptor *result, const Descriptor *source) {
  int64_t size = source->element_bytes, room = accord_element_count(result) * result->element_bytes;
  for (int64_t i = 0; i < room && i < accord_element_count(source) * size; i++)
    result->base[i] = ((const char *)accord_element_at(source, i / size))[i % size];
}

PROVIDE(void, _FortranATransferSize, Descriptor *result, const Descriptor *source,
        const Descriptor *mold, PLACE, int64_t size) {
  set_dimension(result, 0, size);
  allocate_result(result, mold, 1, file);
  transfer(result, source);
}

PROVIDE(void, _FortranATransfer, Descriptor *result, const Descriptor *source,
        const Descriptor *mold, PLACE) {
  int64_t bytes = accord_element_count(source) * source->element_bytes, size = mold->element_bytes;
  if (mold->rank)
    set_dimension(result, 0, size ? (bytes + size - 1) / size : 0);
  allocate_result(result, mold, mold->rank > 0, file);
  transfer(result, source);
}

// What the compiler has not turned into loops. The two sides may overlap.
__attribute__((noinline)) PROVIDE(void, assign_bytes, Descriptor *to, const Descriptor *from,
                                  const char *file, int line) {
  bool fits = to->base;
  for (int i = 0; i < from->rank; i++)
    fits &= to->dimensions[i].extent == from->dimensions[i].extent;
  if (!fits)
    accord_refuse(file, line, "device code cannot reallocate in an assignment");
  int64_t count = accord_element_count(to), size = to->element_bytes;
  int64_t given = from->element_bytes < size ? from->element_bytes : size;
  char *values = accord_allocate_private(count * size + 1, file);
  for (int64_t i = 0; i < count; i++) {
    __builtin_memcpy(values + i * size, accord_element_at(from, i), given);
    __builtin_memset(values + i * size + given, ' ', size - given);
  }
  for (int64_t i = 0; i < count; i++)
    __builtin_memcpy(accord_element_at(to, i), values + i * size, size);
  accord_free(values);
}

// The compiler calls assign_bytes for the derived types that it knows to be plain.
PROVIDE(void, _FortranAAssign, Descriptor *to, const Descriptor *from, const char *file, int line) {
  if (to->type == ACCORD_TYPE_DERIVED)
    accord_refuse(file, line, "device code cannot assign this derived type");
  device_assign_bytes(to, from, file, line);
}
