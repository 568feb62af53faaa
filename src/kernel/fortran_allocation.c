// Allocatables, pointers and the temporaries of calls, in device code.
#include "descriptor.h"

static void copy_descriptor(Descriptor *to, const Descriptor *from) {
  *to = *from;
  for (int i = 0; i < from->rank; i++)
    to->dimensions[i] = from->dimensions[i];
}

static void copy_elements(const Descriptor *to, const Descriptor *from) {
  for (int64_t i = 0; i < accord_element_count(to); i++)
    copy_element(to, i, from, i);
}

// A section that is passed to a contiguous dummy argument travels through a temporary.
PROVIDE(void, _FortranACopyInAssign, Descriptor *temporary, const Descriptor *variable,
        const char *file, int line) {
  (void)line;
  copy_descriptor(temporary, variable);
  allocate_contiguous(temporary, file);
  copy_elements(temporary, variable);
}

PROVIDE(void, _FortranACopyOutAssign, const Descriptor *variable, Descriptor *temporary, PLACE) {
  if (variable)
    copy_elements(variable, temporary);
  accord_free(temporary->base);
}

PROVIDE(void, _FortranAPointerSetBounds, Descriptor *array, int dimension, int64_t lower,
        int64_t upper) {
  array->dimensions[dimension].lower = upper >= lower ? lower : 1;
  array->dimensions[dimension].extent = upper >= lower ? upper - lower + 1 : 0;
}

PROVIDE(void, _FortranAAllocatableSetBounds, Descriptor *array, int dimension, int64_t lower,
        int64_t upper) {
  if (!array->base)
    device__FortranAPointerSetBounds(array, dimension, lower, upper);
}

// The statuses are those of ISO_Fortran_binding.h.
enum { STATUS_NOT_ALLOCATED = 11, STATUS_ALLOCATED = 12 };

PROVIDE(int, _FortranAAllocatableAllocate, Descriptor *array,
        __attribute__((unused)) int64_t *queue, bool has_status,
        __attribute__((unused)) const Descriptor *message, PLACE,
        __attribute__((unused)) void *copier) {
  if (array->base && !has_status)
    accord_refuse(file, line, "device code allocates what is already allocated");
  if (array->base)
    return STATUS_ALLOCATED;
  allocate_contiguous(array, file);
  return 0;
}

PROVIDE(int, _FortranAAllocatableDeallocate, Descriptor *array, bool has_status,
        __attribute__((unused)) const Descriptor *message, PLACE) {
  if (!array->base && !has_status)
    accord_refuse(file, line, "device code deallocates what is not allocated");
  if (!array->base)
    return STATUS_NOT_ALLOCATED;
  accord_free(array->base);
  array->base = NULL;
  return 0;
}

PROVIDE(void, _FortranAAllocatableApplyMold, Descriptor *array, const Descriptor *mold, int rank) {
  if (array->base)
    return;
  for (int i = 0; i < rank && mold->rank; i++)
    array->dimensions[i] = mold->dimensions[i];
  if (array->type == ACCORD_TYPE_CHARACTER && !array->element_bytes)
    array->element_bytes = mold->element_bytes;
}

static void require_intrinsic_type(const Descriptor *array, const char *file, int line) {
  if (array->type == ACCORD_TYPE_DERIVED)
    accord_refuse(file, line, "device code cannot do this to a derived type");
}

PROVIDE(int, _FortranAAllocatableAllocateSource, Descriptor *array, const Descriptor *source,
        bool has_status, const Descriptor *message, PLACE) {
  require_intrinsic_type(array, file, line);
  int status =
      device__FortranAAllocatableAllocate(array, NULL, has_status, message, file, line, NULL);
  if (!status)
    copy_elements(array, source);
  return status;
}

PROVIDE(int, _FortranAMoveAlloc, Descriptor *to, Descriptor *from,
        __attribute__((unused)) const void *type, __attribute__((unused)) bool has_status,
        __attribute__((unused)) const Descriptor *message, PLACE) {
  require_intrinsic_type(from, file, line);
  if (to->base)
    accord_free(to->base);
  copy_descriptor(to, from);
  from->base = NULL;
  return 0;
}

PROVIDE(int, _FortranAPointerAllocate, Descriptor *pointer, __attribute__((unused)) bool has_status,
        __attribute__((unused)) const Descriptor *message, PLACE,
        __attribute__((unused)) void *copier) {
  require_intrinsic_type(pointer, file, line);
  allocate_contiguous(pointer, file);
  return 0;
}

PROVIDE(int, _FortranAPointerDeallocate, Descriptor *pointer, bool has_status,
        const Descriptor *message, PLACE) {
  return device__FortranAAllocatableDeallocate(pointer, has_status, message, file, line);
}

PROVIDE(bool, _FortranAPointerIsAssociatedWith, const Descriptor *pointer,
        const Descriptor *target) {
  if (!target)
    return pointer->base;
  bool is_same = pointer->base && pointer->base == target->base && pointer->rank == target->rank &&
                 pointer->element_bytes == target->element_bytes && accord_element_count(target);
  for (int i = 0; is_same && i < pointer->rank; i++)
    is_same = pointer->dimensions[i].extent == target->dimensions[i].extent &&
              (pointer->dimensions[i].extent == 1 ||
               pointer->dimensions[i].stride == target->dimensions[i].stride);
  return is_same;
}
