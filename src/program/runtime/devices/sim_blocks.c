// What sim adds to a gang to make it a CUDA block. Its shared memory starts with what the launch
// asked for, and the kernel's own variables follow.
#include "abi/cuda.h"
#include "runtime/devices/sim.h"
#include "runtime/explanations/fail.h"

#include <sys/param.h>

enum { MOST_VARIABLES = 256, ALIGNMENT = 8 };

// Guarded by sim's lock.
static struct {
  const AccordKernel *kernel;
  size_t count, end;
  struct {
    uint64_t key;
    size_t offset;
  } variables[MOST_VARIABLES];
} layout;

static const AccordLaunch *running_launch(void) {
  const AccordLaunch *launch = accord_sim_run.launch;
  if (!launch || !(launch->kernel->flags & ACCORD_KERNEL_CUDA))
    accord_fail(NULL, acc_error_execution, "`shared` data is used outside a CUDA kernel");
  return launch;
}

uint32_t accord_sim_block_layers(void) {
  const AccordLaunch *launch = accord_sim_run.launch;
  return launch ? MAX(launch->shape.layers, 1) : 1;
}

void *accord_sim_static_shared(uint64_t key, uint64_t bytes) {
  const AccordLaunch *launch = running_launch();
  if (layout.kernel != launch->kernel)
    layout.count = layout.end = 0;
  layout.kernel = launch->kernel;
  size_t i = 0, start = roundup(launch->shape.shared_bytes, ALIGNMENT);
  while (i < layout.count && layout.variables[i].key != key)
    i++;
  if (i == layout.count && i < MOST_VARIABLES) {
    layout.variables[layout.count].key = key;
    layout.variables[layout.count++].offset = layout.end;
    layout.end += roundup(bytes, ALIGNMENT);
  }
  if (i == MOST_VARIABLES || start + layout.end > launch->kernel->shared_bytes)
    accord_fail(&(AccordCause){.site = launch->site}, acc_error_out_of_memory,
                "this kernel has more shared data than a block can hold");
  return (char *)accord_lane.shared + start + layout.variables[i].offset;
}

void *accord_sim_dynamic_shared(uint64_t bytes) {
  const AccordLaunch *launch = running_launch();
  if (bytes > (uint64_t)launch->shape.shared_bytes)
    accord_fail(&(AccordCause){.site = launch->site}, acc_error_out_of_memory,
                "the kernel's automatic shared arrays need %lu bytes, and this launch gives %ld\n"
                "  help: the bytes go third in the chevrons: <<<grid, block, bytes>>>",
                bytes, launch->shape.shared_bytes);
  return accord_lane.shared;
}
