// The middle's library is also a pass plug-in for flang. That way a file with no directives has its
// faults mended, and is still compiled in one run with all of flang's flags.
#include "middle/alias_tags.h"
#include "middle/shifts.h"

// llvm::PassPluginLibraryInfo. LLVM refuses the plug-in if its own version of this is another.
enum { PLUGIN_VERSION = 2 };
typedef struct Plugin {
  uint32_t interface_version;
  const char *name, *version;
  void (*add_passes)(void *pass_builder);
  void (*before_code_generation)(void);
} Plugin;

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

Plugin plugin_describe(void) __asm__("llvmGetPassPluginInfo");
Plugin plugin_describe(void) {
  return (Plugin){PLUGIN_VERSION, "accord", "1", add_passes, NULL};
}
