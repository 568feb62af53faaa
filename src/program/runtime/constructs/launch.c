// Launches a construct's kernels, and gives them their scratch memory.
#include "runtime/constructs/construct.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/images.h"
#include "runtime/lifetime.h"
#include "runtime/memory/retired.h"
#include "runtime/output.h"
#include "runtime/registry.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SCRATCH_ALIGNMENT = 16 }; // as AccordHeader promises

static const AccordImage *require_image(const AccordRequest *request, const AccordKernel *kernel) {
  const AccordOperations *operations = request->device->operations;
  const AccordImage *image = accord_image_of_kernel(kernel, operations->targets());
  if (image && image->format != ACCORD_FORMAT_REASON)
    return image;
  if (image)
    accord_fail(&request->cause, acc_error_wrong_device_type,
                "this construct has no code for the %s device: %s", operations->name,
                (const char *)image->data);
  accord_fail(&request->cause, acc_error_wrong_device_type,
              "this construct has no code for the %s device\n"
              "  help: name that device in -acc=, or choose another with ACC_DEVICE_TYPE",
              operations->name);
}

// Too much to count is SIZE_MAX, which no allocation can have.
static size_t scratch_bytes(const AccordLaunch *launch) {
  const AccordGeometry *geometry = &launch->geometry;
  size_t bytes = launch->work.lane_bytes;
  bool overflows = __builtin_mul_overflow(bytes, geometry->lanes, &bytes) ||
                   __builtin_add_overflow(bytes, launch->work.worker_bytes, &bytes) ||
                   __builtin_mul_overflow(bytes, geometry->workers, &bytes) ||
                   __builtin_add_overflow(bytes, launch->work.gang_bytes, &bytes);
  for (int i = 0; i < 3; i++)
    overflows |= __builtin_mul_overflow(bytes, geometry->gangs[i], &bytes);
  return overflows ? SIZE_MAX : bytes;
}

static void give_host_memory(AccordConstruct *construct, AccordHeader *header, size_t bytes) {
  if (bytes > construct->scratch_bytes) {
    free(construct->scratch);
    construct->scratch = accord_host_resize(NULL, bytes);
    construct->scratch_bytes = bytes;
  }
  header->scratch = construct->scratch;
  header->counters = construct->counters;
}

// Kernels on one queue run one at a time, so they share its memory. Each leaves the counters at
// zero, and scratch that has become too small is retired, so it outlasts the kernels that have it.
static void give_device_memory(const AccordRequest *request, AccordHeader *header, size_t bytes) {
  AccordQueue *queue = request->queue;
  AccordPool *pool = &request->device->pool;
  if (!queue->counters) {
    queue->counters = accord_memory_take(request, pool, ACCORD_COUNTERS * sizeof(uint32_t),
                                         "the counters of a queue");
    accord_queue_zero(queue, queue->counters->address, queue->counters->bytes);
  }
  if (queue->scratch && bytes > queue->scratch->bytes) {
    accord_memory_give(request, queue->scratch);
    queue->scratch = NULL;
  }
  if (!queue->scratch && bytes)
    queue->scratch = accord_memory_take(request, pool, bytes, "private copies and reductions");
  header->scratch = queue->scratch ? queue->scratch->address : NULL;
  header->counters = (uint32_t *)queue->counters->address;
}

static void announce(AccordEventKind kind, const AccordConstruct *construct,
                     const AccordLaunch *launch) {
  const AccordRequest *request = &construct->request;
  ACCORD_EMIT(kind, .cause = request->cause, .device = request->device, .queue = request->queue,
              .construct = construct, .launch = launch);
}

static void launch_on_host_memory(AccordConstruct *construct, AccordLaunch *launch) {
  AccordDevice *device = construct->request.device;
  device->operations->plan(device, launch);
  give_host_memory(construct, launch->parameters, scratch_bytes(launch));
  announce(ACCORD_EVENT_LAUNCH_BEGIN, construct, launch);
  device->operations->launch(&device->synchronous, launch);
  announce(ACCORD_EVENT_LAUNCH_END, construct, launch);
  if (launch->kernel->flags & ACCORD_KERNEL_PRINTS)
    fflush(stdout);
}

static void remember(AccordQueue *queue, const AccordLaunch *launch) {
  AccordKernelState *state = launch->state;
  state->site = launch->site;
  state->queue_number = queue->number;
  state->ticket = queue->submitted + 1;
  state->serial = ++queue->device->launch_count;
  memcpy(state->parameters, launch->parameters, launch->kernel->parameter_bytes);
}

static size_t far_bytes(const AccordLaunch *launch) {
  const AccordKernel *kernel = launch->kernel;
  if (!(kernel->flags & ACCORD_KERNEL_FAR_PARAMETERS))
    return 0;
  return roundup((size_t)kernel->parameter_bytes, SCRATCH_ALIGNMENT);
}

// Parameters that are too large for a launch go before the kernel's own scratch.
static void send_parameters(const AccordRequest *request, const AccordLaunch *launch) {
  AccordHeader *header = launch->parameters;
  assert(header->scratch);
  header->far_parameters = header->scratch;
  header->scratch = (char *)header->scratch + far_bytes(launch);
  accord_queue_write(request, header->far_parameters, header, launch->kernel->parameter_bytes);
}

static void launch_on_queue(AccordConstruct *construct, AccordLaunch *launch) {
  AccordDevice *device = construct->request.device;
  AccordQueue *queue = construct->request.queue;
  accord_device_lock(device);
  device->operations->plan(device, launch);
  size_t scratch = scratch_bytes(launch), far = far_bytes(launch);
  give_device_memory(&construct->request, launch->parameters, MIN(scratch, SIZE_MAX - far) + far);
  announce(ACCORD_EVENT_LAUNCH_BEGIN, construct, launch);
  if (far)
    send_parameters(&construct->request, launch);
  device->operations->launch(queue, launch);
  remember(queue, launch);
  queue->submitted++;
  if (launch->kernel->flags & ACCORD_KERNEL_PRINTS)
    queue->prints = true;
  announce(ACCORD_EVENT_LAUNCH_END, construct, launch);
  accord_device_unlock(device);
}

void accord_launch(AccordConstruct *construct, AccordKernel *kernel, void *parameters,
                   const AccordWork *work) {
  const AccordRequest *request = &construct->request;
  assert(construct->is_open);
  if (!construct->is_entered || accord_is_failing)
    return;
  // A constructor of the program's may launch a kernel before its module's has run.
  accord_registry_require_version(kernel->module);
  const AccordImage *image = require_image(request, kernel);
  *(AccordHeader *)parameters = (AccordHeader){0};
  AccordLaunch launch = {.kernel = kernel,
                         .image = image,
                         .state = accord_registry_kernel(kernel, request->device),
                         .site = request->cause.site,
                         .parameters = parameters,
                         .work = work ? *work : (AccordWork){.iterations = -1},
                         .shape = construct->shape};
  // Device code prints through C's buffer, which must not overtake Fortran's.
  if ((kernel->flags & ACCORD_KERNEL_PRINTS) && launch.site->is_fortran)
    accord_flush_output();
  if (request->queue)
    launch_on_queue(construct, &launch);
  else
    launch_on_host_memory(construct, &launch);
}
