// CUDA Fortran's launches, streams, events and errors.
#include "abi/machine.h"
#include "runtime/choice.h"
#include "runtime/constructs/construct.h"
#include "runtime/cudafor/calls.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct Configuration {
  const AccordSite *site; // null unless a launch is waiting for its kernel
  int64_t grid[3], block[3], shared_bytes;
} Configuration;

static _Thread_local const AccordSite *current_site;
static _Thread_local Configuration waiting;
static _Thread_local int32_t last_error;

void accord_cuda_locate(const AccordSite *site) {
  current_site = site;
}

AccordCause accord_cuda_cause(void) {
  static const AccordSite unlocated = {.text = "cudafor", .kind = ACCORD_SITE_UPDATE};
  return (AccordCause){.site = current_site ? current_site : &unlocated};
}

int64_t accord_cuda_integer(const AccordDescriptor *scalar) {
  if (!scalar || !scalar->base)
    return 0;
  AccordCause cause = accord_cuda_cause();
  if (scalar->type > ACCORD_TYPE_LAST_INTEGER)
    accord_fail(&cause, acc_error_invalid_argument, "a size, a count or a stream is no integer");
  int64_t value = 0;
  size_t bytes = MIN((size_t)scalar->element_bytes, sizeof value);
  // It goes in at the top, so that the shift extends its sign.
  memcpy((char *)&value + sizeof value - bytes, scalar->base, bytes);
  return value >> 8 * (sizeof value - bytes);
}

// ---- Errors ----

int32_t accord_cuda_error(int32_t code) {
  assert(code != ACCORD_CUF_OK);
  return last_error = code;
}

ACCORD_EXPORT int32_t accord_cuda_peek_at_error_(void) {
  return last_error;
}

ACCORD_EXPORT int32_t accord_cuda_last_error_(void) {
  int32_t code = last_error;
  last_error = ACCORD_CUF_OK;
  return code;
}

static const char *meaning_of(int32_t code) {
#define X(name, number, meaning)                                                                   \
  case number:                                                                                     \
    return meaning;
  switch (code) {
    ACCORD_CUDA_ERRORS(X)
  default:
    return "unrecognized error code";
  }
#undef X
}

ACCORD_EXPORT void accord_cuda_error_string_(char *result, size_t length, int32_t code) {
  const char *text = meaning_of(code);
  memset(result, ' ', length);
  memcpy(result, text, strnlen(text, length));
}

// ---- Streams and events ----

// Until now only C code or a library may have used it, and its work must be waited for too.
static AccordDevice *started_device(void) {
  AccordDevice *device = accord_device_current();
  if (!accord_is_failing) {
    accord_device_acquire(device);
    accord_device_unlock(device);
  }
  return device;
}

ACCORD_EXPORT int32_t accord_cuda_synchronize_(void) {
  AccordCause cause = accord_cuda_cause();
  accord_queue_wait_device(started_device(), &cause);
  return ACCORD_CUF_OK;
}

void accord_cuda_follow_stream(const AccordDescriptor *stream) {
  if (accord_cuda_integer(stream))
    accord_cuda_synchronize_();
}

// Each is the default stream, which is also what a library should take it for.
ACCORD_EXPORT int32_t accord_cuda_create_stream_(int64_t *stream, const AccordDescriptor *flags) {
  (void)flags;
  *stream = 0;
  return ACCORD_CUF_OK;
}

// A library may have work on the default stream.
ACCORD_EXPORT int32_t accord_cuda_finish_stream_(const AccordDescriptor *stream) {
  AccordCause cause = accord_cuda_cause();
  accord_cuda_follow_stream(stream);
  accord_queue_wait_for(started_device(), acc_async_sync, &cause);
  return ACCORD_CUF_OK;
}

// An event is the time at which it was recorded, or 0.
ACCORD_EXPORT int32_t accord_cuda_create_event_(int64_t **event, const AccordDescriptor *flags) {
  (void)flags;
  started_device();
  *event = accord_host_allocate(sizeof **event);
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_finish_event_(int64_t *const *event) {
  return *event ? ACCORD_CUF_OK : accord_cuda_error(ACCORD_CUF_INVALID_HANDLE);
}

ACCORD_EXPORT int32_t accord_cuda_await_(const AccordDescriptor *stream, int64_t *const *event,
                                         const AccordDescriptor *flags) {
  (void)stream;
  (void)flags;
  return accord_cuda_finish_event_(event);
}

ACCORD_EXPORT int32_t accord_cuda_record_event_(int64_t *const *event,
                                                const AccordDescriptor *stream) {
  accord_cuda_finish_stream_(stream);
  if (*event)
    **event = accord_now();
  return accord_cuda_finish_event_(event);
}

ACCORD_EXPORT int32_t accord_cuda_elapsed_(float *milliseconds, int64_t *const *start,
                                           int64_t *const *end) {
  if (!*start || !*end || !**start || !**end)
    return accord_cuda_error(ACCORD_CUF_INVALID_HANDLE);
  *milliseconds = (float)((double)(**end - **start) * 1e-6);
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_destroy_event_(int64_t *const *event) {
  int32_t result = accord_cuda_finish_event_(event);
  free(*event);
  return result;
}

// ---- Launches ----

static void read_extents(int64_t extents[3], const AccordDescriptor *given) {
  const int32_t *dim3 = (const int32_t *)given->base;
  bool is_dim3 = given->type == ACCORD_TYPE_DERIVED && given->element_bytes == 3 * sizeof *dim3;
  if (is_dim3) {
    for (int i = 0; i < 3; i++)
      extents[i] = dim3[i];
  } else {
    extents[0] = accord_cuda_integer(given);
    extents[1] = extents[2] = 1;
  }
}

ACCORD_EXPORT void accord_cuda_configure_(const AccordDescriptor *grid,
                                          const AccordDescriptor *block,
                                          const AccordDescriptor *bytes,
                                          const AccordDescriptor *stream) {
  waiting = (Configuration){.site = current_site, .shared_bytes = accord_cuda_integer(bytes)};
  read_extents(waiting.grid, grid);
  read_extents(waiting.block, block);
  accord_cuda_follow_stream(stream);
}

ACCORD_EXPORT void accord_cuda_launched_(void) {
  if (waiting.site)
    accord_fail(&(AccordCause){.site = waiting.site}, acc_error_invalid_argument,
                "the subroutine that is launched here lacks `attributes(global)`");
}

static int32_t judge(const Configuration *launch, int64_t static_bytes) {
  static const int64_t most_grid[] = {ACCORD_MOST_GANGS_IN_X, ACCORD_MOST_GANGS_IN_Y_OR_Z,
                                      ACCORD_MOST_GANGS_IN_Y_OR_Z};
  static const int64_t most_block[] = {ACCORD_MOST_LANES, ACCORD_MOST_LANES, ACCORD_MOST_LAYERS};
  for (int i = 0; i < 3; i++)
    if (launch->grid[i] < 1 || launch->grid[i] > most_grid[i] || launch->block[i] < 1 ||
        launch->block[i] > most_block[i])
      return ACCORD_CUF_INVALID_CONFIGURATION;
  if (launch->block[0] * launch->block[1] * launch->block[2] > ACCORD_MOST_LANES)
    return ACCORD_CUF_INVALID_CONFIGURATION;
  bool fits =
      launch->shared_bytes >= 0 && launch->shared_bytes <= ACCORD_CUDA_SHARED_BYTES - static_bytes;
  return fits ? ACCORD_CUF_OK : ACCORD_CUF_INVALID_VALUE;
}

// As in CUDA the program goes on, but few ask for the error.
static void refuse(const Configuration *launch, const char *kernel_name, int32_t code) {
  static _Thread_local const AccordSite *reported;
  const int64_t *grid = launch->grid, *block = launch->block;
  accord_cuda_error(code);
  if (reported != launch->site && grid[0] && grid[1] && grid[2])
    accord_warn("%s:%u: `%s` is not launched: a GPU cannot run %ldx%ldx%ld blocks of %ldx%ldx%ld "
                "threads with %ld more bytes of shared memory",
                launch->site->file, launch->site->line, kernel_name, grid[0], grid[1], grid[2],
                block[0], block[1], block[2], launch->shared_bytes);
  reported = launch->site;
}

AccordConstruct *accord_cuda_open(const char *kernel_name, int64_t static_shared_bytes) {
  Configuration launch = waiting;
  waiting.site = NULL;
  if (!launch.site)
    accord_fail(NULL, acc_error_invalid_argument,
                "the kernel `%s` is called without `<<<grid, block>>>`", kernel_name);
  int32_t code = judge(&launch, static_shared_bytes);
  if (code) {
    refuse(&launch, kernel_name, code);
    return NULL;
  }
  AccordConstruct *construct = accord_open(launch.site);
  construct->shape = (AccordShape){.gangs = {launch.grid[0], launch.grid[1], launch.grid[2]},
                                   .workers = launch.block[1] * launch.block[2],
                                   .lanes = launch.block[0],
                                   .layers = launch.block[2],
                                   .shared_bytes = launch.shared_bytes};
  return construct;
}
