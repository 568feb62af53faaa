// The sim device: memory of its own, and queues whose work waits until something waits for it.
#include "runtime/devices/sim.h"

#include "runtime/devices/cpu.h"
#include "runtime/devices/geometry.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
  MOST_JUNK_BYTES = 1 << 20,
  SEPARATE_CHUNKS = 8192, // each takes two of the 65530 areas that Linux allows a process
  IDLE_BYTES = 256 << 20,
  HEAP_BYTES = 1 << 30,
  HEAP_HEADER = 16,
  // A driver reads an upload this small from ordinary memory before the call returns.
  EAGER_UPLOAD_BYTES = 64 << 10,
  LONGEST_QUEUE = 4096,
};

typedef enum TaskKind { LAUNCH, TRANSFER, ZERO, JOIN, STAMP, CALL } TaskKind;

typedef struct Task {
  TaskKind kind;
  struct Task *next;
  union {
    AccordLaunch launch;
    AccordTransfer transfer; // for ZERO, only `to` and `bytes`
    struct {
      AccordQueue *queue;
      uint64_t count;
    } join;
    int64_t *stamp;
    void (*function)(void *copy);
  };
  const char *source; // of a transfer's bytes
  _Alignas(16) char copy[];
} Task;

typedef struct Tasks {
  Task *first, *last;
  uint64_t added, done;
} Tasks;

typedef struct Sim {
  AccordPool heap;
  AccordDeviceStatus *status;
  size_t pending_downloads;
} Sim;

// All sim devices share each module's table. This says whose addresses are in them.
static struct {
  const AccordDevice *device;
  uint64_t globals_version, registry_version;
} tables;

static int count(const char **reason) {
  (void)reason;
  int64_t asked = accord_settings()->sim_devices;
  return (int)MIN(MAX(asked, 1), ACCORD_MAX_DEVICES_OF_TYPE);
}

static void describe(int number, AccordProperties *properties) {
  (void)number;
  size_t asked = accord_settings()->sim_bytes;
  *properties = (AccordProperties){"a GPU imitated on the CPU", "Accord", "no library",
                                   asked ? asked : accord_host_memory()};
}

static size_t free_bytes(AccordDevice *device) {
  return device->properties.memory - device->pool.held_bytes;
}

static void *obtain_unlimited(AccordDevice *device, size_t bytes) {
  (void)device;
  return accord_sim_map(bytes);
}

static void *obtain(AccordDevice *device, size_t bytes) {
  if (bytes > free_bytes(device))
    return NULL;
  return accord_sim_map(bytes);
}

static void surrender(AccordDevice *device, void *address, size_t bytes) {
  (void)device;
  accord_sim_unmap(address, bytes);
}

static void spoil(void *address, size_t bytes) {
  memset(address, ACCORD_SIM_JUNK, MIN(bytes, MOST_JUNK_BYTES));
}

static void start(AccordDevice *device) {
  assert(accord_device_is_locked(device));
  accord_sim_reserve();
  // Under the checker a freed address stays unmapped, so that it cannot pass for other data.
  device->pool = (AccordPool){.device = device,
                              .obtain = obtain,
                              .surrender = surrender,
                              .prepare = spoil,
                              .granule = 256,
                              .separate_limit = SEPARATE_CHUNKS / count(NULL),
                              .idle_limit = accord_registry_is_checked() ? 0 : IDLE_BYTES};
  device->visible_pool = device->pool;
  device->visible_pool.obtain = obtain_unlimited;
  device->visible_pool.separate_limit = 0;
  Sim *sim = device->native = accord_host_allocate(sizeof *sim);
  sim->heap = device->visible_pool;
  sim->heap.prepare = NULL;
  AccordBlock *status = accord_pool_take(&device->visible_pool, sizeof *sim->status);
  if (!status)
    accord_fail(NULL, acc_error_device_init, "the host has no memory for the sim device");
  sim->status = memset(status->address, 0, sizeof *sim->status);
}

static void stop(AccordDevice *device) {
  assert(!device->pool.held_bytes && !device->visible_pool.held_bytes);
  accord_pool_empty(&((Sim *)device->native)->heap);
  free(device->native);
}

static bool is_device_address(AccordDevice *device, const void *address) {
  (void)device;
  return accord_sim_holds(address);
}

void *accord_sim_allocate(uint64_t bytes) {
  if (!accord_sim_run.device)
    return malloc(bytes);
  AccordPool *heap = &((Sim *)accord_sim_run.device->native)->heap;
  size_t asked = accord_settings()->heap_bytes, limit = asked ? asked : HEAP_BYTES;
  if (bytes > limit || heap->used_bytes + bytes > limit)
    return NULL;
  AccordBlock *block = accord_pool_take(heap, HEAP_HEADER + bytes);
  if (!block)
    return NULL;
  *(AccordBlock **)block->address = block;
  return block->address + HEAP_HEADER;
}

void accord_sim_free(void *memory) {
  if (accord_sim_holds(memory))
    accord_pool_give(*(AccordBlock **)((char *)memory - HEAP_HEADER));
  else
    free(memory);
}

static void fill_table(AccordModule *module, void *context) {
  AccordDevice *device = context;
  if (module->table)
    accord_registry_fill_table(module, device, ((Sim *)device->native)->status, module->table);
}

static void run_launch(AccordQueue *queue, const AccordLaunch *launch) {
  AccordDevice *device = queue->device;
  if (tables.device != device || tables.globals_version != device->globals_version ||
      tables.registry_version != accord_registry_version()) {
    tables.device = device;
    tables.globals_version = device->globals_version;
    tables.registry_version = accord_registry_version();
    accord_registry_each_module(fill_table, device);
  }
  ACCORD_EMIT(ACCORD_EVENT_RUN_BEGIN, .cause.site = launch->site, .device = device, .queue = queue,
              .launch = launch);
  accord_sim_execute(device, launch);
  ACCORD_EMIT(ACCORD_EVENT_RUN_END, .cause.site = launch->site, .device = device, .queue = queue,
              .launch = launch);
}

static void run_transfer(AccordQueue *queue, const AccordTransfer *transfer, const char *source) {
  if (transfer->direction == ACCORD_DOWNLOAD && queue->device->is_ending)
    return;
  size_t span = transfer->rows ? (transfer->rows - 1) * transfer->pitch + transfer->bytes : 0;
  accord_sim_check_range(&transfer->cause, transfer->to, span);
  accord_sim_check_range(&transfer->cause, source, span);
  for (size_t row = 0; row < transfer->rows; row++)
    memmove(transfer->to + row * transfer->pitch, source + row * transfer->pitch, transfer->bytes);
  ACCORD_EMIT(ACCORD_EVENT_TRANSFERRED, .cause = transfer->cause, .device = queue->device,
              .queue = queue, .transfer = transfer);
}

static void note_download_run(Sim *sim) {
  assert(sim->pending_downloads > 0);
  sim->pending_downloads--;
}

static void run_until(AccordQueue *queue, uint64_t done);

static void run_task(AccordQueue *queue, Task *task) {
  switch (task->kind) {
  case LAUNCH:
    run_launch(queue, &task->launch);
    break;
  case TRANSFER:
    if (task->transfer.direction == ACCORD_DOWNLOAD)
      note_download_run(queue->device->native);
    run_transfer(queue, &task->transfer, task->source);
    break;
  case ZERO:
    accord_sim_check_range(NULL, task->transfer.to, task->transfer.bytes);
    memset(task->transfer.to, 0, task->transfer.bytes);
    break;
  case JOIN:
    run_until(task->join.queue, task->join.count);
    break;
  case STAMP:
    *task->stamp = accord_now();
    break;
  case CALL:
    task->function(task->copy);
    break;
  }
}

// A join runs only tasks that were added before it, so the recursion ends.
static void run_until(AccordQueue *queue, uint64_t done) {
  assert(accord_device_is_locked(queue->device));
  Tasks *tasks = queue->native;
  while (tasks->first && tasks->done < done) {
    Task *task = tasks->first;
    tasks->first = task->next;
    tasks->done++;
    run_task(queue, task);
    free(task);
  }
}

// The checker judges queues by their waits, and needs each piece of work to see the host as it was.
static bool is_immediate(const AccordQueue *queue) {
  return queue->number == acc_async_sync || accord_registry_is_checked();
}

static Task *new_task(TaskKind kind, const void *copied, size_t bytes) {
  Task *task = accord_host_resize(NULL, sizeof *task + bytes);
  *task = (Task){.kind = kind};
  if (bytes)
    memcpy(task->copy, copied, bytes);
  return task;
}

static void add_task(AccordQueue *queue, Task *task) {
  assert(accord_device_is_locked(queue->device));
  Tasks *tasks = queue->native;
  if (tasks->first)
    tasks->last->next = task;
  else
    tasks->first = task;
  tasks->last = task;
  tasks->added++;
  if (is_immediate(queue) || tasks->added - tasks->done > LONGEST_QUEUE)
    run_until(queue, tasks->done + 1);
}

static uint32_t targets(void) {
  return ACCORD_TARGET_SIM;
}

static void plan(AccordDevice *device, AccordLaunch *launch) {
  accord_geometry_sim(launch, device->properties.memory);
  accord_sim_admit(launch);
}

static void launch(AccordQueue *queue, const AccordLaunch *launch) {
  if (is_immediate(queue)) {
    run_launch(queue, launch);
    return;
  }
  Task *task = new_task(LAUNCH, launch->parameters, launch->kernel->parameter_bytes);
  task->launch = *launch;
  task->launch.parameters = task->copy;
  add_task(queue, task);
}

static void transfer(AccordQueue *queue, const AccordTransfer *transfer) {
  assert(accord_device_is_locked(queue->device));
  if (is_immediate(queue)) {
    run_transfer(queue, transfer, transfer->from);
    return;
  }
  Sim *sim = queue->device->native;
  // While a download is pending, the host's bytes may not be the ones that this should send.
  bool is_eager = transfer->direction == ACCORD_UPLOAD && transfer->rows == 1 &&
                  transfer->bytes <= EAGER_UPLOAD_BYTES && !sim->pending_downloads;
  size_t copied = is_eager || transfer->is_fleeting ? transfer->bytes : 0;
  Task *task = new_task(TRANSFER, transfer->from, copied);
  task->transfer = *transfer;
  task->source = copied ? task->copy : transfer->from;
  if (transfer->direction == ACCORD_DOWNLOAD)
    sim->pending_downloads++;
  add_task(queue, task);
}

static void zero(AccordQueue *queue, void *address, size_t bytes) {
  Task *task = new_task(ZERO, NULL, 0);
  task->transfer = (AccordTransfer){.to = address, .bytes = bytes};
  add_task(queue, task);
}

static void *stream(const AccordQueue *queue) {
  return queue->number == acc_async_sync ? NULL : (void *)queue;
}

static void call(AccordQueue *queue, void (*function)(void *copy), const void *record,
                 size_t bytes) {
  Task *task = new_task(CALL, record, bytes);
  task->function = function;
  add_task(queue, task);
}

static void join(AccordQueue *queue, AccordQueue *other) {
  Task *task = new_task(JOIN, NULL, 0);
  task->join.queue = other;
  task->join.count = ((Tasks *)other->native)->added;
  add_task(queue, task);
}

static void wait_for(AccordQueue *queue) {
  if (is_immediate(queue))
    return;
  accord_device_lock(queue->device);
  run_until(queue, UINT64_MAX);
  accord_device_unlock(queue->device);
}

static bool poll_queue(AccordQueue *queue) {
  accord_device_lock(queue->device);
  const Tasks *tasks = queue->native;
  run_until(queue, tasks->done + 1);
  bool is_idle = !tasks->first;
  accord_device_unlock(queue->device);
  return is_idle;
}

static void *stamp(AccordQueue *queue) {
  int64_t *time = accord_host_allocate(sizeof *time);
  Task *task = new_task(STAMP, NULL, 0);
  task->stamp = time;
  add_task(queue, task);
  return time;
}

static int64_t read_stamp(AccordQueue *queue, void *stamp) {
  int64_t *time = stamp;
  const Tasks *tasks = queue->native;
  while (!*time) {
    assert(tasks->first);
    run_until(queue, tasks->done + 1);
  }
  int64_t value = *time;
  free(time);
  return value;
}

static void open_queue(AccordQueue *queue) {
  queue->native = accord_host_allocate(sizeof(Tasks));
}

static void close_queue(AccordQueue *queue) {
  free(queue->native);
}

static size_t heap_room(const AccordDevice *device) {
  return device->properties.memory;
}

// It lies outside sim's range, and kernels may use it because the heap says that it is managed.
static void *obtain_for_heap(int number, AccordHeapKind kind, size_t bytes) {
  (void)number;
  assert(kind == ACCORD_HEAP_MANAGED);
  void *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return address == MAP_FAILED ? NULL : address;
}

static void surrender_from_heap(int number, AccordHeapKind kind, void *address, size_t bytes) {
  (void)number, (void)kind;
  munmap(address, bytes);
}

static const AccordHeapSource heap_source = {
    .room = heap_room, .obtain = obtain_for_heap, .surrender = surrender_from_heap};

const AccordOperations accord_sim = {.name = "sim",
                                     .type = acc_device_sim,
                                     .bit = ACCORD_ON_SIM,
                                     .stands_in_for = acc_device_nvidia,
                                     .has_one_lock = true,
                                     .has_readable_memory = true,
                                     .can_be_watched = true,
                                     .heap = &heap_source,
                                     .count = count,
                                     .describe = describe,
                                     .targets = targets,
                                     .plan = plan,
                                     .launch = launch,
                                     .start = start,
                                     .stop = stop,
                                     .free_bytes = free_bytes,
                                     .is_device_address = is_device_address,
                                     .open_queue = open_queue,
                                     .close_queue = close_queue,
                                     .transfer = transfer,
                                     .zero = zero,
                                     .stream = stream,
                                     .call = call,
                                     .join = join,
                                     .wait = wait_for,
                                     .poll = poll_queue,
                                     .stamp = stamp,
                                     .read_stamp = read_stamp};
