// The kinds of build, each as a table of hooks.
#include "pipeline/builds.h"

#include "abi/kernel.h"
#include "back/lowering/lowering.h"
#include "back/modules.h"
#include "instrument/instrument.h"

static const Hooks ordinary = {.may_tune = true, .may_defer_waits = true};

static void check_region(const Region *region, Construct **constructs) {
  advise_on_scalars(region, constructs);
  instrument_shapes(region);
}

static void check_loops(const Planner *planner) {
  advise_on_loops(planner);
  instrument_loops(planner);
}

static Value check_lanes(Value function) {
  return instrument_gpu(function, CALL_CHECKS);
}

// What stays in registers needs no check.
static void check_host(void) {
  module_optimize(NULL, "function(sroa,early-cse),cgscc(inline,function(sroa,early-cse))");
  instrument_host();
}

static void strip_marks(void) {
  FOR_EACH_OF (function, ir_functions())
    instrument_strip(function);
}

// The checker finds the callers of an access from the lines, and has to see every wait.
static const Hooks checked = {
    .module_flags = ACCORD_MODULE_CHECKED,
    .needs_lines = true,
    .is_race_an_error = true,
    .wants_function = instrument_names,
    .function_prepared = instrument_name,
    .region_captured = check_region,
    .regions_outlined = instrument_unset,
    .region_simplified = instrument_region,
    .loops_planned = check_loops,
    .before_lanes = instrument_choose_gpu_accesses,
    .after_lanes = check_lanes,
    .cuda_descriptor_sent = instrument_argument,
    .host_module = check_host,
    .nvidia_module = strip_marks,
    .sim_kernel = instrument_kernel,
    .sim_cuda_kernel = instrument_copy_cuda_kernel,
    .sim_module = instrument_device,
};

const Hooks *build_hooks(const CompileOptions *options) {
  return options->check ? &checked : &ordinary;
}
