// The entry of the library that holds the middle. Its arena and its messages are the driver's,
// whose exported symbols take the place of the library's own.
#include "driver/module.h"

#include <llvm-c/ErrorHandling.h>
#include <stdlib.h>
#include <string.h>

static Location source;

static void on_llvm_failure(const char *reason) {
  if (!strstr(reason, "IO failure"))
    diagnose_internal(source, "LLVM failed: %s", reason);
  diagnose_error(source, "%s", reason);
  exit(EXIT_FAILURE);
}

bool module_compile(const CompileOptions *options) {
  source.file = options->source;
  LLVMInstallFatalErrorHandler(on_llvm_failure);
  return compile_unit(options);
}
