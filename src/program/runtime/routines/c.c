// The C entry points of the routines on data.
#include "runtime/routines/routines.h"

static void *target_of(void *const *pointer) {
  return pointer ? *pointer : NULL;
}

#define CLAUSE(name, kind, action, is_final, async, ...)                                           \
  ACCORD_ROUTINE("acc_" name, kind);                                                               \
  void *address =                                                                                  \
      accord_routine_clause(&cause, ACCORD_##action, is_final, (AccordData){__VA_ARGS__}, async)

#define RETURNING(name, kind, action, is_final)                                                    \
  void *acc_##name(void *data_arg, size_t bytes) {                                                 \
    CLAUSE(#name, kind, action, is_final, acc_async_sync, .host = data_arg, .bytes = bytes);       \
    return address;                                                                                \
  }

#define SYNCHRONOUS(name, kind, action, is_final)                                                  \
  void acc_##name(void *data_arg, size_t bytes) {                                                  \
    CLAUSE(#name, kind, action, is_final, acc_async_sync, .host = data_arg, .bytes = bytes);       \
    (void)address;                                                                                 \
  }

#define ASYNCHRONOUS(name, kind, action, is_final)                                                 \
  void acc_##name##_async(void *data_arg, size_t bytes, int async_arg) {                           \
    CLAUSE(#name "_async", kind, action, is_final, async_arg, .host = data_arg, .bytes = bytes);   \
    (void)address;                                                                                 \
  }

#define ON_POINTER(name, kind, action, is_final)                                                   \
  void acc_##name(void **ptr_addr) {                                                               \
    CLAUSE(#name, kind, action, is_final, acc_async_sync, .host = target_of(ptr_addr),             \
           .holder = (void *)ptr_addr);                                                            \
    (void)address;                                                                                 \
  }                                                                                                \
  void acc_##name##_async(void **ptr_addr, int async_arg) {                                        \
    CLAUSE(#name "_async", kind, action, is_final, async_arg, .host = target_of(ptr_addr),         \
           .holder = (void *)ptr_addr);                                                            \
    (void)address;                                                                                 \
  }

#define COPYING(name, direction, to, from)                                                         \
  void acc_##name(void *(to), void *(from), size_t bytes) {                                        \
    ACCORD_ROUTINE("acc_" #name, UPDATE);                                                          \
    accord_routine_copy(&cause, direction, to, from, bytes, acc_async_sync);                       \
  }                                                                                                \
  void acc_##name##_async(void *(to), void *(from), size_t bytes, int async_arg) {                 \
    ACCORD_ROUTINE("acc_" #name "_async", UPDATE);                                                 \
    accord_routine_copy(&cause, direction, to, from, bytes, async_arg);                            \
  }

ACCORD_ENTERING_ROUTINES(RETURNING)
ACCORD_ENTERING_ROUTINES(ASYNCHRONOUS)
ACCORD_OLD_DATA_ROUTINES(RETURNING)
ACCORD_OTHER_DATA_ROUTINES(SYNCHRONOUS)
ACCORD_OTHER_DATA_ROUTINES(ASYNCHRONOUS)
ACCORD_POINTER_ROUTINES(ON_POINTER)
COPYING(memcpy_to_device, ACCORD_UPLOAD, data_dev_dest, data_host_src)
COPYING(memcpy_from_device, ACCORD_DOWNLOAD, data_host_dest, data_dev_src)
COPYING(memcpy_device, ACCORD_WITHIN, data_dev_dest, data_dev_src)

void acc_memcpy_d2d(void *data_arg_dest, void *data_arg_src, size_t bytes, int dev_num_dest,
                    int dev_num_src) {
  ACCORD_ROUTINE("acc_memcpy_d2d", UPDATE);
  accord_routine_copy_across(&cause, data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src,
                             acc_async_sync);
}

void acc_memcpy_d2d_async(void *data_arg_dest, void *data_arg_src, size_t bytes, int dev_num_dest,
                          int dev_num_src, int async_arg_src) {
  ACCORD_ROUTINE("acc_memcpy_d2d_async", UPDATE);
  accord_routine_copy_across(&cause, data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src,
                             async_arg_src);
}

void acc_map_data(void *data_arg, void *data_dev, size_t bytes) {
  ACCORD_ROUTINE("acc_map_data", ENTER_DATA);
  accord_routine_map(&cause, data_arg, data_dev, bytes);
}

void acc_unmap_data(void *data_arg) {
  ACCORD_ROUTINE("acc_unmap_data", EXIT_DATA);
  accord_routine_unmap(&cause, data_arg);
}

void *acc_malloc(size_t bytes) {
  ACCORD_ROUTINE("acc_malloc", ENTER_DATA);
  return accord_routine_malloc(&cause, bytes);
}
