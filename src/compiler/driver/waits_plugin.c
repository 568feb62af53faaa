// A pass plug-in for clang and flang, by which waits are deferred in a file with no directives too.
// That is often where a program has its time loop, and the routines between that and the kernels.
#include "back/waits.h"
#include "driver/plugin.h"
#include "middle/callees.h"
#include "middle/unit.h"

// The language tells only which callees are worth a closer look.
static void defer(LLVMModuleRef module) {
  static const CompileOptions options = {.language = LANGUAGE_C};
  unit_options = &options;
  ir_start_in(LLVMGetModuleContext(module));
  IR_IN_MODULE (module) {
    callees_recognise();
    waits_defer(NULL);
  }
  ir_stop_in_context();
}

static void add_passes(void *pass_builder) {
  shim_run_last(pass_builder, defer);
}

Plugin plugin_describe(void) {
  return (Plugin){PLUGIN_VERSION, "accord-waits", "1", add_passes, NULL};
}
