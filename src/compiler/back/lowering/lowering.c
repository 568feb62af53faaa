// Copies a kernel with its nests, for one lowering.
#include "back/lowering/lowering.h"

Lowering lowering_start(const Kernel *kernel) {
  ShimClone *clone = shim_clone_function(kernel->function);
  Lowering lowering = {.function = shim_cloned(clone, kernel->function), .is_kernel = true};
  FOR_EACH (nest, kernel->nests) {
    Value *counters = NULL;
    FOR_EACH (counter, nest.counters)
      arrput(counters, shim_cloned(clone, counter));
    nest.share = shim_cloned(clone, nest.share);
    nest.counters = counters;
    arrput(lowering.nests, nest);
  }
  shim_drop_clone_map(clone);
  return lowering;
}
