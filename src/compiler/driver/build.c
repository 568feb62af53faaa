// Compiles each source, goes on after one that fails, and links if all went well.
#include "driver/build.h"

#include "abi/abi.h"
#include "driver/link.h"
#include "driver/mpi.h"
#include "driver/process.h"
#include "driver/scan.h"
#include "driver/stages.h"
#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char *output_suffix(const Options *options) {
  static const char *const SUFFIXES[][2] = {[GOAL_OBJECT] = {".o", ".bc"},
                                            [GOAL_ASSEMBLY] = {".s", ".ll"}};
  assert(options->goal == GOAL_OBJECT || options->goal == GOAL_ASSEMBLY);
  return SUFFIXES[options->goal][options->emit_llvm];
}

static bool has_header_suffix(const Source *source) {
  return strcasestr(path_suffix(source->name), ".h");
}

static const char *destination_of(const Options *options, const Source *source) {
  if (options->goal == GOAL_LINK || options->goal == GOAL_SYNTAX)
    return NULL;
  if (options->output)
    return options->output;
  if (options->goal == GOAL_PREPROCESS)
    return "-";
  if (source->is_opaque && has_header_suffix(source))
    return arena_format("%s.gch", source->name);
  return path_with_suffix(path_name(source->name), output_suffix(options));
}

static bool is_header(const Source *source) {
  if (source->type)
    return strstr(source->type, "-header");
  return has_header_suffix(source);
}

// Headers are precompiled, never linked, even without -c.
static bool has_only_headers(const Options *options) {
  FOR_EACH (source, options->sources)
    if (!is_header(source))
      return false;
  return !options->has_linker_inputs;
}

static int find_directives(void *argument) {
  const Options *options = argument;
  FOR_EACH (source, options->sources)
    if (!source->is_opaque && file_is_regular(source->name) && scan_source(options, source).suspect)
      return EXIT_SUCCESS;
  return EXIT_FAILURE;
}

// Then its files without directives are known to meet OpenACC, and to have the runtime. What the
// search has to say of a file is dropped, and said when that is compiled.
static bool links_gpu_program(Options *options) {
  if (options->goal != GOAL_LINK || options->relocatable || arrlen(options->sources) < 2 ||
      !(options->compile.devices & ACCORD_ON_NVIDIA))
    return false;
  workspace_folder();
  return process_await(process_start_isolated(find_directives, options)).status == EXIT_SUCCESS;
}

int build_all(Options *options) {
  if (options->verbose)
    process_print_commands();
  if (options->goal == GOAL_LINK && has_only_headers(options))
    options->goal = GOAL_OBJECT;
  if (!mpi_adapt(options))
    return EXIT_FAILURE;
  options->defers_everywhere |= links_gpu_program(options);
  int worst = EXIT_SUCCESS;
  FOR_EACH (source, options->sources) {
    int status = stages_run(options, source, destination_of(options, source));
    worst = MAX(worst, status);
  }
  if (worst != EXIT_SUCCESS || options->goal != GOAL_LINK)
    return worst;
  return link_program(options, options->output ? options->output : "a.out");
}
