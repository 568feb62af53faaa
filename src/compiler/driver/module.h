// The middle is a shared library of its own, because loading LLVM would take a large share of the
// time to compile a file that has no directives.
#ifndef ACCORD_DRIVER_MODULE_H
#define ACCORD_DRIVER_MODULE_H

#include "pipeline/compile.h"
#include "pipeline/relink.h"

#define MODULE_LIBRARY "libaccord-middle.so"
#define MODULE_ENTRY "module_compile"
#define MODULE_RELINK_ENTRY "module_relink"

typedef bool ModuleCompile(const CompileOptions *options);
ModuleCompile module_compile;
typedef bool ModuleRelink(const CompileOptions *options, const Inlining *inlining);
ModuleRelink module_relink;

#endif
