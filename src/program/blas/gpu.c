// Runs a call in NVIDIA's cuBLAS.
#include "blas/call.h"

#include "blas/handle.h"
#include "blas/load.h"

#include <stdio.h>

static void *function_of(BlasCall *call) {
  BlasEntry *entry = call->entry;
  if (!entry->on_gpu) {
    char symbol[sizeof(BlasName)];
    snprintf(symbol, sizeof symbol, "%s_v2",
             accord_blas_name(entry->family, entry->precision).cublas);
    entry->on_gpu = accord_blas_gpu_function(symbol, &call->base.cause);
  }
  return entry->on_gpu;
}

static intptr_t argument(const BlasCall *call, BlasParameter parameter) {
  if (accord_blas_parameters[parameter].role == BLAS_SCALAR)
    return (intptr_t)accord_blas_scalar(call, parameter);
  return call->words[parameter];
}

static int invoke(BlasCall *call, cublasHandle_t native) {
  intptr_t arguments[BLAS_WORDS] = {(intptr_t)native}, *next = arguments + 1;
  FOR_EACH_PARAMETER (parameter, call->entry->family)
    *next++ = argument(call, *parameter);
  return BLAS_INVOKE(int, function_of(call), arguments);
}

bool accord_blas_run_on_gpu(void *record, void *stream) {
  BlasCall *call = record;
  BlasHandle *handle = call->handle;
  AccordLibraryGpu gpu = call->base.gpu;
  cublasPointerMode_t mode =
      call->has_device_scalars ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST;
  call->status = accord_blas_prepare(handle, gpu, stream, mode);
  if (!call->status)
    call->status = invoke(call, handle->natives[gpu.number].handle);
  if (!call->status)
    call->status = accord_blas_prepare(handle, gpu, handle->stream, handle->pointer_mode);
  return !call->status;
}
