// The stages of one source file, and the choice between the short way and the long:
//
//   no directives:  clang or flang
//   directives:     preprocess -> lower -> clang or flang, to bitcode -> the middle
#include "driver/stages.h"

#include "abi/abi.h"
#include "driver/dependencies.h"
#include "driver/frontend.h"
#include "driver/installation.h"
#include "driver/module.h"
#include "driver/original.h"
#include "driver/ptxas.h"
#include "driver/scan.h"
#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const Unit *unit_in_middle; // each unit has a process of its own

static bool module_declares(const char *module, const char *name) {
  return frontend_module_declares(unit_in_middle, module, name);
}

static OutputKind output_kind(const Options *options) {
  if (options->emit_llvm)
    return OUTPUT_IR;
  if (options->goal == GOAL_ASSEMBLY)
    return OUTPUT_ASSEMBLY;
  return OUTPUT_OBJECT;
}

// CUDA Fortran runs nowhere else, so if the user has named none it gets them all.
static unsigned gpus_among(unsigned devices) {
  if (devices & ACCORD_ON_GPU)
    return devices & ACCORD_ON_GPU;
  return ACCORD_ON_GPU;
}

static int run_middle(const Unit *unit, const char *bitcode, const Lowered *lowered) {
  const Options *options = unit->options;
  CompileOptions compile = options->compile;
  compile.language = unit->source->language;
  compile.source = unit->source->name;
  compile.bitcode = bitcode;
  compile.output = unit->output;
  compile.output_kind = output_kind(options);
  compile.directives = lowered->directives;
  if (lowered->needs_gpu)
    compile.devices = gpus_among(compile.devices);
  compile.library_folder = installation_folder();
  compile.libdevice = installation_libdevice();
  compile.assembler = &ptxas;
  compile.keep_prefix = unit->keep_prefix;
  compile.module_declares = module_declares;
  assert(!unit_in_middle);
  unit_in_middle = unit;
  ModuleCompile *run = (ModuleCompile *)installation_function(MODULE_LIBRARY, MODULE_ENTRY);
  if (run && run(&compile))
    return EXIT_SUCCESS;
  return diagnostic_found_fault() ? STATUS_FINDING : EXIT_FAILURE;
}

static int build_lowered(const Unit *unit, Frontend *frontend) {
  FOR_EACH (flag, unit->options->instrumentation) {
    diagnose_warning((Location){unit->source->name, 0, 0},
                     "%s has no effect on a file with directives, or under -acc=check, "
                     "-gpu=managed or -gpu=pinned",
                     flag);
  }
  const char *bitcode = frontend_make_bitcode(frontend);
  if (!bitcode)
    return EXIT_FAILURE;
  return run_middle(unit, bitcode, &frontend->lowered);
}

// These change a file that has no directives too.
static bool rewrites_all_code(const Options *options) {
  return options->compile.check || options->compile.managed || options->compile.pinned;
}

// `compiled` is the outcome of original_compile if that has run already, and otherwise null.
static int build_suspect(const Unit *unit, const Outcome *compiled) {
  Frontend frontend = {.unit = unit};
  if (!frontend_lower(&frontend))
    return EXIT_FAILURE;
  if (frontend.lowered.text || rewrites_all_code(unit->options))
    return build_lowered(unit, &frontend);
  if (compiled)
    return process_show(*compiled);
  return process_show(original_compile(unit, NULL));
}

// Which system headers a C file reads is known only once it has been compiled.
static int build_unsuspected(const Unit *unit) {
  if (unit_is_fortran(unit))
    return process_show(original_compile(unit, NULL));
  const char *graph = path_join(unit->folder, "headers.dot");
  Outcome compiled = original_compile(unit, graph);
  if (scan_suspects_header_in(graph))
    return build_suspect(unit, &compiled);
  return process_show(compiled);
}

static int build(void *argument) {
  const Unit *unit = argument;
  const Options *options = unit->options;
  const Source *source = unit->source;
  unsigned errors = diagnostic_error_count();
  Scan scan = scan_source(options, source);
  if (diagnostic_error_count() > errors)
    return EXIT_FAILURE;
  if (options->dependencies.wanted && unit_is_fortran(unit) &&
      !dependencies_write(options, source, scan.files, unit->rule))
    return EXIT_FAILURE;
  if (options->goal == GOAL_PREPROCESS)
    return process_show(original_preprocess(unit, scan.suspect));
  if (source->is_opaque)
    return process_show(original_compile(unit, NULL));
  if (scan.suspect || rewrites_all_code(options) || (options->cuda && unit_is_fortran(unit)))
    return build_suspect(unit, NULL);
  return build_unsuspected(unit);
}

static int build_isolated(Unit *unit) {
  int status = process_isolate(build, unit);
  if (status <= STATUS_SIGNALLED)
    return status;
  Location file = {unit->source->name, 0, 0};
  if (status != STATUS_SIGNALLED + SIGKILL)
    diagnose_internal(file, "the compiler crashed: %s", strsignal(status - STATUS_SIGNALLED));
  diagnose_error(file, "the compiler was killed, perhaps for lack of memory");
  return EXIT_FAILURE;
}

// Standard input and pipes can be read only once.
static bool keep_stream(Source *source, const char *folder) {
  bool is_standard_input = text_equals(source->name, "-");
  if (!is_standard_input && file_is_regular(source->name))
    return true;
  size_t length;
  const char *text = file_read(is_standard_input ? "/dev/stdin" : source->name, &length);
  if (!text) {
    diagnose_error(NOWHERE, "cannot read %s: %s", source->name, strerror(errno));
    return false;
  }
  source->path = path_join(folder, "input");
  return file_write(source->path, text, length);
}

static const char *keep_prefix(const Source *source, const char *destination) {
  if (destination && !text_equals(destination, "-") && !starts_with(destination, "/dev/"))
    return path_with_suffix(destination, "");
  if (text_equals(source->name, "-"))
    return "stdin";
  return path_with_suffix(path_name(source->name), "");
}

static bool publish(const Unit *unit, const char *destination) {
  const Options *options = unit->options;
  if (file_is_regular(unit->rule) &&
      !workspace_publish(unit->rule, dependencies_destination(options, unit->source)))
    return false;
  if (!destination || options->dependencies.only || text_equals(unit->output, destination))
    return true;
  return !file_is_regular(unit->output) || workspace_publish(unit->output, destination);
}

int stages_run(const Options *options, Source *source, const char *destination) {
  assert(!source->object);
  assert(!destination == (options->goal == GOAL_LINK || options->goal == GOAL_SYNTAX));
  Unit unit = {.options = options, .source = source, .folder = workspace_new_folder()};
  const char *object_name = path_with_suffix(path_name(source->name), ".o");
  source->object = path_join(unit.folder, object_name);
  unit.output = source->object;
  if (options->names_side_files && (options->goal == GOAL_OBJECT || options->goal == GOAL_ASSEMBLY))
    unit.output = destination;
  unit.rule = path_join(unit.folder, "rule.d");
  if (options->save_temps)
    unit.keep_prefix = keep_prefix(source, destination);
  if (!keep_stream(source, unit.folder))
    return EXIT_FAILURE;
  int status = build_isolated(&unit);
  if (status == EXIT_SUCCESS && !publish(&unit, destination))
    return EXIT_FAILURE;
  return status;
}
