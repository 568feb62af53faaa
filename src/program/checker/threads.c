// Follows the blocks and threads of a CUDA kernel, and their shared memory.
#include "checker/threads.h"

#include "checker/launch.h"
#include "checker/races.h"

enum { MOST_SHARED = 256 };

static const AccordCheckLoop threads = {
    .file = "", .flags = ACCORD_LOOP_ASSERTED | ACCORD_LOOP_LANES, .indices = {"block", "thread"}};

// The thread that ran last, numbered from 0, and the shared variables that its block has declared.
static struct {
  uint64_t launch, block, thread;
  size_t shared_count;
  const char *shared[MOST_SHARED];
} last;

bool accord_threads_are_running(void) {
  return accord_is_in_kernel && accord_running.launch->kernel->flags & ACCORD_KERNEL_CUDA;
}

// Sim runs a block's threads in order, each until it ends or waits, and then goes round again.
void accord_check_thread(void) {
  if (!accord_threads_are_running())
    return;
  const AccordLane *lane = &accord_lane;
  uint64_t block =
      ((uint64_t)lane->gang[2] * lane->gangs[1] + lane->gang[1]) * lane->gangs[0] + lane->gang[0];
  uint64_t thread = lane->worker * lane->lanes + lane->lane;
  bool is_new_block = last.launch != accord_running.number || last.block != block;
  if (is_new_block) {
    accord_check_gang();
    last.shared_count = 0;
  }
  if (is_new_block || thread <= last.thread) {
    accord_check_end(1);
    accord_check_begin(&threads);
  }
  accord_check_iterate((int64_t)block + 1, (int64_t)thread + 1, 0);
  last.launch = accord_running.number;
  last.block = block;
  last.thread = thread;
  accord_running.call_depth = 0;
}

void accord_check_fence(void) {
  if (!accord_threads_are_running())
    return;
  accord_check_gang();
  accord_clock.levels[0].began = accord_clock.now;
  accord_check_begin(&threads);
  accord_check_iterate((int64_t)last.block + 1, (int64_t)last.thread + 1, 0);
}

void accord_check_shared(AccordCheckSite *site, char *address, int64_t bytes) {
  if (!accord_threads_are_running() || last.shared_count == MOST_SHARED)
    return;
  for (size_t i = 0; i < last.shared_count; i++)
    if (last.shared[i] == address)
      return;
  bytes = bytes < 0 ? accord_running.launch->shape.shared_bytes : bytes;
  if (!bytes)
    return;
  last.shared[last.shared_count++] = address;
  uint32_t depth = accord_clock.depth;
  accord_clock.depth = 1; // it belongs to the block
  accord_check_private(site, address, bytes, ACCORD_OWNER_HERE);
  accord_clock.depth = depth;
}

void accord_threads_help(AccordFinding *finding, const Access *access, bool is_between_blocks,
                         bool rival_is_atomic) {
  const char *help =
      rival_is_atomic || access->flags & ACCORD_CHECK_ATOMIC
          ? "use only atomic functions on it; each stores the new value itself, and returns the old"
      : access->flags & ACCORD_CHECK_UPDATES
          ? "give each thread its own element, or use an atomic function such as `atomicAdd`"
      : is_between_blocks
          ? "blocks cannot wait for each other: give each its own elements, or use two kernels"
          : "put `call syncthreads()` between the two, or give each thread its own element";
  accord_finding_help(finding, "%s", help);
}
