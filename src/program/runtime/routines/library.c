// Runs the calls of device libraries, once it has seen that their operands are on the right side.
#include "runtime/routines/library.h"

#include "runtime/choice.h"
#include "runtime/constructs/construct.h"
#include "runtime/data/data.h"
#include "runtime/explanations/fail.h"
#include "runtime/include/accord_check.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"
#include "runtime/queues/deferral.h"

#include <assert.h>

_Static_assert((int)ACCORD_LIBRARY_GPUS == (int)ACCORD_MAX_DEVICES_OF_TYPE, "one for each device");

// Without line information, the nearest that is known is the construct around the call.
static AccordPlace place_of(const AccordCause *cause) {
  AccordPlace place = cause ? accord_cause_place(cause) : (AccordPlace){0};
  const AccordConstruct *around = accord_construct_innermost();
  if (!place.line && around)
    return accord_cause_place(&around->request.cause);
  return place;
}

void accord_library_fail(const AccordCause *cause, const char *format, ...) {
  AccordText text = {0};
  va_list arguments;
  va_start(arguments, format);
  accord_text_add_list(&text, format, arguments);
  va_end(arguments);
  AccordPlace place = place_of(cause);
  AccordSite site = {.file = place.file, .folder = place.folder, .line = place.line};
  accord_fail(&(AccordCause){.site = &site}, acc_error_other, "%s", accord_text_string(&text));
}

static AccordFinding accuse(AccordFindingKind kind, const AccordLibraryCall *call,
                            const AccordLibraryOperand *operand, const AccordMapping *mapping,
                            const char *complaint) {
  AccordFinding finding = accord_finding_start(kind, place_of(&call->cause), "%s %s ",
                                               call->cause.site->text, complaint);
  if (mapping)
    accord_text_add(&finding.headline, "`%s`, its ", accord_cause_name(&mapping->cause));
  accord_text_add(&finding.headline, "argument %d (%s)", operand->position, operand->name);
  if (mapping)
    accord_finding_note(&finding, accord_cause_place(&mapping->cause), "`%s` was mapped here",
                        accord_cause_text(&mapping->cause));
  return finding;
}

static _Noreturn void fail_host_pointer(AccordDevice *device, const AccordLibraryCall *call,
                                        const AccordLibraryOperand *operand) {
  const AccordMapping *mapping = accord_present_find(&device->present, operand->address);
  const char *sentinel = accord_site_sentinel(call->cause.site);
  AccordFinding finding =
      accuse(ACCORD_FINDING_HOST_POINTER, call, operand, mapping,
             operand->address ? "is given a host address for" : "is given a null pointer for");
  if (mapping)
    accord_finding_help(&finding, "make the call inside %s host_data use_device(%s)", sentinel,
                        accord_cause_name(&mapping->cause));
  else
    accord_finding_help(&finding, "map that argument, and name it in %s host_data use_device",
                        sentinel);
  accord_fail_with(&finding);
}

static _Noreturn void fail_device_pointer(AccordDevice *device, const AccordLibraryCall *call,
                                          const AccordLibraryOperand *operand) {
  AccordFinding finding = accuse(ACCORD_FINDING_DEVICE_POINTER_ON_HOST, call, operand,
                                 accord_present_at_address(&device->present, operand->address),
                                 "expects a host address for");
  accord_finding_help(&finding, "leave it out of use_device, or set the device pointer mode");
  accord_fail_with(&finding);
}

static const char *end_of(const AccordLibraryOperand *operand) {
  for (int64_t column = operand->columns - 1; column >= 0; column--) {
    AccordLibraryRun run = accord_library_column(operand, column);
    if (run.start != run.end)
      return run.end;
  }
  return operand->address;
}

// In readable memory the host's library would run into a gap, with nothing to say why.
static void require_extent(AccordDevice *device, const AccordLibraryCall *call,
                           const AccordLibraryOperand *operand) {
  const AccordMapping *mapping = accord_present_at_address(&device->present, operand->address);
  if (!mapping)
    return;
  size_t needed = end_of(operand) - mapping->address;
  if (needed <= (size_t)(mapping->end - mapping->start))
    return;
  AccordFinding finding =
      accuse(ACCORD_FINDING_OUT_OF_BOUNDS, call, operand, mapping, "runs past the end of");
  accord_finding_help(&finding,
                      "its sizes and strides reach byte %zu of %td; mend them, or map more", needed,
                      mapping->end - mapping->start);
  accord_fail_with(&finding);
}

static bool owns(AccordDevice *device, const void *address) {
  assert(accord_device_is_locked(device));
  return accord_pool_owns(&device->pool, address);
}

static void check_operands(AccordDevice *device, const AccordLibraryCall *call) {
  for (int i = 0; i < call->operand_count; i++) {
    const AccordLibraryOperand *operand = &call->operands[i];
    if (operand->is_on_host && owns(device, operand->address))
      fail_device_pointer(device, call, operand);
    if (!operand->is_on_host && !accord_data_is_on_device(device, operand->address))
      fail_host_pointer(device, call, operand);
    if (!operand->is_on_host && device->operations->has_readable_memory)
      require_extent(device, call, operand);
  }
}

// A full matrix is one access; of any other, each column is.
static bool declare(const AccordLibraryOperand *operand, AccordLibraryAccess access) {
  bool is_full = operand->below >= operand->rows - 1 && operand->above >= operand->columns - 1;
  access.operand = operand->name;
  int64_t accesses = operand->columns;
  access.rows = 1;
  if (is_full) {
    access.rows = operand->columns;
    accesses = 1;
  }
  access.pitch = operand->pitch * operand->element_bytes;
  for (int64_t column = 0; column < accesses; column++) {
    AccordLibraryRun run = accord_library_column(operand, column);
    access.address = run.start;
    access.bytes = run.end - run.start;
    if (!accord_check_library(&access))
      return false;
  }
  return true;
}

// Tells the checker of the reads and then the writes, and says whether they are safe to make. The
// queue is null for a call on the host.
static bool passes_checker(const AccordLibraryCall *call, const AccordQueue *queue) {
  AccordLibraryAccess access = {.routine = call->cause.site->text,
                                .caller = call->cause.caller,
                                .async = queue ? (int)queue->number : acc_async_sync};
  for (access.mode = ACCORD_LIBRARY_READS; access.mode <= ACCORD_LIBRARY_WRITES; access.mode++)
    for (int i = 0; i < call->operand_count; i++) {
      const AccordLibraryOperand *operand = &call->operands[i];
      bool is_due = access.mode == ACCORD_LIBRARY_READS ? operand->is_read : operand->is_written;
      access.side = queue && !operand->is_on_host ? ACCORD_LIBRARY_DEVICE : ACCORD_LIBRARY_HOST;
      if (is_due && !declare(operand, access))
        return false;
    }
  return true;
}

// Managed data suits both sides, so it goes to the device only from inside host_data.
static bool wants_device(AccordDevice *device, const AccordLibraryCall *call) {
  if (!call->follows_data || !device->is_started)
    return !call->follows_data;
  bool is_all_managed = true;
  for (int i = 0; i < call->operand_count; i++) {
    const AccordLibraryOperand *operand = &call->operands[i];
    if (operand->is_on_host || accord_heap_is_managed(operand->address))
      continue;
    if (accord_data_is_on_device(device, operand->address))
      return true;
    is_all_managed = false;
  }
  const AccordConstruct *around = accord_construct_innermost();
  return is_all_managed && around && around->request.cause.site->kind == ACCORD_SITE_HOST_DATA;
}

// Null for a stream that the program made and gave to no queue, which only CUDA can do.
static AccordQueue *queue_of(AccordDevice *device, const void *stream) {
  for (AccordQueue *queue = &device->synchronous; queue; queue = accord_queue_next(queue))
    if (stream == device->operations->stream(queue))
      return queue;
  if (stream && device->operations->cuda)
    return NULL;
  return &device->synchronous;
}

static void run_on_cpu(void *call) {
  ((AccordLibraryCall *)call)->on_cpu(call);
}

static void run_on_gpu(AccordDevice *device, AccordQueue *queue, AccordLibraryCall *call) {
  call->gpu = (AccordLibraryGpu){device->number, device->epoch};
  AccordCudaWork work = {.call = call->on_gpu,
                         .record = call,
                         .stream = call->stream,
                         .bytes = call->bytes,
                         .site = call->cause.site,
                         .can_replay = call->can_replay && !call->blocks};
  for (int i = 0; i < call->operand_count; i++)
    work.elements += call->operands[i].rows * call->operands[i].columns;
  device->operations->cuda->submit(device, queue, &work);
}

static AccordQueue *submit(AccordDevice *device, AccordLibraryCall *call) {
  assert(accord_device_is_locked(device));
  const AccordOperations *operations = device->operations;
  AccordQueue *queue = queue_of(device, call->stream);
  accord_deferral_switch(queue);
  if (accord_check_library && operations->can_be_watched && !passes_checker(call, queue))
    return NULL;
  check_operands(device, call);
  if (operations->cuda) {
    run_on_gpu(device, queue, call);
  } else {
    assert(queue);
    operations->call(queue, run_on_cpu, call, call->bytes);
  }
  if (queue)
    queue->submitted++;
  return queue;
}

// The one place where a library's call waits.
static void finish(AccordQueue *queue, const AccordLibraryCall *call) {
  if (call->blocks)
    accord_queue_wait(queue, &call->cause);
  else
    accord_queue_settle(&(AccordRequest){queue->device, queue, call->cause});
}

// Says whether the call was one for this device.
static bool run_on_device(AccordDevice *device, AccordLibraryCall *call) {
  accord_device_lock(device);
  bool is_wanted = wants_device(device, call);
  AccordQueue *queue = NULL;
  if (is_wanted) {
    accord_device_acquire(device);
    queue = submit(device, call);
    accord_device_unlock(device);
  }
  accord_device_unlock(device);
  if (queue)
    finish(queue, call);
  return is_wanted;
}

void accord_library_run(AccordLibraryCall *call) {
  assert(call->bytes >= sizeof *call && call->operand_count <= ACCORD_LIBRARY_OPERANDS);
  if (accord_is_failing)
    return;
  AccordDevice *device = accord_device_current();
  if (!device->operations->shares_memory && run_on_device(device, call))
    return;
  accord_resume_waits();
  if (!accord_check_library || passes_checker(call, NULL))
    call->on_cpu(call);
}

// Takes the lock of the current device, if that is running and has memory of its own.
static AccordDevice *lock_separate_device(void) {
  AccordDevice *device = accord_device_usable();
  if (!device || device->operations->shares_memory || !device->is_started)
    return NULL;
  accord_device_lock(device);
  return device;
}

bool accord_library_owns(const void *address) {
  AccordDevice *device = lock_separate_device();
  bool is_owned = device && owns(device, address);
  if (device)
    accord_device_unlock(device);
  return is_owned;
}

int accord_library_queue_of(void *stream) {
  AccordDevice *device = lock_separate_device();
  if (!device)
    return acc_async_sync;
  const AccordQueue *queue = queue_of(device, stream);
  if (!queue)
    device->operations->cuda->wait_for_stream(device, stream);
  accord_device_unlock(device);
  return queue ? (int)queue->number : acc_async_sync;
}

AccordLibraryGpu accord_library_gpu(void) {
  if (!acc_get_current_cuda_context())
    return (AccordLibraryGpu){0};
  const AccordDevice *device = accord_device_current();
  return (AccordLibraryGpu){device->number, device->epoch};
}

bool accord_library_is_running(AccordLibraryGpu gpu) {
  for (int i = 0; i < ACCORD_MAX_DEVICES && !accord_is_failing; i++) {
    const AccordDevice *device = accord_device_started(i);
    if (device && device->operations->cuda && device->number == gpu.number)
      return device->epoch == gpu.epoch;
  }
  return false;
}
