// Describes a GPU's fault from what the host knows, since its memory is gone with the kernel.
#include "checker/rules/gpu_faults.h"

#include "abi/machine.h"
#include "checker/output/session.h"
#include "checker/state/blocks.h"
#include "checker/words/strays.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

// What the host has in the place that a pointer was loaded from.
typedef struct Holder {
  const GpuBlock *block; // null if that is not known
  size_t bytes;
  union {
    char *pointer;
    char descriptor[ACCORD_MAX_DESCRIPTOR_BYTES];
  };
} Holder;

static char *as_address(uint64_t number) {
  return (char *)(uintptr_t)number;
}

static Holder read_holder(const GpuBlocks *blocks, const char *address) {
  const GpuBlock *block = accord_gpu_blocks_at(blocks, address);
  if (!block || !block->mapping)
    return (Holder){0};
  size_t offset = address - block->address;
  Holder holder = {.block = block, .bytes = MIN(block->bytes - offset, sizeof holder.descriptor)};
  if (!accord_host_read(holder.descriptor, block->host + offset, holder.bytes))
    return (Holder){0};
  return holder;
}

static AccordHistory history_of(const GpuBlock *block) {
  if (!block)
    return (AccordHistory){0};
  AccordHistory history = {.address = block->address,
                           .host = block->host,
                           .bytes = block->bytes,
                           .made = block->made,
                           .ended = block->ended};
  if (block->mapping)
    history.serial = block->mapping->serial;
  if (block->host)
    history.object = accord_blocks_describe(block->host);
  return history;
}

static Access access_of(const AccordLaunch *launch, const AccordGpuFault *fault) {
  const AccordCheckSite *site = launch->kernel->gpu_sites[fault->site].site;
  return (Access){.actor = {.site = site, .cause.site = launch->site},
                  .flags = site->flags,
                  .address = as_address(fault->address),
                  .bytes = fault->bytes,
                  .origin = as_address(fault->origin),
                  .holder = as_address(fault->holder)};
}

// Only the innermost parallel loop is known.
static Position position_of(const AccordLaunch *launch, const AccordGpuFault *fault) {
  const AccordCheckLoop *loop = launch->kernel->gpu_sites[fault->site].loop;
  if (!loop)
    return (Position){0};
  Position position = {.count = 1, .loops[0] = {.loop = loop, .has_started = true}};
  memcpy(position.loops[0].indices, fault->indices, sizeof fault->indices);
  return position;
}

static Incident incident_of(const GpuBlocks *blocks, const AccordLaunch *launch,
                            const AccordGpuFault *fault, Holder holder) {
  const GpuBlock *block = accord_gpu_blocks_at(blocks, as_address(fault->start));
  Incident incident = {.access = access_of(launch, fault),
                       .has_memory = block,
                       .memory = history_of(block),
                       .position = position_of(launch, fault)};
  // The device's descriptor differs from the host's only in its base address.
  holder.pointer = as_address(fault->origin);
  accord_shape_read(&incident.access, holder.descriptor, holder.bytes, &incident.shape);
  return incident;
}

static Provenance provenance_of(AccordDevice *device, const Access *access, const Holder *holder) {
  const char *on_host = holder->block ? holder->pointer : access->address;
  return (Provenance){
      .has_parent = holder->block,
      .parent = history_of(holder->block),
      .is_unset = holder->block && accord_is_junk((const char *)&access->origin, sizeof(char *)),
      .is_null_on_host = holder->block && !holder->pointer,
      .target = accord_history_of_mapping(accord_present_find(&device->present, on_host)),
      .object = accord_blocks_describe(on_host)};
}

static AccordFinding describe(AccordDevice *device, const GpuBlocks *blocks,
                              const AccordLaunch *launch, const AccordGpuFault *fault) {
  Holder holder = read_holder(blocks, as_address(fault->holder));
  Incident incident = incident_of(blocks, launch, fault, holder);
  Provenance provenance = provenance_of(device, &incident.access, &holder);
  if (fault->verdict == ACCORD_GPU_UNKNOWN)
    return accord_describe_foreign(&incident, &provenance);
  if (fault->verdict == ACCORD_GPU_DELETED && incident.has_memory)
    return accord_describe_deleted(&incident, &provenance);
  return accord_describe_outside(&incident);
}

// An address in no block may be another library's. Some machines let the GPU read any host address,
// so a kernel that has not failed proves nothing. Pinned and managed memory are meant to be read.
static bool is_hosts(AccordDevice *device, const AccordGpuFault *fault, bool has_failed) {
  const char *address = as_address(fault->address);
  if (fault->address < ACCORD_NULL_BYTES)
    return true;
  return accord_host_is_readable(address) && !accord_heap_is_managed(address) &&
         (has_failed || !device->operations->reaches(device, address));
}

// The first slot is kept for a fault that stopped the kernel.
bool accord_gpu_faults_judge(AccordDevice *device, const GpuBlocks *blocks,
                             const AccordLaunch *launch, const AccordGpuReport *report,
                             bool has_failed) {
  assert(accord_device_is_locked(device) && launch->kernel->gpu_sites);
  bool has_any = false;
  for (int i = 0; i < ACCORD_GPU_FAULTS; i++) {
    if (!report->is_filled[i])
      continue;
    has_any = true;
    if (i == 0 || is_hosts(device, &report->faults[i], has_failed)) {
      AccordFinding finding = describe(device, blocks, launch, &report->faults[i]);
      accord_session_report(&finding);
      accord_session_stop();
    }
  }
  return has_any;
}
