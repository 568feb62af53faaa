// Loads the CUDA driver, and turns its errors into explanations.
#include "runtime/devices/nvidia.h"
#include "runtime/explanations/fail.h"
#include "runtime/explanations/fault.h"
#include "runtime/queues/queue.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

AccordDriver accord_driver;
bool accord_driver_is_forked;

static int device_count;
static char why_none[256];
static _Atomic bool is_broken; // until the program has been told

static const char *error_name(int result) {
  const char *name = NULL;
  accord_driver.cuGetErrorName(result, &name);
  return name ? name : "an unknown error";
}

static const char *error_text(int result) {
  const char *text = NULL;
  accord_driver.cuGetErrorString(result, &text);
  return text ? text : "no description";
}

static int lacking_call(void) {
  return ACCORD_CUDA_ERROR_NOT_FOUND;
}

// What an old driver lacks fails only when it is needed.
static void bind_calls(void *library) {
  static const struct {
    const char *symbol;
    void **slot;
  } calls[] = {
#define X(name, suffix, parameters) {#name #suffix, (void **)&accord_driver.name},
      ACCORD_CUDA_CALLS(X)
#undef X
  };
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    *calls[i].slot = dlsym(library, calls[i].symbol);
    if (!*calls[i].slot)
      *calls[i].slot = (void *)lacking_call;
  }
}

static void note_fork(void) {
  accord_driver_is_forked = true;
}

// The driver shuts down in an exit handler of its own, which runs just after this one.
static void finish_gpus(void) {
  for (int i = 0; i < ACCORD_MAX_DEVICES && !accord_driver_is_forked; i++) {
    AccordDevice *device = accord_device_started(i);
    if (device && device->operations == &accord_nvidia && accord_queue_any_is_busy(device))
      accord_queue_wait_device(device, &(AccordCause){0});
  }
}

// The loader's message starts with the file that it stumbled over, which may be a dependency.
static void note_unloadable(const char *file, const char *message) {
  snprintf(why_none, sizeof why_none, "the CUDA driver cannot be loaded (%s)", message);
  is_broken = strstr(message, file) != message || !strstr(message, strerror(ENOENT));
}

static void load(void) {
  static const char file[] = "libcuda.so.1";
  void *library = dlopen(file, RTLD_NOW | RTLD_NODELETE);
  if (!library) {
    note_unloadable(file, dlerror());
    return;
  }
  bind_calls(library);
  const char *call = "cuInit";
  int result = accord_driver.cuInit(0);
  if (result == ACCORD_CUDA_SUCCESS) {
    call = "cuDeviceGetCount";
    result = accord_driver.cuDeviceGetCount(&device_count);
  }
  is_broken = result != ACCORD_CUDA_SUCCESS && result != ACCORD_CUDA_ERROR_NO_DEVICE;
  if (!is_broken)
    snprintf(why_none, sizeof why_none, "the CUDA driver finds no GPU");
  else
    snprintf(why_none, sizeof why_none, "%s failed with %s (%s)", call, error_name(result),
             error_text(result));
  if (result != ACCORD_CUDA_SUCCESS)
    device_count = 0;
  pthread_atfork(NULL, NULL, note_fork);
  atexit(finish_gpus);
}

int accord_driver_count(const char **reason) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  *reason = why_none;
  return device_count;
}

void accord_driver_warn_if_broken(void) {
  if (is_broken && atomic_exchange(&is_broken, false))
    accord_warn("no GPU is used, because %s\n"
                "  help: see what nvidia-smi says; ACC_DEVICE_TYPE=nvidia makes this an error",
                why_none);
}

static void refuse_after_fork(void) {
  if (accord_driver_is_forked)
    accord_fail(
        NULL, acc_error_device_unavailable,
        "the GPU cannot be used in a process forked after the CUDA driver started\n"
        "  help: fork before the first directive or OpenACC call, or start the child with exec");
}

static const char *bad_access(int result) {
  if (result == ACCORD_CUDA_ERROR_ILLEGAL_ADDRESS)
    return "the GPU stopped at an illegal address";
  if (result == ACCORD_CUDA_ERROR_MISALIGNED_ADDRESS)
    return "the GPU stopped at a misaligned address";
  if (result == ACCORD_CUDA_ERROR_INVALID_ADDRESS_SPACE)
    return "the GPU stopped at an address in the wrong kind of memory";
  return NULL;
}

static const char *advice(int result) {
  if (result == ACCORD_CUDA_ERROR_HARDWARE_STACK_ERROR)
    return "\n  help: a lane's stack is full; set ACCORD_CUDA_STACKSIZE to a size such as 64KB";
  if (result == ACCORD_CUDA_ERROR_OUT_OF_MEMORY)
    return "\n  help: the driver needs memory for code, and for the stacks and private arrays of "
           "all lanes; free some, and see what holds it with nvidia-smi and acc_present_dump()";
  if (result == ACCORD_CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    return "\n  help: the driver is older than the code; update it";
  return "";
}

static void act_on_status(const AccordGpu *gpu) {
  if (!gpu || !gpu->status || !gpu->status->reason)
    return;
  AccordDeviceStatus *status = gpu->status;
  status->text[sizeof status->text - 1] = '\0';
  accord_cpu_stop(status->reason, status->code, status->text);
}

// A destructor that only deletes data loses nothing.
static void warn_if_work_is_lost(const char *call) {
  static _Atomic bool has_warned;
  bool is_work = !strcmp(call, "cuLaunchKernel") || !strcmp(call, "cuMemcpyDtoHAsync") ||
                 !strcmp(call, "cuMemcpy2DAsync");
  if (is_work && !atomic_exchange(&has_warned, true))
    accord_warn("the CUDA driver has shut down, so a kernel or a copy to the host in a destructor "
                "did not happen\n  help: do it before main returns");
}

// The site, if any, is that of a kernel which may have been running, and the text lists all such.
static _Noreturn void fail_in_call(int result, const char *call, const char *log,
                                   const AccordSite *site, const AccordText *constructs) {
  bool is_from_kernel = site && result > ACCORD_CUDA_ERROR_ILLEGAL_ADDRESS &&
                        result <= ACCORD_CUDA_ERROR_LAUNCH_FAILED;
  AccordText text = {0};
  accord_text_add(&text, "%s failed with %s (%s)", call, error_name(result), error_text(result));
  if (is_from_kernel)
    accord_text_add(&text, "\n  %s", accord_text_string(constructs));
  if (log)
    accord_text_add(&text, "\n  %s", log);
  accord_text_add(&text, "%s", advice(result));
  if (is_from_kernel)
    accord_fail(&(AccordCause){.site = site}, acc_error_execution, "%s", accord_text_string(&text));
  accord_fail(NULL, acc_error_system, "%s", accord_text_string(&text));
}

// A kernel's failure comes back from whichever call is next, so the kernels are blamed first.
void accord_driver_fail(AccordDevice *device, int result, const char *call, const char *log) {
  assert(result != ACCORD_CUDA_SUCCESS);
  if (result == ACCORD_CUDA_ERROR_DEINITIALIZED) {
    warn_if_work_is_lost(call);
    return;
  }
  refuse_after_fork();
  AccordText constructs = {0};
  const AccordSite *site = NULL;
  if (device && accord_context_has_ended(device))
    accord_context_require(device->native);
  if (device) {
    accord_device_lock(device);
    act_on_status(device->native);
    if (bad_access(result))
      accord_fault_explain_pending(device, bad_access(result));
    site = accord_fault_list_pending(&constructs, device);
  }
  fail_in_call(result, call, log, site, &constructs);
}

void *accord_driver_obtained(AccordDevice *device, int result, const char *call, void *address) {
  if (result != ACCORD_CUDA_ERROR_OUT_OF_MEMORY)
    accord_driver_check(device, result, call);
  return result == ACCORD_CUDA_SUCCESS ? address : NULL;
}
