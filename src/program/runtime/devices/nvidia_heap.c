// Gets managed and pinned memory for the program's own heap.
#include "runtime/devices/nvidia.h"

#include <assert.h>

// The heap keeps its own hold on each context, so that the program's data outlasts acc_shutdown.
static void *contexts[ACCORD_MAX_DEVICES_OF_TYPE];

static void *context_of(int number) {
  if (!contexts[number]) {
    int handle = 0;
    ACCORD_CUDA(NULL, cuDeviceGet, &handle, number);
    ACCORD_CUDA(NULL, cuDevicePrimaryCtxRetain, &contexts[number], handle);
  }
  return contexts[number];
}

// Returns the context that was current.
static void *switch_to(void *context) {
  void *outer = NULL;
  ACCORD_CUDA(NULL, cuCtxGetCurrent, &outer);
  ACCORD_CUDA(NULL, cuCtxSetCurrent, context);
  return outer;
}

static size_t room(const AccordDevice *device) {
  size_t free_bytes = 0, total;
  void *outer = switch_to(context_of(device->number));
  ACCORD_CUDA(NULL, cuMemGetInfo, &free_bytes, &total);
  switch_to(outer);
  return free_bytes;
}

static void *obtain_in_context(AccordHeapKind kind, size_t bytes) {
  void *address = NULL;
  if (kind == ACCORD_HEAP_PINNED) {
    int result = accord_driver.cuMemHostAlloc(&address, bytes, ACCORD_CU_MEMHOSTALLOC_PORTABLE);
    return accord_driver_obtained(NULL, result, "cuMemHostAlloc", address);
  }
  int result = accord_driver.cuMemAllocManaged(&address, bytes, ACCORD_CU_MEM_ATTACH_GLOBAL);
  return accord_driver_obtained(NULL, result, "cuMemAllocManaged", address);
}

static void *obtain(int number, AccordHeapKind kind, size_t bytes) {
  assert(kind != ACCORD_HEAP_ORDINARY);
  void *outer = switch_to(context_of(number)), *address = obtain_in_context(kind, bytes);
  switch_to(outer);
  return address;
}

static void surrender(int number, AccordHeapKind kind, void *address, size_t bytes) {
  (void)bytes;
  assert(contexts[number]);
  void *outer = switch_to(contexts[number]);
  if (kind == ACCORD_HEAP_PINNED)
    ACCORD_CUDA(NULL, cuMemFreeHost, address);
  else
    ACCORD_CUDA(NULL, cuMemFree, address);
  switch_to(outer);
}

const AccordHeapSource accord_nvidia_heap = {
    .can_pin = true, .room = room, .obtain = obtain, .surrender = surrender};
