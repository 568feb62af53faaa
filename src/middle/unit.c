// Source places and names of the IR, and the -Minfo report.
#include "middle/unit.h"

#include <limits.h>
#include <llvm-c/DebugInfo.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const CompileOptions *unit_options;

bool unit_is_fortran(void) {
  return unit_options->language == LANGUAGE_FORTRAN;
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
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
  folder = length ? arena_copy(folder, length) : "";
  return *name == '/' || is_current_folder(folder) ? name : arena_format("%s/%s", folder, name);
}

// Debug info rewrites the main file's name, so it is given back as the user spelt it.
const char *file_of_scope(Metadata scope) {
  const char *file = path_of(LLVMDIScopeGetFile(scope));
  bool is_main = strcmp(base_name(file), base_name(unit_options->source)) == 0;
  return is_main ? unit_options->source : file;
}

void unit_name_source(void) {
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
    bool is_system = starts_with(file, "/usr/include/") || starts_with(file, "/usr/lib/") ||
                     strstr(file, "/include/c++/");
    if (LLVMDILocationGetLine(place) && !is_system)
      return (Location){file, LLVMDILocationGetLine(place), 0};
  }
  return location_of_function(ir_function_of(instruction));
}

const char *function_name(Value function) {
  const char *symbol = ir_name(function);
  size_t length = strlen(symbol);
  if (LLVMGetSubprogram(function)) {
    const char *name = shim_subprogram_name(LLVMGetSubprogram(function), &length);
    return arena_copy(name, length);
  }
  if (unit_is_fortran() && starts_with(symbol, "_QM") && strrchr(symbol, 'P'))
    return strrchr(symbol, 'P') + 1;
  if (unit_is_fortran() && length && symbol[length - 1] == '_')
    return arena_copy(symbol, length - 1);
  char *demangled = shim_demangle(symbol);
  const char *name = arena_copy(demangled, strcspn(demangled, "("));
  free(demangled);
  return name;
}

typedef struct Info {
  const char *function, *text;
  unsigned line;
  ptrdiff_t order;
} Info;

static Info *infos;

void info_add(const char *function, unsigned line, const char *format, ...) {
  if (!unit_options->info)
    return;
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  Info info = {function, arena_format("%s", text), line, arrlen(infos)};
  arrput(infos, info);
}

static const char *function_around(Location where) {
  Value found = NULL;
  FOR_EACH_OF (function, ir_functions()) {
    Location start = location_of_function(function);
    if (start.line <= where.line && strcmp(base_name(start.file), base_name(where.file)) == 0 &&
        (!found || start.line > location_of_function(found).line))
      found = function;
  }
  return found ? function_name(found) : where.file;
}

void info_add_unused_hints(void) {
  FOR_EACH (directive, unit_options->directives)
    if (unit_options->info && directive->kind == DIRECTIVE_CACHE)
      info_add(function_around(directive->location), directive->location.line,
               "Not using %s: the data is left to the hardware's caches", directive->text);
}

static int compare_infos(const void *first, const void *second) {
  const Info *a = first, *b = second;
  if (a->line != b->line)
    return a->line < b->line ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

// Each instance of a template gives the same lines again.
static bool is_repeat(ptrdiff_t index) {
  for (ptrdiff_t i = index - 1; i >= 0 && infos[i].line == infos[index].line; i--)
    if (strcmp(infos[i].text, infos[index].text) == 0)
      return true;
  return false;
}

void info_print(void) {
  if (infos)
    qsort(infos, arrlen(infos), sizeof *infos, compare_infos);
  const char *function = "";
  unsigned line = 0;
  FOR_EACH (info, infos) {
    if (is_repeat(info_index))
      continue;
    if (strcmp(info.function, function) != 0)
      fprintf(stderr, "%s:\n", function = info.function);
    if (info.line == line)
      fprintf(stderr, "%9s%s\n", "", info.text);
    else
      fprintf(stderr, "%7u, %s\n", line = info.line, info.text);
  }
  infos = NULL;
}
