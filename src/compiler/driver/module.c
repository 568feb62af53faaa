// The entries of the library that holds the middle. Its arena and its messages are the driver's,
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

static void catch_failures(const CompileOptions *options) {
  source.file = options->source;
  LLVMInstallFatalErrorHandler(on_llvm_failure);
}

bool module_compile(const CompileOptions *options) {
  catch_failures(options);
  return compile_unit(options);
}

bool module_relink(const CompileOptions *options, const Inlining *inlining) {
  catch_failures(options);
  return relink_unit(options, inlining);
}
