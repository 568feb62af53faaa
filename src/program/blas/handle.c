// Makes and sets handles, and keeps NVIDIA's in step with them.
#include "blas/handle.h"

#include "blas/include/cublas.h"
#include "blas/load.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

BlasHandle accord_blas_legacy;
_Thread_local cublasStatus_t accord_blas_legacy_status;

// Guards the list. No other lock is taken under it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static BlasHandle *handles = &accord_blas_legacy;
static uint64_t handle_count;

static BlasHandle **link_to(cublasHandle_t token) {
  BlasHandle **link = &handles;
  while (*link && (!token || (*link)->token != token))
    link = &(*link)->next;
  return link;
}

BlasHandle *accord_blas_find_handle(cublasHandle_t token) {
  pthread_mutex_lock(&lock);
  BlasHandle *handle = *link_to(token);
  pthread_mutex_unlock(&lock);
  return handle;
}

#define TELL(setter, field, value)                                                                 \
  if (!status && native->field != (value) &&                                                       \
      !(status = BLAS_NATIVE(setter)(native->handle, value)))                                      \
  native->field = (value)

// A handle from before a shutdown is abandoned, because its context is gone.
cublasStatus_t accord_blas_prepare(BlasHandle *handle, AccordLibraryGpu gpu, cudaStream_t stream,
                                   cublasPointerMode_t pointer_mode) {
  assert(gpu.epoch && gpu.number < ACCORD_LIBRARY_GPUS);
  BlasNative *native = &handle->natives[gpu.number];
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  if (native->epoch != gpu.epoch) {
    *native = (BlasNative){0};
    status = BLAS_NATIVE(cublasCreate_v2)(&native->handle);
    if (!status)
      native->epoch = gpu.epoch;
  }
  TELL(cublasSetStream_v2, stream, stream);
  TELL(cublasSetPointerMode_v2, pointer_mode, pointer_mode);
  TELL(cublasSetMathMode, math_mode, handle->math_mode);
  return status;
}

// A handle gets its token the first time that this succeeds.
static cublasStatus_t update(BlasHandle *handle) {
  AccordLibraryGpu gpu = accord_library_gpu();
  cublasHandle_t token = (cublasHandle_t)handle;
  if (gpu.epoch) {
    cublasStatus_t status = accord_blas_prepare(handle, gpu, handle->stream, handle->pointer_mode);
    if (status)
      return status;
    token = handle->natives[gpu.number].handle;
  }
  if (!handle->token)
    handle->token = token;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *token) {
  if (!token)
    return CUBLAS_STATUS_INVALID_VALUE;
  BlasHandle *handle = calloc(1, sizeof *handle);
  if (!handle)
    return CUBLAS_STATUS_ALLOC_FAILED;
  cublasStatus_t status = update(handle);
  *token = handle->token;
  if (status) {
    free(handle);
    return status;
  }
  pthread_mutex_lock(&lock);
  handle->serial = ++handle_count;
  handle->next = handles;
  handles = handle;
  pthread_mutex_unlock(&lock);
  return status;
}

static BlasHandle *unlist(cublasHandle_t token) {
  pthread_mutex_lock(&lock);
  BlasHandle **link = link_to(token), *handle = *link == &accord_blas_legacy ? NULL : *link;
  if (handle)
    *link = handle->next;
  pthread_mutex_unlock(&lock);
  return handle;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t token) {
  BlasHandle *handle = unlist(token);
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  for (int number = 0; number < ACCORD_LIBRARY_GPUS && !status; number++) {
    const BlasNative *native = &handle->natives[number];
    if (native->epoch && accord_library_is_running((AccordLibraryGpu){number, native->epoch}))
      status = BLAS_NATIVE(cublasDestroy_v2)(native->handle);
  }
  free(handle);
  return status;
}

#define SETTING(setter, getter, type, field, is_valid)                                             \
  cublasStatus_t setter(cublasHandle_t token, type value) {                                        \
    BlasHandle *handle = accord_blas_find_handle(token);                                           \
    if (!handle)                                                                                   \
      return CUBLAS_STATUS_NOT_INITIALIZED;                                                        \
    if (!(is_valid))                                                                               \
      return CUBLAS_STATUS_INVALID_VALUE;                                                          \
    handle->field = value;                                                                         \
    return update(handle);                                                                         \
  }                                                                                                \
  cublasStatus_t getter(cublasHandle_t token, type *value) {                                       \
    const BlasHandle *handle = accord_blas_find_handle(token);                                     \
    if (!handle)                                                                                   \
      return CUBLAS_STATUS_NOT_INITIALIZED;                                                        \
    if (!value)                                                                                    \
      return CUBLAS_STATUS_INVALID_VALUE;                                                          \
    *value = handle->field;                                                                        \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }

SETTING(cublasSetStream_v2, cublasGetStream_v2, cudaStream_t, stream, true)
SETTING(cublasSetPointerMode_v2, cublasGetPointerMode_v2, cublasPointerMode_t, pointer_mode,
        value <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(cublasSetMathMode, cublasGetMathMode, cublasMath_t, math_mode, true)

cublasStatus_t cublasGetVersion_v2(cublasHandle_t token, int *version) {
  (void)token;
  if (!version)
    return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  if (accord_library_gpu().epoch)
    return BLAS_NATIVE(cublasGetVersion_v2)(NULL, version);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus cublasInit(void) {
  return update(&accord_blas_legacy);
}

// The legacy handle outlives this, as the generic routines need no cublasInit.
cublasStatus cublasShutdown(void) {
  accord_blas_legacy.stream = NULL;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus cublasGetError(void) {
  cublasStatus status = accord_blas_legacy_status;
  accord_blas_legacy_status = CUBLAS_STATUS_SUCCESS;
  return status;
}

cublasStatus cublasSetKernelStream(cudaStream_t stream) {
  accord_blas_legacy.stream = stream;
  return update(&accord_blas_legacy);
}

// Fortran's cublasGetHandle.
__attribute__((visibility("default"))) cublasHandle_t accord_blas_legacy_token(void) {
  update(&accord_blas_legacy);
  return accord_blas_legacy.token;
}

#define X(name, value, text)                                                                       \
  case name:                                                                                       \
    return wants_name ? #name : text;

static const char *spell(cublasStatus_t status, bool wants_name) {
  switch (status) { ACCORD_CUBLAS_STATUSES(X) }
  return "an unknown status";
}

const char *cublasGetStatusName(cublasStatus_t status) {
  return spell(status, true);
}

const char *cublasGetStatusString(cublasStatus_t status) {
  return spell(status, false);
}
