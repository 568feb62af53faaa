// What the files of the nvidia device share.
#ifndef ACCORD_RUNTIME_DEVICES_NVIDIA_H
#define ACCORD_RUNTIME_DEVICES_NVIDIA_H

#include "runtime/devices/cuda.h"
#include "runtime/registry.h"

enum { ACCORD_STAGING_BUFFERS = 2 };

typedef struct AccordGpu {
  int handle;
  void *context;
  int multiprocessors;
  bool has_sized_heap;
  size_t stack_limit;     // 0 while it is the driver's own
  _Atomic bool has_ended; // the program has ended the context, and with it all that we made there
  AccordDeviceStatus *status;
  bool is_status_known; // to the driver, when it was made
  struct AccordGpuImage *images;
  struct AccordReplay *replay;
  _Atomic bool is_gathering; // it has a sequence that has not ended
  struct {
    char *memory; // pinned
    void *event;  // after the last transfer that used it
  } staging[ACCORD_STAGING_BUFFERS];
  // Stamps are measured from this event, which happened at this time on the host's clock.
  void *base_event;
  int64_t base_time;
} AccordGpu;

// ---- nvidia_driver.c ----

typedef struct AccordDriver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarations
#define X(name, suffix, parameters) int(*name) parameters;
  ACCORD_CUDA_CALLS(X)
#undef X
} AccordDriver;

extern AccordDriver accord_driver;
extern bool accord_driver_is_forked; // this is a child of the process that started the driver

// Loads the driver the first time, and counts its devices. With none, it says why.
int accord_driver_count(const char **reason);
// Warns, once, if there is a driver and it does not work.
void accord_driver_warn_if_broken(void);
// Explains the result of a call and ends the program, unless it only says that the process is
// ending. The device and the log may be null. It takes the device's lock, and never gives it back.
void accord_driver_fail(AccordDevice *device, int result, const char *call, const char *log);

static inline void accord_driver_check(AccordDevice *device, int result, const char *call) {
  if (__builtin_expect(result != ACCORD_CUDA_SUCCESS, 0))
    accord_driver_fail(device, result, call, NULL);
}

// The address that an allocating call has given, or null if the driver has no more memory.
void *accord_driver_obtained(AccordDevice *device, int result, const char *call, void *address);

#define ACCORD_CUDA(device, call, ...)                                                             \
  accord_driver_check(device, accord_driver.call(__VA_ARGS__), #call)

// ---- nvidia_contexts.c: these need a started device ----

typedef struct AccordVisit {
  AccordGpu *gpu;
  void *outer; // the context that was current before
} AccordVisit;

AccordVisit accord_context_enter(AccordDevice *device);
void accord_context_leave(const AccordVisit *visit);

// Declares `visit`, and makes the device's context current until the end of the block.
#define ACCORD_VISIT(device)                                                                       \
  __attribute__((cleanup(accord_context_leave))) const AccordVisit visit =                         \
      accord_context_enter(device)

// Makes the device's context current on this thread for good.
void accord_context_select(AccordDevice *device);
// The GPU that the program has made current through CUDA since this thread last asked or selected
// one, or -1. It needs no device.
int accord_context_new_choice(void);

bool accord_context_has_ended(AccordDevice *device);
// Before work is given: nothing would wait for it in a context that is known to have ended.
void accord_context_require(const AccordGpu *gpu);
// As accord_driver_check, but a context that has ended is no error.
void accord_context_check(AccordDevice *device, int result, const char *call);

// For a call that waits for something or frees it, and so has no work once the context has ended.
#define ACCORD_CUDA_UNLESS_ENDED(device, call, ...)                                                \
  (accord_context_has_ended(device)                                                                \
       ? (void)0                                                                                   \
       : accord_context_check(device, accord_driver.call(__VA_ARGS__), #call))

// ---- nvidia_modules.c: all but the first need the context to be current ----

// Loads the machine code of all modules, and starts to compile the PTX of those that have none.
// Needs: the lock, and a started device.
void accord_nvidia_load_ahead(AccordDevice *device);
// Loads the kernel if need be, and brings the tables of globals that it may read up to date.
// Needs: the lock, and an image of PTX.
void accord_nvidia_load(AccordDevice *device, const AccordLaunch *launch);
// Unloads what holds this module's code, or everything for null.
// Needs: the lock, and no kernel of that code still to run.
// Spoils: the functions of all modules that were linked with it, which their next launch loads
// again.
void accord_nvidia_unload(AccordDevice *device, const AccordModule *module);

// ---- nvidia_transfers.c ----

void accord_nvidia_transfer(AccordQueue *queue, const AccordTransfer *transfer);
// Needs: idle queues, and the context current.
void accord_nvidia_drop_staging(AccordDevice *device);
// An ACCORD_CU_MEMORYTYPE_*, or 0 for memory that the driver does not know.
int accord_nvidia_memory_type(AccordDevice *device, const void *address);

// ---- nvidia_heap.c ----

extern const AccordHeapSource accord_nvidia_heap;

// ---- nvidia.c ----

extern const AccordOperations accord_nvidia;

// For work that is to follow all that the queue has been given. It releases what is held back.
void *accord_nvidia_stream(const AccordQueue *queue);

#endif
