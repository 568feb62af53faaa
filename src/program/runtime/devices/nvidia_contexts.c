// Shares each thread's current CUDA context with the program.
//
// CUDA's runtime and libraries work in the thread's current context. So only selecting a device
// changes it; all other work visits its device's context, and then puts back the one that it found.
#include "runtime/choice.h"
#include "runtime/devices/nvidia.h"
#include "runtime/explanations/fail.h"

static _Thread_local void *known_context; // that was current when this thread last looked

static bool tells_of_end(int result) {
  return result == ACCORD_CUDA_ERROR_CONTEXT_IS_DESTROYED ||
         result == ACCORD_CUDA_ERROR_INVALID_CONTEXT;
}

void accord_context_check(AccordDevice *device, int result, const char *call) {
  if (tells_of_end(result))
    ((AccordGpu *)device->native)->has_ended = true;
  else
    accord_driver_check(device, result, call);
}

// After cudaDeviceReset the context's handle may work again, while our streams and modules are
// gone, and the driver need not survive their use. It also forgets the status block, and may be
// asked about any address.
bool accord_context_has_ended(AccordDevice *device) {
  AccordGpu *gpu = device->native;
  if (gpu->has_ended || !gpu->status || !gpu->is_status_known)
    return gpu->has_ended;
  int attribute = ACCORD_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, type = 0;
  int result = accord_driver.cuPointerGetAttributes(1, &attribute, (void *[]){&type}, gpu->status);
  if (tells_of_end(result) || (result == ACCORD_CUDA_SUCCESS && !type))
    gpu->has_ended = true;
  return gpu->has_ended;
}

void accord_context_require(const AccordGpu *gpu) {
  if (gpu->has_ended)
    accord_fail(NULL, acc_error_device_unavailable,
                "the program has ended the GPU's context, and with it OpenACC's data and code\n"
                "  help: call acc_shutdown before cudaDeviceReset, and then the GPU starts anew");
}

AccordVisit accord_context_enter(AccordDevice *device) {
  AccordVisit visit = {.gpu = device->native};
  if (accord_driver_is_forked)
    accord_driver_fail(NULL, ACCORD_CUDA_ERROR_INVALID_CONTEXT, "cuCtxSetCurrent", NULL);
  ACCORD_CUDA(device, cuCtxGetCurrent, &visit.outer);
  if (visit.outer != visit.gpu->context)
    accord_context_check(device, accord_driver.cuCtxSetCurrent(visit.gpu->context),
                         "cuCtxSetCurrent");
  return visit;
}

// The outer context is the program's, which may have ended it.
void accord_context_leave(const AccordVisit *visit) {
  if (visit->outer != visit->gpu->context && accord_driver.cuCtxSetCurrent(visit->outer))
    accord_driver.cuCtxSetCurrent(NULL);
}

// The child of a fork may yet choose another device, so only its first use of this one fails.
void accord_context_select(AccordDevice *device) {
  if (!accord_driver_is_forked)
    known_context = accord_context_enter(device).gpu->context;
}

static int number_of(int handle, int count) {
  for (int number = 0; number < count; number++) {
    int other = 0;
    ACCORD_CUDA(NULL, cuDeviceGet, &other, number);
    if (other == handle)
      return number;
  }
  return -1;
}

int accord_context_new_choice(void) {
  void *context = NULL;
  int handle = 0, count = accord_device_count(&accord_nvidia);
  if (count < 2 || accord_driver_is_forked)
    return -1;
  ACCORD_CUDA(NULL, cuCtxGetCurrent, &context);
  if (!context || context == known_context)
    return -1;
  known_context = context;
  int result = accord_driver.cuCtxGetDevice(&handle);
  if (!tells_of_end(result))
    accord_driver_check(NULL, result, "cuCtxGetDevice");
  if (result != ACCORD_CUDA_SUCCESS)
    return -1;
  return number_of(handle, count);
}
