// Holds launches, stacks and copies on sim to the limits that a GPU has.
#include "abi/cuda.h"
#include "abi/machine.h"
#include "runtime/devices/geometry.h"
#include "runtime/devices/sim.h"
#include "runtime/explanations/fail.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

#include <assert.h>
#include <sys/param.h>

// What a large GPU gives. Checked code has larger frames, which hold all its arrays.
enum { ARRAY_BYTES = 24 << 10, CALL_BYTES = 64 << 10, CHECKED_CALL_BYTES = 8 << 20 };

static AccordStackRoom stack_room(bool is_checked) {
  uint64_t asked = accord_settings()->stack_bytes;
  if (asked)
    return (AccordStackRoom){MIN(asked, ARRAY_BYTES), MIN(asked, INT32_MAX)};
  return (AccordStackRoom){ARRAY_BYTES, is_checked ? CHECKED_CALL_BYTES : CALL_BYTES};
}

static void require(const AccordLaunch *launch, const char *what, uint64_t count, uint64_t most) {
  if (count > most)
    accord_fail(&(AccordCause){.site = launch->site}, acc_error_execution,
                "a GPU would refuse this launch: it has %lu %s, and the limit is %lu", count, what,
                most);
}

void accord_sim_admit(AccordLaunch *launch) {
  const AccordKernel *kernel = launch->kernel;
  const AccordGeometry *geometry = &launch->geometry;
  bool is_checked = kernel->module->flags & ACCORD_MODULE_CHECKED;
  assert(geometry->workers > 0 && geometry->lanes > 0);
  for (int i = 0; i < 3; i++)
    require(launch, "gangs in one dimension", geometry->gangs[i], accord_geometry_most_gangs(i));
  require(launch, "lanes in a gang", (uint64_t)geometry->workers * geometry->lanes,
          ACCORD_MOST_LANES);
  // A CUDA kernel's record has the most that it may use, and its own launch tests what it does.
  if (!(kernel->flags & ACCORD_KERNEL_CUDA))
    require(launch, "bytes of shared memory", kernel->shared_bytes, ACCORD_CUDA_SHARED_BYTES);
  if (!(kernel->flags & ACCORD_KERNEL_FAR_PARAMETERS) && !is_checked)
    require(launch, "bytes of parameters", kernel->parameter_bytes, ACCORD_MOST_PARAMETER_BYTES);
  ((AccordHeader *)launch->parameters)->stack = stack_room(is_checked);
}

void accord_sim_refuse_array(uint64_t bytes) {
  const AccordSite *site = accord_sim_run.launch->site;
  accord_sim_run = (AccordSimRun){0};
  accord_fail(&(AccordCause){.site = site}, acc_error_out_of_memory,
              "an array of %s is on a lane's stack, where a GPU has no room for it; this is a "
              "fault in Accord",
              accord_text_size(bytes).text);
}

void accord_sim_check_range(const AccordCause *cause, const void *start, size_t bytes) {
  if ((uintptr_t)start - accord_sim_global_start >= accord_sim_global_size)
    return;
  size_t room = accord_sim_bytes_after(start);
  if (bytes > room)
    accord_fail(
        cause, acc_error_invalid_argument,
        "%s are to be copied or set at the device address %p, where the buffer has %s left\n"
        "  help: sizes are in bytes, not in elements; `accord check` names the buffer",
        accord_text_size(bytes).text, start, accord_text_size(room).text);
}
