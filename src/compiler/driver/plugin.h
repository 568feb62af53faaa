// What LLVM asks of a pass plug-in.
#ifndef ACCORD_DRIVER_PLUGIN_H
#define ACCORD_DRIVER_PLUGIN_H

#include <stdint.h>

#define WAITS_PLUGIN_LIBRARY "libaccord-waits.so"

// llvm::PassPluginLibraryInfo. LLVM refuses the plug-in if its own version of this is another.
enum { PLUGIN_VERSION = 2 };
typedef struct Plugin {
  uint32_t interface_version;
  const char *name, *version;
  void (*add_passes)(void *pass_builder);
  void (*before_code_generation)(void);
} Plugin;

Plugin plugin_describe(void) __asm__("llvmGetPassPluginInfo");

#endif
