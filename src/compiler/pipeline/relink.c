// The pipeline at link time, as a list of calls.
#include "pipeline/relink.h"

#include "abi/machine.h"
#include "back/host.h"
#include "back/modules.h"
#include "back/object.h"
#include "back/targets/inlining.h"
#include "middle/info.h"
#include "pipeline/builds.h"

static void target_host(void) {
  char *triple = LLVMGetDefaultTargetTriple();
  LLVMTargetMachineRef machine = machine_create(triple, ACCORD_PLAIN_PROCESSOR, "", 0);
  module_set_target(machine);
  LLVMDisposeTargetMachine(machine);
  LLVMDisposeMessage(triple);
}

// The object is a module with no kernels of its own, and registers itself as any other does.
static void run_pipeline(const Inlining *inlining) {
  target_host();
  Object object = object_start();
  unit_tag = inlining->importer->tag;
  Build build = {.module = LLVMModuleCreateWithNameInContext("", ir_context)};
  IR_IN_MODULE (build.module)
    if (!inlining_build(inlining, &build) || diagnostic_error_count())
      return;
  object_take_device_code(&object, &(DeviceCode){0});
  arrput(object.images, inlining_emit(inlining, &build));
  object_finish(&object);
  if (!diagnostic_error_count())
    host_emit();
}

bool relink_unit(const CompileOptions *options, const Inlining *inlining) {
  unit_options = options;
  unit_hooks = build_hooks(options);
  ir_start();
  modules_start();
  IR_IN_MODULE (LLVMModuleCreateWithNameInContext(options->source, ir_context))
    run_pipeline(inlining);
  info_print();
  ir_stop();
  return !diagnostic_error_count();
}
