// Moves data to and from the GPU. The driver copies ordinary memory through pinned buffers on one
// thread, so large transfers go through buffers of our own, filled by several. Programs often
// upload arrays that they have only cleared, and those are cleared on the device instead.
#include "abi/machine.h"
#include "runtime/devices/nvidia.h"
#include "runtime/devices/threads.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum { CHUNK_BYTES = 8 << 20, LEAST_STAGED_BYTES = 2 * CHUNK_BYTES };
// More threads copy no faster, but they do read faster.
enum { MOST_COPYING_THREADS = 8, MOST_SEARCHING_THREADS = 16 };

typedef struct Copy {
  char *to;
  const char *from;
  size_t bytes;
} Copy;

int accord_nvidia_memory_type(AccordDevice *device, const void *address) {
  int attribute = ACCORD_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, type = 0;
  void *value = &type;
  ACCORD_CUDA(device, cuPointerGetAttributes, 1, &attribute, &value, address);
  return type;
}

static int count_threads(int most) {
  int threads = accord_threads_count();
  return MIN(threads, most);
}

static size_t share_of(size_t bytes, int threads) {
  return (bytes / threads / ACCORD_PAGE_BYTES + 1) * ACCORD_PAGE_BYTES;
}

static void copy_share(int thread, int threads, void *context) {
  const Copy *copy = context;
  size_t share = share_of(copy->bytes, threads), start = thread * share;
  if (start < copy->bytes)
    memcpy(copy->to + start, copy->from + start, MIN(copy->bytes - start, share));
}

static void copy_with_threads(char *to, const char *from, size_t bytes) {
  accord_threads_run(count_threads(MOST_COPYING_THREADS), copy_share, &(Copy){to, from, bytes});
}

typedef struct Search {
  const char *from;
  size_t bytes;
  atomic_bool has_found;
} Search;

// Bytes are all alike if they equal themselves, shifted by one.
static bool are_zero(const char *from, size_t bytes) {
  return !from[0] && !memcmp(from, from + 1, bytes - 1);
}

static void search_share(int thread, int threads, void *context) {
  Search *search = context;
  size_t share = share_of(search->bytes, threads), start = thread * share;
  if (start < search->bytes && !are_zero(search->from + start, MIN(search->bytes - start, share)))
    search->has_found = true;
}

// Most other data gives itself away at one of its ends.
static bool is_all_zero(const char *from, size_t bytes) {
  size_t end = MIN(bytes, ACCORD_PAGE_BYTES);
  if (!are_zero(from, end) || !are_zero(from + bytes - end, end))
    return false;
  Search search = {from, bytes, false};
  accord_threads_run(count_threads(MOST_SEARCHING_THREADS), search_share, &search);
  return !search.has_found;
}

// Pinned memory may be refused, and then the driver's own way serves.
static bool has_staging(AccordDevice *device) {
  AccordGpu *gpu = device->native;
  for (int i = 0; i < ACCORD_STAGING_BUFFERS; i++) {
    if (gpu->staging[i].memory)
      continue;
    void *memory = NULL;
    int result = accord_driver.cuMemHostAlloc(&memory, CHUNK_BYTES, 0);
    if (result == ACCORD_CUDA_ERROR_OUT_OF_MEMORY)
      return false;
    accord_driver_check(device, result, "cuMemHostAlloc");
    ACCORD_CUDA(device, cuEventCreate, &gpu->staging[i].event, ACCORD_CU_EVENT_DISABLE_TIMING);
    gpu->staging[i].memory = memory;
    if (!memory)
      return false;
  }
  return true;
}

void accord_nvidia_drop_staging(AccordDevice *device) {
  AccordGpu *gpu = device->native;
  for (int i = 0; i < ACCORD_STAGING_BUFFERS && gpu->staging[i].memory; i++) {
    ACCORD_CUDA_UNLESS_ENDED(device, cuEventDestroy, gpu->staging[i].event);
    ACCORD_CUDA_UNLESS_ENDED(device, cuMemFreeHost, gpu->staging[i].memory);
  }
}

static size_t chunk_at(const AccordTransfer *transfer, size_t offset) {
  return MIN(transfer->bytes - offset, CHUNK_BYTES);
}

static int buffer_at(size_t offset) {
  return (int)(offset / CHUNK_BYTES % ACCORD_STAGING_BUFFERS);
}

static void upload_staged(AccordDevice *device, void *stream, const AccordTransfer *transfer) {
  const AccordGpu *gpu = device->native;
  for (size_t offset = 0; offset < transfer->bytes; offset += CHUNK_BYTES) {
    if (is_all_zero(transfer->from + offset, chunk_at(transfer, offset))) {
      ACCORD_CUDA(device, cuMemsetD8Async, transfer->to + offset, 0, chunk_at(transfer, offset),
                  stream);
      continue;
    }
    char *memory = gpu->staging[buffer_at(offset)].memory;
    void *event = gpu->staging[buffer_at(offset)].event;
    ACCORD_CUDA(device, cuEventSynchronize, event);
    copy_with_threads(memory, transfer->from + offset, chunk_at(transfer, offset));
    ACCORD_CUDA(device, cuMemcpyHtoDAsync, transfer->to + offset, memory,
                chunk_at(transfer, offset), stream);
    ACCORD_CUDA(device, cuEventRecord, event, stream);
  }
}

// Each chunk is asked for while the one before it is copied out.
static void download_staged(AccordDevice *device, void *stream, const AccordTransfer *transfer) {
  const AccordGpu *gpu = device->native;
  for (size_t offset = 0; offset < transfer->bytes + CHUNK_BYTES; offset += CHUNK_BYTES) {
    if (offset < transfer->bytes) {
      int buffer = buffer_at(offset);
      ACCORD_CUDA(device, cuEventSynchronize, gpu->staging[buffer].event);
      ACCORD_CUDA(device, cuMemcpyDtoHAsync, gpu->staging[buffer].memory, transfer->from + offset,
                  chunk_at(transfer, offset), stream);
      ACCORD_CUDA(device, cuEventRecord, gpu->staging[buffer].event, stream);
    }
    if (offset) {
      size_t earlier = offset - CHUNK_BYTES;
      ACCORD_CUDA(device, cuEventSynchronize, gpu->staging[buffer_at(earlier)].event);
      copy_with_threads(transfer->to + earlier, gpu->staging[buffer_at(earlier)].memory,
                        chunk_at(transfer, earlier));
    }
  }
}

// A buffer is touched only once its event has passed, and the lock keeps other queues' transfers
// out until this one has recorded its own. So all queues can share the buffers.
static void copy_staged(AccordDevice *device, void *stream, const AccordTransfer *transfer) {
  assert(((AccordGpu *)device->native)->staging[ACCORD_STAGING_BUFFERS - 1].memory);
  if (transfer->direction == ACCORD_UPLOAD)
    upload_staged(device, stream, transfer);
  else
    download_staged(device, stream, transfer);
}

static bool is_worth_staging(AccordDevice *device, const AccordTransfer *transfer) {
  const void *host = accord_transfer_host_side(transfer);
  return transfer->bytes >= LEAST_STAGED_BYTES && !accord_nvidia_memory_type(device, host) &&
         accord_threads_count() > 1 && has_staging(device);
}

// From ordinary memory, the driver has read an upload's bytes by the time that it returns.
static void copy_row(AccordDevice *device, void *stream, const AccordTransfer *row) {
  if (row->direction == ACCORD_WITHIN)
    ACCORD_CUDA(device, cuMemcpyAsync, row->to, row->from, row->bytes, stream);
  else if (is_worth_staging(device, row))
    copy_staged(device, stream, row);
  else if (row->direction == ACCORD_UPLOAD)
    ACCORD_CUDA(device, cuMemcpyHtoDAsync, row->to, row->from, row->bytes, stream);
  else
    ACCORD_CUDA(device, cuMemcpyDtoHAsync, row->to, row->from, row->bytes, stream);
  if (row->is_fleeting && accord_nvidia_memory_type(device, row->from))
    ACCORD_CUDA(device, cuStreamSynchronize, stream);
}

static AccordCudaSide side(const void *address, bool is_host, size_t pitch) {
  if (is_host)
    return (AccordCudaSide){
        .memory_type = ACCORD_CU_MEMORYTYPE_HOST, .host = address, .pitch = pitch};
  return (AccordCudaSide){
      .memory_type = ACCORD_CU_MEMORYTYPE_DEVICE, .device = address, .pitch = pitch};
}

void accord_nvidia_transfer(AccordQueue *queue, const AccordTransfer *transfer) {
  assert(accord_device_is_locked(queue->device));
  void *stream = accord_nvidia_stream(queue);
  ACCORD_VISIT(queue->device);
  accord_context_require(visit.gpu);
  if (transfer->rows > 1 && transfer->bytes <= transfer->pitch && transfer->pitch < INT32_MAX) {
    AccordCudaCopy copy = {
        side(transfer->from, transfer->direction == ACCORD_UPLOAD, transfer->pitch),
        side(transfer->to, transfer->direction == ACCORD_DOWNLOAD, transfer->pitch),
        transfer->bytes, transfer->rows};
    ACCORD_CUDA(queue->device, cuMemcpy2DAsync, &copy, stream);
    return;
  }
  AccordTransfer row = *transfer;
  for (size_t i = 0; i < transfer->rows; i++, row.to += row.pitch, row.from += row.pitch)
    copy_row(queue->device, stream, &row);
}
