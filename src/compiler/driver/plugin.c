// The middle's library is also a pass plug-in for flang. That way a file with no directives has its
// faults mended, and is still compiled in one run with all of flang's flags.
#include "driver/plugin.h"

#include "middle/alias_tags.h"
#include "middle/shifts.h"

static void mend(LLVMModuleRef module) {
  ir_context = LLVMGetModuleContext(module);
  IR_IN_MODULE (module) {
    shifts_mend();
    alias_tags_widen_host();
  }
}

static void add_passes(void *pass_builder) {
  shim_run_first(pass_builder, mend);
}

Plugin plugin_describe(void) {
  return (Plugin){PLUGIN_VERSION, "accord", "1", add_passes, NULL};
}
