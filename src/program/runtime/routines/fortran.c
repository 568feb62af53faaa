// The entry points of the Fortran routines that take descriptors, as include/fortran.cmake declares
// them. A name that ends in _sized takes `bytes`.
#include "runtime/routines/routines.h"

#include "runtime/choice.h"
#include "runtime/explanations/fail.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef const AccordDescriptor *Buffer;

static size_t size_of(int64_t bytes) {
  return MAX(bytes, 0);
}

#define UNWRAP(...) __VA_ARGS__

// Defines a routine with `bytes`, which comes between two bracketed lists of
// parameters. The rest is its body.
#define SIZED(Result, name, kind, before, after, ...)                                              \
  ACCORD_EXPORT Result accord_f_##name##_sized(UNWRAP before int64_t bytes UNWRAP after) {         \
    ACCORD_ROUTINE("acc_" #name, kind);                                                            \
    __VA_ARGS__;                                                                                   \
  }

#define CLAUSE(name, kind, action, is_final, after, async)                                         \
  ACCORD_EXPORT void accord_f_##name(Buffer data UNWRAP after) {                                   \
    ACCORD_ROUTINE("acc_" #name, kind);                                                            \
    accord_routine_clause(&cause, action, is_final, (AccordData){.descriptor = data}, async);      \
  }                                                                                                \
  SIZED(void, name, kind, (Buffer data, ), after,                                                  \
        accord_routine_clause(&cause, action, is_final,                                            \
                              (AccordData){.host = data->base, .bytes = size_of(bytes)}, async))
#define SYNCHRONOUS(name, kind, action, is_final)                                                  \
  CLAUSE(name, kind, ACCORD_##action, is_final, (), acc_async_sync)
#define BOTH(name, kind, action, is_final)                                                         \
  SYNCHRONOUS(name, kind, action, is_final)                                                        \
  CLAUSE(name##_async, kind, ACCORD_##action, is_final, (, int async), async)

ACCORD_ENTERING_ROUTINES(BOTH)
ACCORD_OTHER_DATA_ROUTINES(BOTH)
ACCORD_OLD_DATA_ROUTINES(SYNCHRONOUS)

// The module has a specific for each type of pointer and allocatable, and each needs its own name.
#define ALIAS(name, number)                                                                        \
  ACCORD_EXPORT __typeof__(name) accord_f_##name##_##number __attribute__((alias(#name)));
// clang-format off
#define ALIASES(name)                                                                              \
  ALIAS(name, 1) ALIAS(name, 2) ALIAS(name, 3) ALIAS(name, 4) ALIAS(name, 5) ALIAS(name, 6)        \
  ALIAS(name, 7) ALIAS(name, 8) ALIAS(name, 9) ALIAS(name, 10) ALIAS(name, 11) ALIAS(name, 12)     \
  ALIAS(name, 13) ALIAS(name, 14) ALIAS(name, 15) ALIAS(name, 16) ALIAS(name, 17) ALIAS(name, 18)
// clang-format on
#define HOLDER_CLAUSE(name, kind, action, is_final, after, async)                                  \
  static void name(AccordDescriptor *holder UNWRAP after) {                                        \
    ACCORD_ROUTINE("acc_" #name, kind);                                                            \
    accord_routine_clause(&cause, action, is_final,                                                \
                          (AccordData){.descriptor = holder, .holder = holder}, async);            \
  }                                                                                                \
  ALIASES(name)
#define ON_HOLDER(name, kind, action, is_final)                                                    \
  HOLDER_CLAUSE(name, kind, ACCORD_##action, is_final, (), acc_async_sync)                         \
  HOLDER_CLAUSE(name##_async, kind, ACCORD_##action, is_final, (, int async), async)

ACCORD_POINTER_ROUTINES(ON_HOLDER)

#define COPYING(name, direction, before, to, from)                                                 \
  SIZED(void, name, UPDATE, before, (),                                                            \
        accord_routine_copy(&cause, direction, to, from, size_of(bytes), acc_async_sync))          \
  SIZED(void, name##_async, UPDATE, before, (, int async),                                         \
        accord_routine_copy(&cause, direction, to, from, size_of(bytes), async))

COPYING(memcpy_to_device, ACCORD_UPLOAD, (void *to, Buffer from, ), to, from->base)
COPYING(memcpy_from_device, ACCORD_DOWNLOAD, (Buffer to, void *from, ), to->base, from)
COPYING(memcpy_device, ACCORD_WITHIN, (void *to, void *from, ), to, from)

SIZED(void, memcpy_d2d, UPDATE, (Buffer to, Buffer from, ), (, int to_number, int from_number),
      accord_routine_copy_across(&cause, to->base, from->base, size_of(bytes), to_number,
                                 from_number, acc_async_sync))
SIZED(void, memcpy_d2d_async, UPDATE, (Buffer to, Buffer from, ),
      (, int to_number, int from_number, int async),
      accord_routine_copy_across(&cause, to->base, from->base, size_of(bytes), to_number,
                                 from_number, async))
SIZED(void, map_data, ENTER_DATA, (Buffer data, void *address, ), (),
      accord_routine_map(&cause, data->base, address, size_of(bytes)))
SIZED(void *, malloc, ENTER_DATA, (), (), return accord_routine_malloc(&cause, size_of(bytes)))

// A c_devptr is passed as the address that it holds.
ACCORD_EXPORT void accord_f_map_devptr(Buffer data, void *address, int64_t bytes)
    __attribute__((alias("accord_f_map_data_sized")));

ACCORD_EXPORT void accord_f_free_devptr(void *address) {
  acc_free(address);
}

ACCORD_EXPORT void accord_f_set_devptr(void **to, void *const *from) {
  *to = *from;
}

ACCORD_EXPORT void accord_f_unmap_data(Buffer data) {
  ACCORD_ROUTINE("acc_unmap_data", EXIT_DATA);
  accord_routine_unmap(&cause, data->base);
}

// An unallocated array is not present, although a null pointer is in C.
ACCORD_EXPORT int accord_f_is_present(Buffer data) {
  if (!data->base)
    return false;
  AccordSection section;
  accord_section_describe(&section, data);
  bool is_empty = !section.run_bytes && !accord_descriptor_is_unsized(data);
  return is_empty || accord_routine_is_present(section.start, section.end);
}

ACCORD_EXPORT int accord_f_is_present_sized(Buffer data, int64_t bytes) {
  ACCORD_ROUTINE("acc_is_present", SET);
  if (bytes < 0)
    accord_fail(&cause, acc_error_invalid_argument, "acc_is_present is given %ld bytes", bytes);
  return data->base && acc_is_present(data->base, bytes);
}

ACCORD_EXPORT void *accord_f_deviceptr(Buffer data) {
  return acc_deviceptr(data->base);
}

ACCORD_EXPORT void accord_f_get_property_string(int number, acc_device_t type,
                                                acc_device_property_t property, Buffer string) {
  const char *value = acc_get_property_string(number, type, property);
  memset(string->base, ' ', string->element_bytes);
  if (value)
    memcpy(string->base, value, strnlen(value, string->element_bytes));
}

// Frees the queues. Fortran counts from 1.
static int wait_any(int count, int *queues, int number) {
  int index = acc_wait_any_device(count, queues, number);
  free(queues);
  return index < 0 ? index : index + 1;
}

#define WAIT_ANY(kind, Integer)                                                                    \
  ACCORD_EXPORT int accord_f_wait_any_device_##kind(int count, const Integer *given, int number) { \
    int *queues = accord_host_allocate(size_of(count) * sizeof *queues);                           \
    for (int i = 0; i < count; i++)                                                                \
      queues[i] = (int)given[i];                                                                   \
    return wait_any(count, queues, number);                                                        \
  }                                                                                                \
  ACCORD_EXPORT int accord_f_wait_any_##kind(int count, const Integer *given) {                    \
    return accord_f_wait_any_device_##kind(count, given, ACCORD_LAST_CHOICE);                      \
  }

WAIT_ANY(1, int8_t)
WAIT_ANY(2, int16_t)
WAIT_ANY(4, int32_t)
WAIT_ANY(8, int64_t)
