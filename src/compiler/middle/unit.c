// Source places and names of the IR.
#include "middle/unit.h"

#include "front/fortran/syntax.h"
#include "middle/hooks.h"
#include "support/path.h"

#include <assert.h>
#include <limits.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const CompileOptions *unit_options;
const Hooks *unit_hooks;

// The unit's, so that each file is looked for only once.
static struct {
  Metadata key;
  const char *value;
} *file_names;

bool unit_is_fortran(void) {
  return unit_options->language == LANGUAGE_FORTRAN;
}

const char *unit_any_subscripts(void) {
  return unit_is_fortran() ? "(...)" : "[...]";
}

const char *unit_member_separator(void) {
  return unit_is_fortran() ? "%" : ".";
}

static bool is_current_folder(const char *folder) {
  static char current[PATH_MAX];
  if (!*current && !getcwd(current, sizeof current))
    return false;
  return !*folder || strcmp(folder, ".") == 0 || strcmp(folder, current) == 0;
}

// Debug info splits a path into a folder and the rest, wherever that saves space.
static const char *path_of(Metadata file) {
  unsigned length;
  const char *name = LLVMDIFileGetFilename(file, &length);
  name = arena_copy(name, length);
  const char *folder = LLVMDIFileGetDirectory(file, &length);
  folder = arena_copy(folder, length);
  return is_current_folder(folder) ? name : path_join(folder, name);
}

// Debug info rewrites the main file's name, so it is given back as the user spelt it.
static const char *as_named(const char *file) {
  const char *source = unit_options->source;
  bool is_main = text_equals(path_name(file), path_name(source)) &&
                 (file_is_same(file, source) || !file_is_regular(file));
  return is_main ? source : file;
}

const char *file_of_scope(Metadata scope) {
  Metadata file = LLVMDIScopeGetFile(scope);
  if (hmgeti(file_names, file) < 0)
    hmput(file_names, file, as_named(path_of(file)));
  return hmget(file_names, file);
}

void unit_name_source(void) {
  assert(!file_names);
  if (!unit_is_fortran() || LLVMGetNamedMetadataNumOperands(ir_module, "llvm.dbg.cu") != 1)
    return;
  Value unit;
  LLVMGetNamedMetadataOperands(ir_module, "llvm.dbg.cu", &unit);
  Metadata file = LLVMDIScopeGetFile(LLVMValueAsMetadata(unit));
  const char *name = unit_options->source;
  LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(ir_context, file), 0,
                               LLVMMDStringInContext2(ir_context, name, strlen(name)));
}

Location location_of_function(Value function) {
  Metadata subprogram = LLVMGetSubprogram(function);
  if (!subprogram)
    return (Location){unit_options->source, 0, 0};
  return (Location){file_of_scope(subprogram), LLVMDISubprogramGetLine(subprogram), 0};
}

Location location_of(Value instruction) {
  for (Metadata place = LLVMInstructionGetDebugLoc(instruction); place;
       place = LLVMDILocationGetInlinedAt(place)) {
    const char *file = file_of_scope(LLVMDILocationGetScope(place));
    if (LLVMDILocationGetLine(place) && !accord_is_system_header(file))
      return (Location){file, LLVMDILocationGetLine(place), 0};
  }
  return location_of_function(ir_function_of(instruction));
}

const char *symbol_name(const char *symbol) {
  if (unit_is_fortran())
    return fortran_symbol_name(symbol);
  char *demangled = shim_demangle(symbol);
  const char *name = arena_format("%s", demangled);
  free(demangled);
  return name;
}

const char *function_name(Value function) {
  const char *symbol = ir_name(function);
  size_t length = strlen(symbol);
  if (LLVMGetSubprogram(function)) {
    const char *name = shim_subprogram_name(LLVMGetSubprogram(function), &length);
    return arena_copy(name, length);
  }
  const char *name = symbol_name(symbol);
  return arena_copy(name, strcspn(name, "("));
}
