// The nvidia device: a GPU's primary context, with a stream for each queue.
//
// Synchronous work goes to the default stream, so it is ordered with CUDA libraries that were given
// no stream. The other streams are non-blocking, so it does not wait for them.
#include "runtime/devices/nvidia.h"

#include "runtime/devices/geometry.h"
#include "runtime/devices/nvidia_replay.h"
#include "runtime/explanations/fail.h"
#include "runtime/settings.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  DRIVERS_STACK_BYTES = 1024,
  GPU_PAGE_BYTES = 2 << 20,
  SHARE_OF_MEMORY_KEPT_IDLE = 4,
  // With more, a launch costs the host little beside what it costs the GPU.
  MOST_ITERATIONS_OF_SHORT_WORK = 1 << 21,
  NANOSECONDS_IN_MILLISECOND = 1000000
};

typedef struct Stream {
  void *_Atomic handle;
  void *own_handle; // null for the default stream
  void *event;      // for other streams to wait for
} Stream;

static int attribute(int name, int handle) {
  int value = 0;
  ACCORD_CUDA(NULL, cuDeviceGetAttribute, &value, name, handle);
  return value;
}

static void describe(int number, AccordProperties *properties) {
  int handle = 0, version = 0;
  ACCORD_CUDA(NULL, cuDeviceGet, &handle, number);
  ACCORD_CUDA(NULL, cuDeviceGetName, properties->name, sizeof properties->name - 1, handle);
  ACCORD_CUDA(NULL, cuDeviceTotalMem, &properties->memory, handle);
  ACCORD_CUDA(NULL, cuDriverGetVersion, &version);
  snprintf(properties->vendor, sizeof properties->vendor, "NVIDIA");
  snprintf(properties->driver, sizeof properties->driver, "CUDA driver %d.%d, sm_%d%d",
           version / 1000, version % 1000 / 10,
           attribute(ACCORD_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle),
           attribute(ACCORD_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle));
}

static void *obtain(AccordDevice *device, size_t bytes) {
  void *address = NULL;
  ACCORD_VISIT(device);
  int result = accord_driver.cuMemAlloc(&address, bytes);
  // Large stacks hold gigabytes, and the next launch that needs them asks again.
  if (result == ACCORD_CUDA_ERROR_OUT_OF_MEMORY && visit.gpu->stack_limit) {
    ACCORD_CUDA(device, cuCtxSetLimit, ACCORD_CU_LIMIT_STACK_SIZE, DRIVERS_STACK_BYTES);
    visit.gpu->stack_limit = 0;
    result = accord_driver.cuMemAlloc(&address, bytes);
  }
  return accord_driver_obtained(device, result, "cuMemAlloc", address);
}

// With unified addressing, mapped pinned memory has the same address on both sides.
static void *obtain_visible(AccordDevice *device, size_t bytes) {
  void *address = NULL;
  ACCORD_VISIT(device);
  int result = accord_driver.cuMemHostAlloc(
      &address, bytes, ACCORD_CU_MEMHOSTALLOC_PORTABLE | ACCORD_CU_MEMHOSTALLOC_DEVICEMAP);
  return accord_driver_obtained(device, result, "cuMemHostAlloc", address);
}

static void surrender(AccordDevice *device, void *address, size_t bytes) {
  (void)bytes;
  ACCORD_VISIT(device);
  accord_replay_forget(device);
  ACCORD_CUDA_UNLESS_ENDED(device, cuMemFree, address);
}

static void surrender_visible(AccordDevice *device, void *address, size_t bytes) {
  ACCORD_VISIT(device);
  AccordGpu *gpu = visit.gpu;
  ACCORD_CUDA_UNLESS_ENDED(device, cuMemFreeHost, address);
  if ((uintptr_t)gpu->status - (uintptr_t)address < bytes)
    gpu->status = NULL;
}

static void start_pools(AccordDevice *device) {
  device->pool = (AccordPool){.device = device,
                              .obtain = obtain,
                              .surrender = surrender,
                              .granule = GPU_PAGE_BYTES,
                              .idle_limit = device->properties.memory / SHARE_OF_MEMORY_KEPT_IDLE};
  device->visible_pool = (AccordPool){.device = device,
                                      .obtain = obtain_visible,
                                      .surrender = surrender_visible,
                                      .granule = GPU_PAGE_BYTES,
                                      .idle_limit = 16UL * GPU_PAGE_BYTES};
  AccordGpu *gpu = device->native;
  AccordBlock *status = accord_pool_take(&device->visible_pool, sizeof *gpu->status);
  if (!status)
    accord_fail(NULL, acc_error_device_init,
                "cuMemHostAlloc has no pinned memory to start the GPU");
  gpu->status = memset(status->address, 0, sizeof *gpu->status);
  gpu->is_status_known = accord_nvidia_memory_type(device, gpu->status);
}

static void start(AccordDevice *device) {
  assert(accord_device_is_locked(device));
  const AccordSettings *settings = accord_settings();
  // The record outlives a shutdown, since other threads select the device without its lock.
  if (!device->native)
    device->native = accord_host_allocate(sizeof(AccordGpu));
  AccordGpu *gpu = memset(device->native, 0, sizeof *gpu);
  ACCORD_CUDA(NULL, cuDeviceGet, &gpu->handle, device->number);
  ACCORD_CUDA(NULL, cuDevicePrimaryCtxRetain, &gpu->context, gpu->handle);
  gpu->multiprocessors = attribute(ACCORD_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu->handle);
  ACCORD_VISIT(device);
  gpu->has_sized_heap = settings->heap_bytes;
  if (settings->heap_bytes)
    ACCORD_CUDA(device, cuCtxSetLimit, ACCORD_CU_LIMIT_MALLOC_HEAP_SIZE, settings->heap_bytes);
  start_pools(device);
}

static void stop(AccordDevice *device) {
  assert(!device->pool.held_bytes && !device->visible_pool.held_bytes);
  ACCORD_VISIT(device);
  AccordGpu *gpu = visit.gpu;
  accord_replay_forget(device);
  accord_nvidia_unload(device, NULL);
  assert(!gpu->images);
  accord_nvidia_drop_staging(device);
  if (gpu->base_event)
    ACCORD_CUDA_UNLESS_ENDED(device, cuEventDestroy, gpu->base_event);
  accord_context_check(device, accord_driver.cuDevicePrimaryCtxRelease(gpu->handle),
                       "cuDevicePrimaryCtxRelease");
}

static void forget(AccordDevice *device, const AccordModule *module) {
  ACCORD_VISIT(device);
  accord_replay_forget(device);
  accord_nvidia_unload(device, module);
}

static size_t free_bytes(AccordDevice *device) {
  size_t bytes = 0, total;
  ACCORD_VISIT(device);
  ACCORD_CUDA(device, cuMemGetInfo, &bytes, &total);
  return bytes;
}

static bool is_device_address(AccordDevice *device, const void *address) {
  if (accord_pool_owns(&device->pool, address))
    return true;
  ACCORD_VISIT(device);
  return accord_nvidia_memory_type(device, address) == ACCORD_CU_MEMORYTYPE_DEVICE;
}

static bool reaches(AccordDevice *device, const void *address) {
  ACCORD_VISIT(device);
  return accord_nvidia_memory_type(device, address);
}

static uint32_t targets(void) {
  return ACCORD_TARGET_NVIDIA;
}

static void plan(AccordDevice *device, AccordLaunch *launch) {
  ACCORD_VISIT(device);
  const AccordGpu *gpu = visit.gpu;
  AccordKernelState *state = launch->state;
  accord_context_require(gpu);
  accord_replay_keep_tables(device);
  accord_nvidia_load(device, launch);
  accord_geometry_gpu_lanes(launch, state->max_lanes, gpu->multiprocessors);
  uint32_t lanes = launch->geometry.workers * launch->geometry.lanes;
  uint32_t shared_bytes = launch->shape.shared_bytes;
  if (state->occupancy_lanes != lanes || state->occupancy_shared_bytes != shared_bytes) {
    int blocks = 0;
    ACCORD_CUDA(device, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, state->function,
                (int)lanes, shared_bytes);
    state->occupancy_shared_bytes = shared_bytes;
    state->occupancy_lanes = lanes;
    state->resident_gangs = MAX(blocks, 1) * gpu->multiprocessors;
  }
  accord_geometry_gpu_gangs(launch, state->resident_gangs, device->properties.memory);
}

// For what puts no work on it.
static void *name_stream(const AccordQueue *queue) {
  return ((const Stream *)queue->native)->handle;
}

void *accord_nvidia_stream(const AccordQueue *queue) {
  accord_replay_release(queue->device);
  return name_stream(queue);
}

// The limits of stacks and heap may change before a graph runs, and output is wanted soon.
static bool is_short(const AccordLaunch *launch) {
  enum {
    SPECIAL = ACCORD_KERNEL_HEAP | ACCORD_KERNEL_STACK | ACCORD_KERNEL_PRINTS |
              ACCORD_KERNEL_FAR_PARAMETERS
  };
  return !(launch->state->flags & SPECIAL) && launch->work.iterations >= 0 &&
         launch->work.iterations <= MOST_ITERATIONS_OF_SHORT_WORK;
}

static void launch(AccordQueue *queue, const AccordLaunch *launch) {
  ACCORD_VISIT(queue->device);
  AccordStep step = {.kernel = launch->state->function,
                     .site = launch->site,
                     .geometry = launch->geometry,
                     .layers = MAX(launch->shape.layers, 1),
                     .shared_bytes = launch->shape.shared_bytes,
                     .record = launch->parameters,
                     .bytes = launch->kernel->parameter_bytes};
  accord_replay_submit(queue->device, is_short(launch) ? queue : NULL, name_stream(queue), &step);
}

static void open_queue(AccordQueue *queue) {
  assert(accord_device_is_locked(queue->device));
  Stream *stream = queue->native = accord_host_allocate(sizeof *stream);
  ACCORD_VISIT(queue->device);
  if (queue->number != acc_async_sync)
    ACCORD_CUDA(queue->device, cuStreamCreate, &stream->own_handle, ACCORD_CU_STREAM_NON_BLOCKING);
  stream->handle = stream->own_handle;
}

static void close_queue(AccordQueue *queue) {
  Stream *stream = queue->native;
  ACCORD_VISIT(queue->device);
  if (stream->event)
    ACCORD_CUDA_UNLESS_ENDED(queue->device, cuEventDestroy, stream->event);
  if (stream->own_handle)
    ACCORD_CUDA_UNLESS_ENDED(queue->device, cuStreamDestroy, stream->own_handle);
  free(stream);
}

static void zero(AccordQueue *queue, void *address, size_t bytes) {
  ACCORD_VISIT(queue->device);
  ACCORD_CUDA(queue->device, cuMemsetD8Async, address, 0, bytes, accord_nvidia_stream(queue));
}

static void join(AccordQueue *queue, AccordQueue *other) {
  assert(accord_device_is_locked(queue->device) && other->device == queue->device);
  Stream *earlier = other->native;
  ACCORD_VISIT(queue->device);
  if (!earlier->event)
    ACCORD_CUDA(queue->device, cuEventCreate, &earlier->event, ACCORD_CU_EVENT_DISABLE_TIMING);
  ACCORD_CUDA(queue->device, cuEventRecord, earlier->event, accord_nvidia_stream(other));
  ACCORD_CUDA(queue->device, cuStreamWaitEvent, accord_nvidia_stream(queue), earlier->event, 0);
}

static void wait_for(AccordQueue *queue) {
  ACCORD_VISIT(queue->device);
  ACCORD_CUDA_UNLESS_ENDED(queue->device, cuStreamSynchronize, accord_nvidia_stream(queue));
}

static void wait_for_device(AccordDevice *device) {
  ACCORD_VISIT(device);
  accord_replay_release(device);
  ACCORD_CUDA_UNLESS_ENDED(device, cuCtxSynchronize);
}

static bool wait_for_fault(AccordQueue *queue) {
  return accord_driver.cuStreamSynchronize(accord_nvidia_stream(queue)) != ACCORD_CUDA_SUCCESS;
}

static bool poll_queue(AccordQueue *queue) {
  ACCORD_VISIT(queue->device);
  if (accord_context_has_ended(queue->device))
    return true;
  int result = accord_driver.cuStreamQuery(accord_nvidia_stream(queue));
  if (result != ACCORD_CUDA_ERROR_NOT_READY)
    accord_context_check(queue->device, result, "cuStreamQuery");
  return result != ACCORD_CUDA_ERROR_NOT_READY;
}

static void *record(AccordDevice *device, void *stream) {
  void *event = NULL;
  ACCORD_CUDA(device, cuEventCreate, &event, ACCORD_CU_EVENT_DEFAULT);
  ACCORD_CUDA(device, cuEventRecord, event, stream);
  return event;
}

static void *stamp(AccordQueue *queue) {
  ACCORD_VISIT(queue->device);
  AccordGpu *gpu = visit.gpu;
  if (!gpu->base_event) {
    gpu->base_event = record(queue->device, NULL);
    ACCORD_CUDA_UNLESS_ENDED(queue->device, cuEventSynchronize, gpu->base_event);
    gpu->base_time = accord_now();
  }
  return record(queue->device, accord_nvidia_stream(queue));
}

// The driver gives times as floats, so each is measured from the one before to keep its precision.
static int64_t read_stamp(AccordQueue *queue, void *event) {
  ACCORD_VISIT(queue->device);
  AccordGpu *gpu = visit.gpu;
  float milliseconds = 0;
  ACCORD_CUDA_UNLESS_ENDED(queue->device, cuEventSynchronize, event);
  ACCORD_CUDA_UNLESS_ENDED(queue->device, cuEventElapsedTime, &milliseconds, gpu->base_event,
                           event);
  ACCORD_CUDA_UNLESS_ENDED(queue->device, cuEventDestroy, gpu->base_event);
  gpu->base_event = event;
  gpu->base_time += (int64_t)((double)milliseconds * NANOSECONDS_IN_MILLISECOND);
  return gpu->base_time;
}

static int attribute_or_zero(int number, int name) {
  int handle = 0, value = 0;
  ACCORD_CUDA(NULL, cuDeviceGet, &handle, number);
  return accord_driver.cuDeviceGetAttribute(&value, name, handle) ? 0 : value;
}

static void read_version(int *version) {
  ACCORD_CUDA(NULL, cuDriverGetVersion, version);
}

static void *handle_of(const AccordDevice *device) {
  return &((AccordGpu *)device->native)->handle;
}

static void *context_of(const AccordDevice *device) {
  return ((const AccordGpu *)device->native)->context;
}

static void set_stream(AccordQueue *queue, void *stream) {
  if (accord_nvidia_stream(queue) != stream)
    wait_for(queue);
  ((Stream *)queue->native)->handle = stream;
}

static void submit(AccordDevice *device, AccordQueue *queue, const AccordCudaWork *work) {
  ACCORD_VISIT(device);
  AccordStep step = {
      .call = work->call, .site = work->site, .record = work->record, .bytes = work->bytes};
  bool may_gather = work->can_replay && work->elements <= MOST_ITERATIONS_OF_SHORT_WORK;
  accord_replay_submit(device, may_gather ? queue : NULL, work->stream, &step);
}

static void wait_for_stream(AccordDevice *device, void *stream) {
  ACCORD_VISIT(device);
  ACCORD_CUDA(device, cuStreamSynchronize, stream);
}

static const AccordCudaAccess cuda_access = {.attribute = attribute_or_zero,
                                             .version = read_version,
                                             .handle = handle_of,
                                             .context = context_of,
                                             .submit = submit,
                                             .set_stream = set_stream,
                                             .wait_for_stream = wait_for_stream};

const AccordOperations accord_nvidia = {.name = "nvidia",
                                        .type = acc_device_nvidia,
                                        .bit = ACCORD_ON_NVIDIA,
                                        .checks_by_table = true,
                                        .heap = &accord_nvidia_heap,
                                        .cuda = &cuda_access,
                                        .count = accord_driver_count,
                                        .warn_if_broken = accord_driver_warn_if_broken,
                                        .describe = describe,
                                        .targets = targets,
                                        .plan = plan,
                                        .launch = launch,
                                        .start = start,
                                        .load_ahead = accord_nvidia_load_ahead,
                                        .stop = stop,
                                        .select = accord_context_select,
                                        .new_choice = accord_context_new_choice,
                                        .free_bytes = free_bytes,
                                        .is_device_address = is_device_address,
                                        .reaches = reaches,
                                        .forget = forget,
                                        .open_queue = open_queue,
                                        .close_queue = close_queue,
                                        .transfer = accord_nvidia_transfer,
                                        .zero = zero,
                                        .stream = name_stream,
                                        .release = accord_replay_release,
                                        .join = join,
                                        .wait = wait_for,
                                        .wait_device = wait_for_device,
                                        .wait_for_fault = wait_for_fault,
                                        .poll = poll_queue,
                                        .stamp = stamp,
                                        .read_stamp = read_stamp};
