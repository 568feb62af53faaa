// The target of multicore and host. Its kernels are functions among the host's own.
#include "back/targets/target.h"

#include "abi/abi.h"
#include "back/atomics/tables.h"
#include "back/lowering/cpu.h"
#include "back/lowering/widening.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/x86_64.h"
#include "middle/hooks.h"

// Unless the user chose a processor, loops are also compiled for the vector units of recent ones.
static bool wants_wide_version(const Kernel *kernel, Value plain) {
  return arrlen(kernel->nests) && unit_options->optimization && unit_hooks->may_tune &&
         x86_64_is_plain(plain);
}

static Value make_wide_version(Value plain) {
  Value wide = ir_clone_function(plain);
  x86_64_widen(wide, unit_options->fma);
  return wide;
}

// CUDA's threads wait for each other, which takes a GPU, real or imitated.
static void lower_kernel(EntryPoint *entry, const Kernel *kernel) {
  if (!kernel || tables_are_in(kernel))
    return;
  Lowering lowering = lowering_start(kernel->for_cpu ? kernel->for_cpu : kernel);
  widening_apply(lowering.function, true);
  lower_for_cpu(&lowering);
  Value plain = entry_wrap(entry, lowering.function, ".cpu");
  ir_make_internal(plain);
  if (wants_wide_version(kernel, plain))
    arrput(entry->images,
           record_image(ACCORD_TARGET_WIDE_CPU, ACCORD_FORMAT_FUNCTION, make_wide_version(plain)));
  arrput(entry->images, record_image(ACCORD_TARGET_CPU, ACCORD_FORMAT_FUNCTION, plain));
}

static Value emit(Build *build) {
  (void)build;
  library_link(library_read("reduce"));
  library_link(library_read("cpu"));
  return NULL;
}

// It is built for every device, since `if` and `self` may keep any construct on the host.
const Target target_cpu = {.devices = ACCORD_ON_ALL, .lower_kernel = lower_kernel, .emit = emit};
