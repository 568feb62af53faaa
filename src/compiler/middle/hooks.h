// The points at which a kind of build adds to the pipeline, and what it forbids.
#ifndef ACCORD_MIDDLE_HOOKS_H
#define ACCORD_MIDDLE_HOOKS_H

#include "middle/unit.h"

struct Construct;
struct Planner;
struct Region;

// The points are in the order of the pipeline. Any may be null.
typedef struct Hooks {
  unsigned module_flags; // ACCORD_MODULE_*
  // Whether code may be reshaped for speed alone, so that iterations and accesses are no longer
  // those of the source.
  bool may_tune;
  bool may_defer_waits;
  bool needs_lines; // in host code and sim's, even without -g
  bool is_race_an_error;

  // Whether to prepare a function although it has no directives.
  bool (*wants_function)(Value function);
  void (*function_prepared)(Value function, struct Construct **constructs);
  // Before it is outlined. The list has all constructs of its function.
  void (*region_captured)(const struct Region *region, struct Construct **constructs);
  void (*regions_outlined)(struct Region **regions);
  // It is in SSA form, and the host reads its scalars.
  void (*region_simplified)(const struct Region *region);
  // Before the decisions change the loops.
  void (*loops_planned)(const struct Planner *planner);

  // Around the lowering of a kernel for lanes. The second gives its list of AccordGpuSite.
  void (*before_lanes)(Value function);
  Value (*after_lanes)(Value function);
  // At the builder in the stub of a CUDA kernel.
  void (*cuda_descriptor_sent)(Value descriptor);
  // The host's module, once it has no device code left.
  void (*host_module)(void);
  // nvidia's module, before any pass.
  void (*nvidia_module)(void);

  // These three come together, and give sim versions of its own, which do not imitate a GPU. The
  // first marks a kernel's copy before it is lowered, and the second makes a CUDA kernel's copy.
  void (*sim_kernel)(const struct Region *region, Value function);
  Value (*sim_cuda_kernel)(Value function);
  void (*sim_module)(const char **kernels);
} Hooks;

extern const Hooks *unit_hooks;

#define RUN_HOOK(point, ...) (unit_hooks->point ? (void)unit_hooks->point(__VA_ARGS__) : (void)0)

#endif
