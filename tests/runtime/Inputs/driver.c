// A stand-in for the CUDA driver. Its memory is the host's, its streams run work at once, and a
// kernel is the program's exported function of that name, called for one lane. It checks what a
// driver would: the current context, and which side each address is on.
//
// FAIL_CALL names a call that returns FAIL_CODE (999 if unset), from its FAIL_AFTER + 1st use on.
// A kernel fails by setting stand_in_fault, which every call returns once a stream is waited for.
// With KERNELS_IDLE set, kernels do nothing, so that a compiled program's host code can be tested.
// Either way stand_in_is_running says whether a kernel on the default stream has not been waited
// for, and a copy on another stream fails while it does.
#include "runtime/devices/cuda.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define X(name, suffix, parameters) int name##suffix parameters;
ACCORD_CUDA_CALLS(X)
#undef X

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { INVALID_PTX = 218, UNKNOWN = 999, MOST_BLOCKS = 256, GPUS = 2 };
static const size_t memory_bytes = 1UL << 30;

_Atomic int stand_in_objects;
int stand_in_fault, stand_in_is_running, stand_in_waits, stand_in_foreign_work;
size_t stand_in_limits[ACCORD_CU_LIMIT_MALLOC_HEAP_SIZE + 1], stand_in_registers;
static bool is_reset; // so that the streams and modules of before must not be used
static int sticky_error, contexts[GPUS];
static _Thread_local int link_inputs;
static _Thread_local void *current;
static size_t used_bytes;
static _Thread_local char *error_log;
static void *table[16];
static struct Block {
  char *start;
  size_t bytes;
  int type;
} blocks[MOST_BLOCKS] = {{(char *)table, sizeof table, ACCORD_CU_MEMORYTYPE_DEVICE}};

static int number_in(const char *variable, int otherwise) {
  const char *value = getenv(variable);
  return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static int failure(const char *symbol, bool needs_context) {
  static int uses;
  const char *call = getenv("FAIL_CALL");
  size_t length = strcspn(symbol, "_");
  if (call && strlen(call) == length && !strncmp(call, symbol, length) &&
      ++uses > number_in("FAIL_AFTER", 0))
    return number_in("FAIL_CODE", UNKNOWN);
  return !needs_context ? 0 : current ? sticky_error : ACCORD_CUDA_ERROR_INVALID_CONTEXT;
}

// The body of a call: any failure that is due, or else the value of its expression.
#define BODY(needs_context, ...)                                                                   \
  int error = failure(__func__, needs_context);                                                    \
  return error ? error : (__VA_ARGS__)
#define ANYWHERE(...) BODY(false, __VA_ARGS__)
#define IN_CONTEXT(...) BODY(true, __VA_ARGS__)

static int type_of(const void *address, size_t bytes) {
  for (struct Block *block = blocks; block < blocks + MOST_BLOCKS; block++)
    if (block->start <= (char *)address && (char *)address + bytes <= block->start + block->bytes)
      return block->type;
  return 0;
}

static int allocate(void **address, size_t bytes, int type) {
  struct Block *block = blocks;
  while (block < blocks + MOST_BLOCKS && block->start)
    block++;
  if (block == blocks + MOST_BLOCKS || used_bytes + bytes > memory_bytes)
    return ACCORD_CUDA_ERROR_OUT_OF_MEMORY;
  *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *block = (struct Block){*address, bytes, type};
  used_bytes += bytes;
  stand_in_objects++;
  return 0;
}

static int release(void *address, int type) {
  for (struct Block *block = blocks; block < blocks + MOST_BLOCKS; block++) {
    if (block->start != address || block->type != type)
      continue;
    munmap(address, block->bytes);
    used_bytes -= block->bytes;
    stand_in_objects--;
    *block = (struct Block){0};
    return 0;
  }
  return ACCORD_CUDA_ERROR_INVALID_VALUE;
}

static int copy(void *to, const void *from, size_t bytes, const void *device_side) {
  if (!type_of(device_side, bytes))
    return ACCORD_CUDA_ERROR_INVALID_VALUE;
  memmove(to, from, bytes);
  return 0;
}

static int download(void *to, const void *from, size_t bytes, const void *stream) {
  return stream && stand_in_is_running ? UNKNOWN : copy(to, from, bytes, from);
}

static int copy_rows(const AccordCudaCopy *rows) {
  bool is_upload = rows->to.memory_type == ACCORD_CU_MEMORYTYPE_DEVICE;
  int error = 0;
  for (size_t i = 0; i < rows->height && !error; i++) {
    char *to = (char *)(is_upload ? rows->to.device : rows->to.host) + i * rows->to.pitch;
    char *from = (char *)(is_upload ? rows->from.host : rows->from.device) + i * rows->from.pitch;
    error = copy(to, from, rows->width, is_upload ? to : from);
  }
  return error;
}

static int create(void **handle) {
  *handle = &contexts;
  stand_in_objects++;
  return 0;
}

static int destroy(void *handle) {
  if (is_reset && handle != &is_reset)
    abort();
  stand_in_objects--;
  return handle ? 0 : ACCORD_CUDA_ERROR_INVALID_VALUE;
}

static void take_options(unsigned count, const int *options, void **values) {
  for (unsigned i = 0; i < count; i++)
    if (options[i] == ACCORD_CU_JIT_ERROR_LOG_BUFFER)
      error_log = values[i];
    else if (options[i] == ACCORD_CU_JIT_MAX_REGISTERS)
      stand_in_registers = (size_t)values[i];
}

static int compile(const char *ptx) {
  if (!strstr(ptx, "broken"))
    return 0;
  snprintf(error_log, 64, "line 1: the stand-in does not like this");
  return INVALID_PTX;
}

static int synchronize(void) {
  return sticky_error = stand_in_fault;
}

static int synchronize_stream(const void *stream) {
  if (is_reset && stream)
    abort();
  stand_in_is_running &= stream != NULL;
  stand_in_waits++;
  return synchronize();
}

static int run(void *function, void *parameters, const void *stream) {
  stand_in_is_running |= !stream;
  if (!getenv("KERNELS_IDLE"))
    ((void (*)(const void *))function)(parameters);
  return 0;
}

// What cudaDeviceReset does. The context's handle works again afterwards, unless `error` is set.
void stand_in_reset(int error) {
  for (struct Block *block = blocks + 1; block < blocks + MOST_BLOCKS; block++)
    if (block->start)
      release(block->start, block->type);
  is_reset = true;
  sticky_error = error;
}

// One line for each call, with the driver's parameters.
// NOLINTBEGIN(misc-unused-parameters)
// clang-format off
int cuInit(unsigned flags) { ANYWHERE(0); }
int cuGetErrorName(int code, const char **name) { ANYWHERE(*name = "CUDA_ERROR_STAND_IN", 0); }
int cuGetErrorString(int code, const char **text) { ANYWHERE(*text = "as the test asked", 0); }
int cuDriverGetVersion(int *version) { ANYWHERE(*version = 12040, 0); }
int cuDeviceGetCount(int *count) { ANYWHERE(*count = GPUS, 0); }
int cuDeviceGet(int *device, int number) { ANYWHERE(*device = number, 0); }
int cuDeviceGetName(char *name, int capacity, int device) { ANYWHERE(snprintf(name, capacity, "Stand-in"), 0); }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { ANYWHERE(*bytes = memory_bytes, 0); }
int cuDeviceGetAttribute(int *value, int attribute, int device) { ANYWHERE(*value = 8, 0); }
int cuDevicePrimaryCtxRetain(void **context, int device) { ANYWHERE(*context = &contexts[device], is_reset = false, stand_in_objects++, 0); }
int cuDevicePrimaryCtxRelease_v2(int device) { ANYWHERE(destroy(&is_reset)); }
int cuCtxGetCurrent(void **context) { ANYWHERE(*context = current, 0); }
int cuCtxSetCurrent(void *context) { ANYWHERE(current = context, 0); }
int cuCtxGetDevice(int *device) { IN_CONTEXT(*device = (int)((int *)current - contexts), 0); }
int cuCtxSynchronize(void) { IN_CONTEXT(stand_in_foreign_work = 0, synchronize_stream(NULL)); }
int cuCtxSetLimit(int limit, size_t value) { IN_CONTEXT(stand_in_limits[limit] = value, 0); }
int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) { IN_CONTEXT(*free_bytes = memory_bytes - used_bytes, *total_bytes = memory_bytes, 0); }
int cuMemAlloc_v2(void **address, size_t bytes) { IN_CONTEXT(allocate(address, bytes, ACCORD_CU_MEMORYTYPE_DEVICE)); }
int cuMemAllocManaged(void **address, size_t bytes, unsigned flags) { IN_CONTEXT(allocate(address, bytes, ACCORD_CU_MEMORYTYPE_DEVICE)); }
int cuMemFree_v2(void *address) { IN_CONTEXT(release(address, ACCORD_CU_MEMORYTYPE_DEVICE)); }
int cuMemHostAlloc(void **address, size_t bytes, unsigned flags) { IN_CONTEXT(allocate(address, bytes, ACCORD_CU_MEMORYTYPE_HOST)); }
int cuMemFreeHost(void *address) { IN_CONTEXT(release(address, ACCORD_CU_MEMORYTYPE_HOST)); }
int cuPointerGetAttributes(unsigned count, int *attributes, void **values, const void *address) { IN_CONTEXT(*(int *)values[0] = type_of(address, 1), 0); }
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) { IN_CONTEXT(copy(to, from, bytes, to)); }
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream) { IN_CONTEXT(download(to, from, bytes, stream)); }
int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream) { IN_CONTEXT(copy(to, from, bytes, to)); }
int cuMemcpy2DAsync_v2(const AccordCudaCopy *copy, void *stream) { IN_CONTEXT(copy_rows(copy)); }
int cuMemsetD8Async(void *address, unsigned char value, size_t bytes, void *stream) { IN_CONTEXT(memset(address, value, bytes), 0); }
int cuStreamCreate(void **stream, unsigned flags) { IN_CONTEXT(create(stream)); }
int cuStreamDestroy_v2(void *stream) { IN_CONTEXT(destroy(stream)); }
int cuStreamSynchronize(void *stream) { IN_CONTEXT(synchronize_stream(stream)); }
int cuStreamQuery(void *stream) { IN_CONTEXT(synchronize()); }
int cuStreamWaitEvent(void *stream, void *event, unsigned flags) { IN_CONTEXT(0); }
int cuEventCreate(void **event, unsigned flags) { IN_CONTEXT(create(event)); }
int cuEventDestroy_v2(void *event) { IN_CONTEXT(destroy(event)); }
int cuEventRecord(void *event, void *stream) { IN_CONTEXT(0); }
int cuEventSynchronize(void *event) { IN_CONTEXT(synchronize()); }
int cuEventElapsedTime(float *milliseconds, void *start, void *end) { IN_CONTEXT(*milliseconds = 0.25F, 0); }
int cuModuleLoadDataEx(void **module, const void *image, unsigned count, int *options, void **values) { IN_CONTEXT(take_options(count, options, values), compile(image) ? INVALID_PTX : create(module)); }
int cuModuleUnload(void *module) { IN_CONTEXT(destroy(module)); }
int cuModuleGetFunction(void **function, void *module, const char *name) { IN_CONTEXT((*function = dlsym(RTLD_DEFAULT, name)) || getenv("KERNELS_IDLE") ? 0 : ACCORD_CUDA_ERROR_NOT_FOUND); }
int cuModuleGetGlobal_v2(void **address, size_t *bytes, void *module, const char *name) { IN_CONTEXT(*address = table, *bytes = sizeof table, 0); }
int cuLinkCreate_v2(unsigned count, int *options, void **values, void **link) { IN_CONTEXT(take_options(count, options, values), link_inputs = 0, create(link)); }
int cuLinkAddData_v2(void *link, int type, const void *data, size_t bytes, const char *name, unsigned count, int *options, void **values) { IN_CONTEXT(link_inputs++, compile(data)); }
int cuLinkComplete(void *link, void **image, size_t *bytes) { IN_CONTEXT(*image = "linked", link_inputs > 1 ? 0 : ACCORD_CUDA_ERROR_NOT_FOUND); }
int cuLinkDestroy(void *link) { IN_CONTEXT(destroy(link)); }
int cuFuncGetAttribute(int *value, int attribute, void *function) { IN_CONTEXT(*value = 1024, 0); }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void *function, int threads, size_t shared_bytes) { IN_CONTEXT(*blocks = 2048 / threads, 0); }
int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters, void **extra) { IN_CONTEXT(grid_x && block_x * block_y <= 1024 ? run(function, parameters[0], stream) : ACCORD_CUDA_ERROR_INVALID_VALUE); }
// clang-format on
// NOLINTEND(misc-unused-parameters)

void **stand_in_table = table;
