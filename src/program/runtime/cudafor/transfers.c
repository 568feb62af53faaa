// Allocates CUDA Fortran's device data, and moves it by assignment and by cudaMemcpy.
//
// Host code knows device data by the address of its shadow, which is mapped, or after host_data by
// its device address. Where the device shares the host's memory, and on the managed heap, the
// shadow is the data.
#include "runtime/choice.h"
#include "runtime/constructs/declare.h"
#include "runtime/cudafor/calls.h"
#include "runtime/data/data.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"
#include "runtime/queues/deferral.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

enum { TO_DEVICE = 1, FROM_DEVICE = 2, PATTERN_BYTES = 4096 };

// One side of a transfer.
typedef struct View {
  const AccordDescriptor *descriptor;
  char *base; // where the transfer finds the first element
  bool is_on_device;
} View;

// The request has a queue only if the device has memory of its own, and then holds its lock.
static AccordRequest begin(void) {
  AccordRequest request = {.cause = accord_cuda_cause()};
  request.device = accord_device_usable();
  if (request.device && !request.device->operations->shares_memory) {
    accord_device_acquire(request.device);
    accord_declare_refresh(request.device);
    request.queue = &request.device->synchronous;
  }
  return request;
}

static void end(const AccordRequest *request) {
  if (!request->queue)
    return;
  accord_device_unlock(request->device);
  accord_queue_settle(request);
}

static size_t element_count(const AccordDescriptor *descriptor) {
  bool has_data = descriptor && descriptor->base && descriptor->element_bytes;
  return has_data ? accord_element_count(descriptor) : 0;
}

static AccordSection section_of(const AccordDescriptor *descriptor) {
  AccordSection section;
  accord_section_describe(&section, descriptor);
  return section;
}

static View plain_view(const AccordRequest *request, const AccordDescriptor *descriptor) {
  AccordDevice *device = request->device;
  return (View){descriptor, descriptor->base,
                request->queue && !accord_heap_is_managed(descriptor->base) &&
                    device->operations->is_device_address(device, descriptor->base)};
}

static View device_view(const AccordRequest *request, const AccordDescriptor *descriptor) {
  assert(request->queue && accord_device_is_locked(request->device));
  AccordSection section = section_of(descriptor);
  const AccordMapping *mapping = accord_present_find(&request->device->present, section.start);
  if (mapping && accord_mapping_holds(mapping, section.start, section.end))
    return (View){descriptor, accord_mapping_translate(mapping, descriptor->base), true};
  View view = plain_view(request, descriptor);
  if (!view.is_on_device && !accord_heap_is_managed(view.base))
    accord_fail(&request->cause, acc_error_not_present,
                "what this statement takes for device data is not on the device\n"
                "  help: look for a subscript out of bounds, a vector subscript, a host array that "
                "was passed for a `device` dummy, or a change of device");
  return view;
}

static View view_of(const AccordRequest *request, const AccordDescriptor *descriptor,
                    bool is_device_data) {
  return is_device_data ? device_view(request, descriptor) : plain_view(request, descriptor);
}

static void require_shadow(const AccordRequest *request, View view) {
  if (view.is_on_device && view.base == view.descriptor->base)
    accord_fail(&request->cause, acc_error_invalid_argument,
                "host code cannot compute with data that it knows only by a device address\n"
                "  help: first assign it to a host variable of the same type and shape");
}

// ---- Copying ----

static AccordDirection direction_of(View to, View from) {
  assert(to.is_on_device || from.is_on_device);
  if (!to.is_on_device)
    return ACCORD_DOWNLOAD;
  return from.is_on_device ? ACCORD_WITHIN : ACCORD_UPLOAD;
}

// How many elements at a time lie side by side.
static size_t run_length(const AccordDescriptor *descriptor) {
  size_t count = 1;
  for (int i = 0; i < descriptor->rank; i++) {
    int64_t extent = descriptor->dimensions[i].extent;
    if (extent > 1 &&
        descriptor->dimensions[i].stride != (int64_t)(count * descriptor->element_bytes))
      break;
    count *= extent;
  }
  return count;
}

static char *element_at(View view, size_t index) {
  return view.base +
         ((char *)accord_element_at(view.descriptor, (int64_t)index) - view.descriptor->base);
}

// The shapes are the same and each run is a product of leading extents, so the shorter run divides
// the longer, and no piece crosses the end of either.
static void copy(const AccordRequest *request, View to, View from) {
  size_t to_run = run_length(to.descriptor), from_run = run_length(from.descriptor);
  size_t run = MIN(to_run, from_run), count = element_count(to.descriptor);
  for (size_t index = 0; index < count; index += run)
    accord_queue_copy(request, direction_of(to, from), element_at(to, index),
                      element_at(from, index), run * to.descriptor->element_bytes);
}

// Uploads some copies of the element, and then doubles them on the device.
static void fill_run(const AccordRequest *request, char *to, size_t bytes, const char *pattern,
                     size_t pattern_bytes) {
  assert(pattern_bytes > 0);
  size_t done = MIN(bytes, pattern_bytes);
  accord_queue_write(request, to, pattern, done);
  for (; done < bytes; done *= 2)
    accord_queue_copy(request, ACCORD_WITHIN, to + done, to, MIN(done, bytes - done));
}

static bool have_same_type(const AccordDescriptor *first, const AccordDescriptor *second) {
  return first->type == second->type && first->element_bytes == second->element_bytes &&
         first->type != ACCORD_TYPE_DERIVED;
}

static bool is_plain_integer(const AccordDescriptor *data) {
  return data->type <= ACCORD_TYPE_LAST_INTEGER && (size_t)data->element_bytes <= sizeof(int64_t);
}

static bool read_real(const AccordDescriptor *scalar, long double *value) {
  if (is_plain_integer(scalar))
    *value = (long double)accord_cuda_integer(scalar);
  else if (scalar->type == ACCORD_TYPE_FLOAT)
    *value = *(const float *)scalar->base;
  else if (scalar->type == ACCORD_TYPE_DOUBLE)
    *value = *(const double *)scalar->base;
  else
    return false;
  return true;
}

static bool write_real(char *element, const AccordDescriptor *to, long double value) {
  if (to->type == ACCORD_TYPE_FLOAT || to->type == ACCORD_TYPE_FLOAT_COMPLEX)
    memcpy(element, &(float){(float)value}, sizeof(float));
  else if (to->type == ACCORD_TYPE_DOUBLE || to->type == ACCORD_TYPE_DOUBLE_COMPLEX)
    memcpy(element, &(double){(double)value}, sizeof(double));
  else
    return false;
  return true;
}

// Gives a scalar the type of `to` in zeroed memory, if that is one of the everyday conversions.
static bool convert(char *element, const AccordDescriptor *to, const AccordDescriptor *from) {
  if (have_same_type(to, from)) {
    memcpy(element, from->base, to->element_bytes);
    return true;
  }
  if (is_plain_integer(from) && is_plain_integer(to)) {
    memcpy(element, &(int64_t){accord_cuda_integer(from)}, to->element_bytes);
    return true;
  }
  long double value;
  return read_real(from, &value) && write_real(element, to, value);
}

// Gives the bytes of as many copies of the scalar as fit, or 0 if it cannot be converted.
static size_t make_pattern(char pattern[PATTERN_BYTES], const AccordDescriptor *to,
                           const AccordDescriptor *scalar) {
  size_t bytes = to->element_bytes, filled = bytes;
  memset(pattern, 0, PATTERN_BYTES);
  if (bytes > PATTERN_BYTES || !convert(pattern, to, scalar))
    return 0;
  for (; filled + bytes <= PATTERN_BYTES; filled += bytes)
    memcpy(pattern + filled, pattern, bytes);
  return filled;
}

static bool fill(const AccordRequest *request, View to, const AccordDescriptor *scalar) {
  char pattern[PATTERN_BYTES];
  size_t pattern_bytes = make_pattern(pattern, to.descriptor, scalar);
  if (!pattern_bytes)
    return false;
  size_t run = run_length(to.descriptor), count = element_count(to.descriptor);
  for (size_t index = 0; index < count; index += run)
    fill_run(request, element_at(to, index), run * to.descriptor->element_bytes, pattern,
             pattern_bytes);
  return true;
}

static bool have_same_shape(const AccordDescriptor *first, const AccordDescriptor *second) {
  bool are_same = first->rank == second->rank;
  for (int i = 0; are_same && i < first->rank; i++)
    are_same = first->dimensions[i].extent == second->dimensions[i].extent;
  return are_same;
}

static bool overlap(const AccordDescriptor *first, const AccordDescriptor *second) {
  AccordSection one = section_of(first), other = section_of(second);
  return one.start < other.end && other.start < one.end;
}

static bool assign(const AccordRequest *request, View to, View from) {
  if (!to.is_on_device && !from.is_on_device)
    return false;
  if (have_same_type(to.descriptor, from.descriptor) &&
      have_same_shape(to.descriptor, from.descriptor) && !overlap(to.descriptor, from.descriptor)) {
    copy(request, to, from);
    return true;
  }
  if (!from.descriptor->rank && !from.is_on_device && fill(request, to, from.descriptor))
    return true;
  require_shadow(request, to);
  require_shadow(request, from);
  return false;
}

ACCORD_EXPORT int32_t accord_cuda_assign_(const AccordDescriptor *to, const AccordDescriptor *from,
                                          int32_t sides) {
  if (!element_count(to) || !element_count(from))
    return false;
  AccordRequest request = begin();
  bool is_done = request.queue && assign(&request, view_of(&request, to, sides & TO_DEVICE),
                                         view_of(&request, from, sides & FROM_DEVICE));
  end(&request);
  return is_done;
}

static void move_shadow(const AccordDescriptor *variable, AccordDirection direction) {
  AccordRequest request = begin();
  if (request.queue && element_count(variable) && !accord_heap_is_managed(variable->base)) {
    require_shadow(&request, device_view(&request, variable));
    AccordSection section = section_of(variable);
    accord_data_move(&request, accord_present_find(&request.device->present, section.start),
                     &section, direction);
  }
  end(&request);
}

ACCORD_EXPORT void accord_cuda_fetch_(const AccordDescriptor *variable) {
  move_shadow(variable, ACCORD_DOWNLOAD);
}

ACCORD_EXPORT void accord_cuda_send_(const AccordDescriptor *variable) {
  move_shadow(variable, ACCORD_UPLOAD);
}

// ---- cudaMemcpy and its kin. They get device addresses, and count elements or bytes. ----

// The start of flang's record of a derived type: two descriptors, of its bindings and its name.
typedef struct TypeRecord {
  char bindings[64];
  const char *name;
  size_t name_length;
} TypeRecord;

static bool is_named(const TypeRecord *type, const char *name) {
  return type && type->name_length == strlen(name) && !memcmp(type->name, name, type->name_length);
}

static bool has_pointer_type(const AccordDescriptor *data) {
  if (data->type != ACCORD_TYPE_DERIVED || data->element_bytes != sizeof(void *))
    return false;
  const TypeRecord *type = *(const TypeRecord *const *)&data->dimensions[data->rank];
  return is_named(type, "__builtin_c_ptr") || is_named(type, "__builtin_c_devptr") ||
         is_named(type, "c_devptr");
}

// Pointers in an array or on the device are data like any other, as for batched BLAS.
static bool holds_pointers(const AccordDescriptor *data) {
  if (!has_pointer_type(data))
    return false;
  AccordRequest request = begin();
  bool is_on_device = plain_view(&request, data).is_on_device;
  end(&request);
  return data->rank || is_on_device;
}

// What a pointer points at, or else the data itself, as bytes.
static AccordDescriptor bytes_at(const AccordDescriptor *data) {
  char *base = has_pointer_type(data) && data->base ? *(char **)data->base : data->base;
  return (AccordDescriptor){.base = base, .element_bytes = 1};
}

typedef struct Rectangle {
  int64_t width, height, to_pitch, from_pitch;
} Rectangle;

static int32_t copy_rectangle(const AccordDescriptor *to, const AccordDescriptor *from,
                              Rectangle shape) {
  if (!shape.width || !shape.height)
    return ACCORD_CUF_OK;
  if (shape.width < 0 || shape.height < 0 || shape.to_pitch < shape.width ||
      shape.from_pitch < shape.width || !to->base || !from->base ||
      to->element_bytes != from->element_bytes)
    return accord_cuda_error(ACCORD_CUF_INVALID_VALUE);
  AccordRequest request = begin();
  View target = plain_view(&request, to), source = plain_view(&request, from);
  size_t bytes = to->element_bytes;
  for (int64_t row = 0; row < shape.height; row++) {
    char *into = to->base + row * shape.to_pitch * bytes;
    const char *out_of = from->base + row * shape.from_pitch * bytes;
    if (target.is_on_device || source.is_on_device)
      accord_queue_copy(&request, direction_of(target, source), into, out_of, shape.width * bytes);
    else
      memmove(into, out_of, shape.width * bytes);
  }
  end(&request);
  return ACCORD_CUF_OK;
}

static int32_t copy_arguments(const AccordDescriptor *to, const AccordDescriptor *from,
                              Rectangle shape) {
  if ((!has_pointer_type(to) && !has_pointer_type(from)) || holds_pointers(to) ||
      holds_pointers(from))
    return copy_rectangle(to, from, shape);
  AccordDescriptor target = bytes_at(to), source = bytes_at(from);
  return copy_rectangle(&target, &source, shape);
}

// The addresses give the direction, and a stream may stand in its place.
static void follow_either(const AccordDescriptor *kind, const AccordDescriptor *stream) {
  enum { LAST_KIND = 4 };
  if (accord_cuda_integer(kind) > LAST_KIND)
    stream = kind;
  accord_cuda_follow_stream(stream);
}

ACCORD_EXPORT int32_t accord_cuda_memcpy_(const AccordDescriptor *to, const AccordDescriptor *from,
                                          const AccordDescriptor *count,
                                          const AccordDescriptor *kind,
                                          const AccordDescriptor *stream) {
  int64_t elements = accord_cuda_integer(count);
  follow_either(kind, stream);
  return copy_arguments(to, from, (Rectangle){elements, 1, elements, elements});
}

ACCORD_EXPORT int32_t accord_cuda_memcpy_2d_(
    const AccordDescriptor *to, const AccordDescriptor *to_pitch, const AccordDescriptor *from,
    const AccordDescriptor *from_pitch, const AccordDescriptor *width,
    const AccordDescriptor *height, const AccordDescriptor *kind, const AccordDescriptor *stream) {
  follow_either(kind, stream);
  return copy_arguments(to, from,
                        (Rectangle){accord_cuda_integer(width), accord_cuda_integer(height),
                                    accord_cuda_integer(to_pitch),
                                    accord_cuda_integer(from_pitch)});
}

static int32_t set_elements(const AccordDescriptor *to, const AccordDescriptor *value,
                            int64_t elements) {
  char pattern[PATTERN_BYTES];
  size_t pattern_bytes = element_count(value) ? make_pattern(pattern, to, value) : 0;
  if (elements < 0 || !to->base || !pattern_bytes)
    return accord_cuda_error(ACCORD_CUF_INVALID_VALUE);
  AccordRequest request = begin();
  if (plain_view(&request, to).is_on_device)
    fill_run(&request, to->base, elements * to->element_bytes, pattern, pattern_bytes);
  else
    for (int64_t i = 0; i < elements; i++)
      memcpy(to->base + i * to->element_bytes, pattern, to->element_bytes);
  end(&request);
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_memset_(const AccordDescriptor *to, const AccordDescriptor *value,
                                          const AccordDescriptor *count,
                                          const AccordDescriptor *stream) {
  accord_cuda_follow_stream(stream);
  if (!has_pointer_type(to) || holds_pointers(to))
    return set_elements(to, value, accord_cuda_integer(count));
  AccordDescriptor target = bytes_at(to);
  return set_elements(&target, value, accord_cuda_integer(count));
}

ACCORD_EXPORT int32_t accord_cuda_malloc_(void **pointer, const AccordDescriptor *count) {
  AccordCause cause = accord_cuda_cause();
  int64_t bytes = accord_cuda_integer(count);
  *pointer = NULL;
  if (bytes < 0)
    return accord_cuda_error(ACCORD_CUF_INVALID_VALUE);
  *pointer = accord_routine_malloc(&cause, bytes);
  if (bytes && !*pointer)
    return accord_cuda_error(ACCORD_CUF_NO_MEMORY);
  return ACCORD_CUF_OK;
}

// As in CUDA, work on any stream may still use the memory.
ACCORD_EXPORT int32_t accord_cuda_free_(void *const *pointer) {
  accord_cuda_synchronize_();
  acc_free(*pointer);
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT __typeof__(accord_cuda_malloc_) accord_cuda_malloc_c_
    __attribute__((alias("accord_cuda_malloc_")));
ACCORD_EXPORT __typeof__(accord_cuda_free_) accord_cuda_free_c_
    __attribute__((alias("accord_cuda_free_")));

ACCORD_EXPORT void *accord_cuda_address_of(const AccordDescriptor *variable) {
  return variable->base;
}

// ---- Allocation. A variable in a `declare` is mapped and unmapped by that directive. ----

// It has no start for a variable with no data.
static AccordSection section_if_any(const AccordDescriptor *variable) {
  if (!element_count(variable))
    return (AccordSection){0};
  return section_of(variable);
}

// Says whether all of the section is now free of mappings.
static bool drop_mappings(const AccordRequest *request, const AccordSection *section) {
  AccordMapping *mapping;
  while (
      (mapping = accord_present_overlap(&request->device->present, section->start, section->end))) {
    if (mapping->counts[ACCORD_STRUCTURED])
      return false;
    accord_data_unmap(request, mapping);
  }
  return true;
}

// What is still mapped there belonged to a component that went out of scope.
ACCORD_EXPORT void accord_cuda_allocate_(const AccordDescriptor *variable) {
  AccordRequest request = begin();
  AccordSection section = section_if_any(variable);
  if (request.queue && section.start && !accord_heap_is_managed(section.start) &&
      drop_mappings(&request, &section))
    accord_data_hold(accord_data_map(&request, section.start, section.end, section.start, NULL),
                     ACCORD_DYNAMIC);
  end(&request);
}

ACCORD_EXPORT void accord_cuda_release_(const AccordDescriptor *variable) {
  AccordRequest request = begin();
  AccordSection section = section_if_any(variable);
  if (request.queue && section.start)
    drop_mappings(&request, &section);
  end(&request);
}
