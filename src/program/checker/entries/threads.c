// Fits CUDA kernels to the clock. A block is a gang, and its threads are the iterations of a loop
// that starts anew whenever they have met. So a barrier puts what came before it in program order.
#include "abi/check.h"
#include "checker/state/clock.h"
#include "checker/state/launch.h"

enum { MOST_SHARED = 256 };

static const AccordCheckLoop threads = {
    .file = "", .flags = ACCORD_LOOP_ASSERTED | ACCORD_LOOP_LANES, .indices = {"block", "thread"}};

// The thread that ran last, numbered from 0, and the shared variables that its block has declared.
static struct {
  uint64_t launch, block, thread;
  size_t shared_count;
  const char *shared[MOST_SHARED];
} last;

// Sim runs a block's threads in order, each until it ends or waits, and then goes round again.
void accord_check_thread(void) {
  if (!launch_has_threads())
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

// All earlier times then lie before the gangs began, as those of another launch do.
void accord_check_fence(void) {
  if (!launch_has_threads())
    return;
  accord_check_gang();
  accord_clock.levels[0].began = accord_clock.now;
  accord_check_begin(&threads);
  accord_check_iterate((int64_t)last.block + 1, (int64_t)last.thread + 1, 0);
}

void accord_check_shared(AccordCheckSite *site, char *address, int64_t bytes) {
  if (!launch_has_threads() || last.shared_count == MOST_SHARED)
    return;
  for (size_t i = 0; i < last.shared_count; i++)
    if (last.shared[i] == address)
      return;
  if (bytes < 0)
    bytes = accord_running.launch->shape.shared_bytes;
  if (!bytes)
    return;
  last.shared[last.shared_count++] = address;
  uint32_t depth = accord_clock.depth;
  accord_clock.depth = 1; // it belongs to the block
  accord_check_private(site, address, bytes, ACCORD_OWNER_HERE);
  accord_clock.depth = depth;
}
