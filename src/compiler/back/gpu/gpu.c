// The passes that fit device code to a GPU, as two lists of calls.
#include "back/gpu/gpu.h"

#include "back/gpu/arithmetic.h"
#include "back/gpu/conversions.h"
#include "back/gpu/crowding.h"
#include "back/gpu/division.h"
#include "back/gpu/early_loads.h"
#include "back/gpu/quads.h"
#include "back/gpu/spaces.h"
#include "back/gpu/stack.h"
#include "back/gpu/traffic.h"
#include "back/gpu/tuning.h"
#include "back/records.h"

#include <assert.h>

static void read_far_parameters(const EntryPoint *entry, Value kernel) {
  Value header = LLVMGetParam(kernel, 0), *users = ir_users(header);
  ir_at_entry(kernel);
  Value field = ir_offset(header, ir_int64(offsetof(AccordHeader, far_parameters)));
  Value copy = entry_load_parameter(ir_pointer, field);
  FOR_EACH (user, users)
    ir_replace_operand(user, header, copy);
  record_add_kernel_flags(entry, ACCORD_KERNEL_FAR_PARAMETERS);
}

void gpu_prepare(const EntryPoint *entries, Value *kernels) {
  assert(arrlen(kernels) == arrlen(entries));
  FOR_EACH (kernel, kernels)
    if (entry_has_far_parameters(&entries[kernel_index]))
      read_far_parameters(&entries[kernel_index], kernel);
}

// Pointers are marked first, since bounding the stack hands its addresses to calls, and that would
// defeat the proof.
AccordStackNeeds gpu_finish(const EntryPoint *entries, Value *kernels) {
  assert(arrlen(kernels) == arrlen(entries));
  FOR_EACH_OF (function, ir_functions())
    traffic_reduce(function);
  FOR_EACH (kernel, kernels)
    spaces_mark_global(kernel);
  FOR_EACH (kernel, kernels)
    if (entries[kernel_index].is_unrolled)
      early_loads_pass_updates(kernel);
  AccordStackNeeds needs = stack_bound(entries, kernels);
  FOR_EACH_OF (function, ir_functions()) {
    tuning_recompute_addresses(function);
    // Sharing reciprocals takes registers.
    if (!crowding_relieve(function))
      divisions_speed_up(function);
    spaces_guard_atomics(function);
    arithmetic_keep_denormals(function);
    conversions_expand(function);
    quads_expand(function);
  }
  FOR_EACH (kernel, kernels)
    if (entries[kernel_index].is_unrolled)
      traffic_issue_loads_first(kernel);
  return needs;
}
