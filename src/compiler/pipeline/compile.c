// The pipeline after the front end, as a list of calls.
#include "pipeline/compile.h"

#include "back/atomics/keepers.h"
#include "back/cuf_kernels.h"
#include "back/device_code.h"
#include "back/gather.h"
#include "back/heap.h"
#include "back/host.h"
#include "back/kernels.h"
#include "back/lowering/cpu.h"
#include "back/modules.h"
#include "back/object.h"
#include "back/targets/targets.h"
#include "back/teams/demands.h"
#include "back/teams/team_versions.h"
#include "back/tiling/tiling.h"
#include "instrument/instrument.h"
#include "middle/alias_tags.h"
#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/commons.h"
#include "middle/constructs/aliases.h"
#include "middle/constructs/cuf.h"
#include "middle/constructs/globals.h"
#include "middle/constructs/last_values.h"
#include "middle/descriptor_writes.h"
#include "middle/info.h"
#include "middle/kernels/flat.h"
#include "middle/markers.h"
#include "middle/routines.h"
#include "middle/shifts.h"
#include "middle/simplify.h"
#include "pipeline/builds.h"
#include "pipeline/outlining.h"

static void compile_version(Region *region, Object *object) {
  if (!region_is(region, DIRECTIVE_KERNELS)) {
    last_values_lower(region);
    simplify_tidy(region->function);
  }
  region_read_scalars(region);
  RUN_HOOK(region_simplified, region);
  Kernel **kernels = region_split(region, schedule_region(region, unit_hooks->loops_planned));
  region_finish_host_code(region);
  alias_tags_widen_function(region->function);
  kernels = kernels_add_flat_versions(tiling_add_versions(kernels));
  keepers_choose(&kernels);
  FOR_EACH (kernel, kernels) {
    demand_add_to_kernel(kernel);
    arrput(object->entries, kernel_compile(kernel, object->record));
  }
  region_map(region);
  // Only the launches are left in it, and the waits between them are judged in their caller.
  ir_remove_attribute(region->function, LLVMAttributeFunctionIndex, "noinline");
  ir_add_attribute(region->function, LLVMAttributeFunctionIndex, "alwaysinline");
}

static void compile_region(Region *region, Object *object) {
  simplify_inline(region->function, region->function_name);
  simplify_to_values(region->function);
  region_advance(region, REGION_IN_VALUES);
  Region *twin = aliases_settle(region, true);
  compile_version(region, object);
  if (!twin)
    return;
  info_mute(true);
  aliases_call_twin(region, twin);
  aliases_settle(twin, false);
  compile_version(twin, object);
  info_mute(false);
}

// Routines as the host and other files call them, now that the constructs have inlined them.
static void compile_routines(void) {
  Value *functions = NULL;
  FOR_EACH_OF (function, ir_functions())
    if (intrinsics_in(function, INTRINSIC_LOOP))
      arrput(functions, function);
  FOR_EACH (function, functions) {
    Lowering lowering = {.function = function,
                         .nests = schedule_routine(function, unit_hooks->loops_planned)};
    lower_for_cpu(&lowering);
  }
}

static void emit_device_code(Object *object) {
  DeviceCode code = device_code_gather(object->entries);
  if (diagnostic_error_count())
    return;
  if (code.functions) {
    code.module = LLVMCloneModule(ir_module);
    IR_IN_MODULE (code.module)
      device_code_trim(&code);
  }
  object_take_device_code(object, &code);
  team_versions_drop();
  globals_finish();
  commons_join();
  RUN_HOOK(host_module);
  object->images = targets_emit(&code, object->table);
  if (code.module)
    LLVMDisposeModule(code.module);
}

static void run_pipeline(void) {
  unit_name_source();
  callees_recognise();
  markers_recognise();
  if (unit_is_fortran()) {
    shifts_mend();
    array_syntax_prepare();
  }
  cuf_prepare();
  variables_start();
  globals_start();
  instrument_start();
  routines_find();
  info_add_unused_hints();
  commons_split();
  Region **regions = outline_all();
  module_checkpoint("outlined");
  if (diagnostic_error_count())
    return;
  alias_tags_widen(regions);
  Object object = object_start();
  if (device_code_may_set_descriptors(regions))
    object.flags |= ACCORD_MODULE_SETS_DESCRIPTORS;
  FOR_EACH (region, regions)
    compile_region(region, &object);
  cuf_move_shadows();
  cuf_kernels_build(object.record, &object.entries);
  team_versions_build();
  compile_routines();
  module_checkpoint("lowered");
  emit_device_code(&object);
  if (diagnostic_error_count())
    return;
  object_finish(&object);
  heap_redirect();
  module_checkpoint("linked");
  host_emit();
}

bool compile_unit(const CompileOptions *options) {
  unsigned errors = diagnostic_error_count();
  unit_options = options;
  unit_hooks = build_hooks(options);
  ir_start();
  modules_start();
  LLVMModuleRef host = module_read(options->bitcode);
  if (host)
    IR_IN_MODULE (host)
      run_pipeline();
  info_print();
  ir_stop();
  return diagnostic_error_count() == errors;
}
