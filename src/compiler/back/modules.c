// Reads, links, checks and optimises whole modules.
#include "back/modules.h"

#include "back/x86_64.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>

#define LIBRARY_ATTRIBUTE "accord-from-library"

static void take_diagnostic(LLVMDiagnosticInfoRef info, void *context) {
  (void)context;
  if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
    return;
  char *text = LLVMGetDiagInfoDescription(info);
  diagnose_error((Location){unit_options->source, 0, 0}, "%s", text);
  LLVMDisposeMessage(text);
}

void modules_start(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  LLVMContextSetDiagnosticHandler(ir_context, take_diagnostic, NULL);
}

LLVMModuleRef module_read(const char *path) {
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef module = NULL;
  char *message = NULL;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message) ||
      LLVMParseIRInContext(ir_context, buffer, &module, &message))
    diagnose_error((Location){unit_options->source, 0, 0}, "cannot read %s: %s", path, message);
  return module;
}

LLVMModuleRef library_open(const char *path) {
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef library = NULL;
  char *message = NULL;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
    diagnose_error((Location){unit_options->source, 0, 0}, "cannot read %s: %s", path, message);
  else
    LLVMGetBitcodeModuleInContext2(ir_context, buffer, &library);
  return library;
}

LLVMModuleRef library_read(const char *name) {
  LLVMModuleRef library =
      library_open(arena_format("%s/device-%s.bc", unit_options->library_folder, name));
  if (!library)
    diagnose_internal(NOWHERE, "the installation is incomplete");
  return library;
}

void library_link(LLVMModuleRef library) {
  const char **names = NULL;
  LLVMSetTarget(library, LLVMGetTarget(ir_module));
  LLVMSetDataLayout(library, LLVMGetDataLayoutStr(ir_module));
  shim_drop_module_flags(library);
  for (Value next = LLVMGetFirstFunction(library); next; next = LLVMGetNextFunction(next)) {
    Value own = LLVMGetNamedFunction(ir_module, ir_name(next));
    if (LLVMIsDeclaration(next) || LLVMGetLinkage(next) == LLVMInternalLinkage)
      continue;
    LLVMSetLinkage(next, LLVMLinkOnceODRLinkage);
    if (!own || LLVMIsDeclaration(own))
      arrput(names, arena_format("%s", ir_name(next)));
  }
  for (Value next = LLVMGetFirstGlobal(library); next; next = LLVMGetNextGlobal(next))
    if (LLVMGetLinkage(next) == LLVMWeakAnyLinkage)
      LLVMSetLinkage(next, LLVMLinkOnceAnyLinkage);
  if (LLVMLinkModules2(ir_module, library))
    diagnose_internal(NOWHERE, "the device library could not be linked");
  FOR_EACH (name, names) {
    Value function = LLVMGetNamedFunction(ir_module, name);
    if (!function || LLVMIsDeclaration(function))
      continue;
    ir_make_internal(function);
    ir_set_text_attribute(function, LIBRARY_ATTRIBUTE, "");
    x86_64_forget_processor(function);
  }
}

void library_free_names(void) {
  FOR_EACH_OF (function, ir_functions())
    if (ir_text_attribute(function, LIBRARY_ATTRIBUTE))
      ir_rename(function, arena_format("%s.fitted", ir_name(function)));
}

void module_checkpoint(const char *stage) {
  char *message = NULL;
  if (unit_options->keep_prefix)
    LLVMPrintModuleToFile(ir_module, arena_format("%s.%s.ll", unit_options->keep_prefix, stage),
                          &message);
  if (!diagnostic_error_count() && LLVMVerifyModule(ir_module, LLVMReturnStatusAction, &message))
    diagnose_internal((Location){unit_options->source, 0, 0},
                      "the IR is broken after the stage `%s`:\n%.2000s", stage, message);
  LLVMDisposeMessage(message);
}

static LLVMCodeModel code_model(void) {
  enum { MEDIUM = 3, LARGE = 4 };
  Metadata flag = LLVMGetModuleFlag(ir_module, "Code Model", 10);
  if (!flag)
    return LLVMCodeModelDefault;
  Value node = LLVMMetadataAsValue(ir_context, LLVMMDNodeInContext2(ir_context, &flag, 1));
  switch (ir_constant_operand(node, 0)) {
  case MEDIUM:
    return LLVMCodeModelMedium;
  case LARGE:
    return LLVMCodeModelLarge;
  default:
    return LLVMCodeModelDefault;
  }
}

LLVMTargetMachineRef machine_create(const char *triple, const char *processor, const char *features,
                                    unsigned level) {
  LLVMTargetRef target;
  char *message;
  if (LLVMGetTargetFromTriple(triple, &target, &message))
    diagnose_internal(NOWHERE, "%s", message);
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, triple, processor, features, (LLVMCodeGenOptLevel)level, LLVMRelocPIC, code_model());
  shim_use_init_array(machine);
  return machine;
}

void module_set_target(LLVMTargetMachineRef machine) {
  char *triple = LLVMGetTargetMachineTriple(machine);
  LLVMSetTarget(ir_module, triple);
  LLVMDisposeMessage(triple);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetModuleDataLayout(ir_module, layout);
  LLVMDisposeTargetData(layout);
}

void module_optimize(LLVMTargetMachineRef machine, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  bool is_host = !starts_with(LLVMGetTarget(ir_module), "nvptx");
  LLVMPassBuilderOptionsSetLoopVectorization(options, is_host);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, is_host);
  LLVMPassBuilderOptionsSetSLPVectorization(options, is_host);
  LLVMErrorRef error = LLVMRunPasses(ir_module, passes, machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (error)
    diagnose_internal(NOWHERE, "%s", LLVMGetErrorMessage(error));
}
