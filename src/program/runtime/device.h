// A device, and the table of operations behind it. Outside devices/, code asks the table what a
// device can do, never which one it is.
//
// Locks: each device has one recursive lock, which guards everything in AccordDevice. A thread
// holds the locks of two devices only when they are the same lock. The registry's lock comes after
// it.
#ifndef ACCORD_RUNTIME_DEVICE_H
#define ACCORD_RUNTIME_DEVICE_H

#include "abi/heap.h"
#include "runtime/data/present.h"
#include "runtime/include/openacc.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct AccordDevice AccordDevice;

// Work on a queue runs in order. The one numbered acc_async_sync serves synchronous directives.
typedef struct AccordQueue {
  AccordDevice *device;
  int64_t number;
  void *native;                          // the device's
  _Atomic uint64_t submitted, completed; // pieces of work given, and known to have ended
  uint64_t retirement_mark;              // what must complete before retired memory is reused
  uint64_t last_download, last_transfer; // the value of `submitted` after each
  _Atomic bool prints;                   // a kernel that prints has not been waited for
  AccordBlock *scratch, *counters;
  AccordNode node;
} AccordQueue;

typedef enum AccordDirection { ACCORD_UPLOAD, ACCORD_DOWNLOAD, ACCORD_WITHIN } AccordDirection;

// Rows of bytes, with the same pitch on both sides.
typedef struct AccordTransfer {
  AccordDirection direction;
  bool is_fleeting; // the source of this upload is the runtime's, and gone when the call returns
  char *to;
  const char *from;
  size_t bytes, rows, pitch;
  AccordCause cause;
} AccordTransfer;

static inline size_t accord_transfer_bytes(const AccordTransfer *transfer) {
  return transfer->bytes * transfer->rows;
}

// Of an upload or a download.
static inline const char *accord_transfer_host_side(const AccordTransfer *transfer) {
  return transfer->direction == ACCORD_UPLOAD ? transfer->from : transfer->to;
}

typedef struct AccordGeometry {
  uint32_t gangs[3];
  uint32_t workers, lanes; // lanes in each worker
} AccordGeometry;

static inline uint64_t accord_geometry_gang_count(const AccordGeometry *geometry) {
  return (uint64_t)geometry->gangs[0] * geometry->gangs[1] * geometry->gangs[2];
}

// What the clauses ask for; 0 where they are silent.
typedef struct AccordShape {
  int64_t gangs[3], workers, lanes;
  // Of a CUDA kernel: the extent in z, over which the workers are spread; dynamic shared memory,
  // which the geometry may give any other kernel for its lanes' arrays.
  int64_t layers, shared_bytes;
} AccordShape;

typedef struct AccordLaunch {
  AccordKernel *kernel;
  const AccordImage *image; // the best that the device can run
  struct AccordKernelState *state;
  const AccordSite *site;
  void *parameters;
  AccordWork work;
  AccordShape shape;
  AccordGeometry geometry;
} AccordLaunch;

typedef struct AccordProperties {
  char name[128], vendor[32], driver[64];
  size_t memory;
} AccordProperties;

// Where the program's own heap gets its managed or pinned chunks. They belong to the device with
// this number, but outlast its shutdown.
// Needs: the heap's lock. The device need be neither locked nor started.
typedef struct AccordHeapSource {
  bool can_pin; // any source can give managed memory
  // The device's free bytes. Managed memory that has been obtained may or may not be among them.
  size_t (*room)(const AccordDevice *device);
  // Null when there is no more.
  void *(*obtain)(int number, AccordHeapKind kind, size_t bytes);
  void (*surrender)(int number, AccordHeapKind kind, void *address, size_t bytes);
} AccordHeapSource;

// Puts a library's work on the stream, and says whether it could.
typedef bool AccordCudaCall(void *record, void *stream);

typedef struct AccordCudaWork {
  AccordCudaCall *call;
  void *record, *stream;
  size_t bytes;
  const AccordSite *site;
  int64_t elements; // of its operands
  // Equal records stand for the same work, which needs nothing more of the host. So the call may be
  // made later on a copy, or a graph of an earlier one may run instead.
  bool can_replay;
} AccordCudaWork;

// What a device that is driven through CUDA shares with the program, its libraries and its tools.
typedef struct AccordCudaAccess {
  // These two may be called at any time. An attribute that an older driver does not know is 0.
  int (*attribute)(int number, int attribute);
  void (*version)(int *version);

  // The rest need a started device.
  void *(*handle)(const AccordDevice *device); // the address of its CUdevice
  void *(*context)(const AccordDevice *device);
  // Has the call made with the device's context current. The queue is null if none has the stream.
  void (*submit)(AccordDevice *device, AccordQueue *queue, const AccordCudaWork *work);
  // Gives a queue a stream, which stays the program's own, once its present one is idle.
  void (*set_stream)(AccordQueue *queue, void *stream);
  // Waits for a stream that is no queue's.
  void (*wait_for_stream)(AccordDevice *device, void *stream);
} AccordCudaAccess;

// An operation that fails ends the program. `count`, `warn_if_broken`, `describe`, `targets` and
// `new_choice` may be called at any time, and `select`, `reaches`, `stream`, `release`, the waits
// and `poll` at any time after `start`. The others are called with the lock held. A device that
// shares the host's memory has none from `start` on, and never needs the lock.
typedef struct AccordOperations {
  const char *name;
  acc_device_t type;
  uint32_t bit; // ACCORD_ON_*
  // The type whose name it also answers to while it is in use, or acc_device_none.
  acc_device_t stands_in_for;
  bool shares_memory;
  bool has_one_lock; // for all devices of the type
  // Its memory is apart from the program's and yet in this process. So the host can read it, and
  // is_device_address knows all of it, even after a fault.
  bool has_readable_memory;
  // Its kernels run in this process, under the device's lock, where the checker hears each access.
  // It sends the RUN and TRANSFERRED events, and devices/watched.h tells of the running kernel.
  bool can_be_watched;
  // Its checked kernels test their own accesses, against the table of abi/gpu_check.h.
  bool checks_by_table;
  const AccordHeapSource *heap; // null if the ordinary heap suits it
  const AccordCudaAccess *cuda; // null unless CUDA drives it

  // How many there are. With none, it says why.
  int (*count)(const char **reason);
  // After `count`: warns, once, if there are none because their driver does not work. May be null.
  void (*warn_if_broken)(void);
  void (*describe)(int number, AccordProperties *properties);
  // The ACCORD_TARGET_* bits of the code that it runs.
  uint32_t (*targets)(void);
  // Sets the launch's geometry, and the stack in its header if lanes have stacks of their own.
  // Needs: an image that is code for one of its targets.
  void (*plan)(AccordDevice *device, AccordLaunch *launch);
  // Copies the parameters before it returns.
  // Needs: a launch that has been planned, with no release of the lock since.
  void (*launch)(AccordQueue *queue, const AccordLaunch *launch);

  // Sets up both pools.
  void (*start)(AccordDevice *device);
  // Follows `start`, and spares launches the loading of code. May be null.
  void (*load_ahead)(AccordDevice *device);
  // Needs: closed queues and empty pools.
  void (*stop)(AccordDevice *device);
  // Makes the device current for other libraries on this thread. May be null.
  void (*select)(AccordDevice *device);
  // The device that those libraries have newly been told to use on this thread, or -1. May be null.
  int (*new_choice)(void);
  size_t (*free_bytes)(AccordDevice *device);
  // Whether device code can use the address as it is.
  bool (*is_device_address)(AccordDevice *device, const void *address);
  // Whether kernels can use this address of the host's. Null if synchronous work ends at its
  // launch.
  bool (*reaches)(AccordDevice *device, const void *address);
  // Drops what it keeps for a module that is being unloaded. May be null.
  // Needs: idle queues.
  void (*forget)(AccordDevice *device, const AccordModule *module);

  void (*open_queue)(AccordQueue *queue);
  void (*close_queue)(AccordQueue *queue);
  void (*transfer)(AccordQueue *queue, const AccordTransfer *transfer);
  void (*zero)(AccordQueue *queue, void *address, size_t bytes);
  // What the program passes to a library to put a call on this queue.
  void *(*stream)(const AccordQueue *queue);
  // Starts the work that it has held back; see queues/deferral.h. May be null.
  void (*release)(AccordDevice *device);
  // Queues a call of a host function on a copy of the bytes. Null unless it has readable memory.
  void (*call)(AccordQueue *queue, void (*function)(void *copy), const void *record, size_t bytes);
  // Makes later work on `queue` follow the work so far on `other`.
  void (*join)(AccordQueue *queue, AccordQueue *other);
  void (*wait)(AccordQueue *queue);
  // Waits for all work, also the program's own on other streams. Null if there can be none.
  void (*wait_device)(AccordDevice *device);
  // Waits, and says whether a kernel has faulted, which here does not end the program: the next
  // operation does that. Null unless it checks by table.
  bool (*wait_for_fault)(AccordQueue *queue);
  // Whether the queue is idle. Repeated calls find it so in the end.
  bool (*poll)(AccordQueue *queue);
  // Queues a reading of the clock. read_stamp waits for it, frees it, and gives accord_now's time.
  void *(*stamp)(AccordQueue *queue);
  int64_t (*read_stamp)(AccordQueue *queue, void *stamp);
} AccordOperations;

enum {
  ACCORD_DEVICE_TYPES = 4,
  ACCORD_MAX_DEVICES_OF_TYPE = 16,
  ACCORD_MAX_DEVICES = ACCORD_DEVICE_TYPES * ACCORD_MAX_DEVICES_OF_TYPE,
};

// A recursive lock that can say who holds it.
typedef struct AccordLock {
  pthread_mutex_t mutex;
  _Atomic pthread_t holder; // 0 while it is free
  int depth;
} AccordLock;

struct AccordDevice {
  const AccordOperations *operations;
  int number; // among those of its type
  int index;  // among all
  AccordLock *lock;
  AccordLock own_lock;
  _Atomic bool is_started;
  bool is_ending; // the program has ended, so host memory is no longer there to download to
  uint64_t epoch; // counts its starts
  void *native;   // the device's
  AccordProperties properties;

  AccordQueue synchronous;
  AccordNode *queues; // the others, by number

  AccordPool pool;         // device memory
  AccordPool visible_pool; // memory that both sides can reach
  AccordNode *user_blocks; // from acc_malloc, by address
  // Freed memory that queued work may still use: the newer batch, and the one with marks.
  AccordBlock *retiring, *retired;
  size_t retired_bytes, retired_count;
  _Atomic bool has_retired;

  AccordPresent present;
  uint64_t globals_version;         // changes when a global gains or loses its device copy
  uint64_t declarations_seen;       // the serial of the last global `declare` applied
  struct AccordFollower *followers; // declared allocatables
  uint64_t launch_count;
};

// From 0, in order of preference.
static inline int accord_type_index(const AccordOperations *operations) {
  return __builtin_ctz(operations->bit);
}

// Null until it has been made.
AccordDevice *accord_device_find(const AccordOperations *operations, int number);
// Gives the device, which lasts for good. Of threads that make it at once, all get the same.
// Needs: a number below the type's count.
AccordDevice *accord_device_make(const AccordOperations *operations, int number);
// The device with this index, if it has been started.
AccordDevice *accord_device_started(int index);

void accord_device_lock(AccordDevice *device);
// Needs: the lock.
void accord_device_unlock(AccordDevice *device);
// Makes the lock work in the child of a fork.
// Needs: the lock, taken before the fork by the thread that forked.
void accord_device_renew_lock(AccordDevice *device);

// For assertions: whether this thread holds the device's lock, or the device needs none. It costs
// about one call, and stays right in the child of a fork and in the exit handlers after a failure.
// Only this thread ever stores its own name there, so the read needs no ordering.
static inline bool accord_device_is_locked(const AccordDevice *device) {
  return device->operations->shares_memory ||
         atomic_load_explicit(&device->lock->holder, memory_order_relaxed) == pthread_self();
}

// Nanoseconds on the host's monotonic clock.
int64_t accord_now(void);

#endif
