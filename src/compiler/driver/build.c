// Compiles each source, goes on after one that fails, and links if all went well.
#include "driver/build.h"

#include "driver/link.h"
#include "driver/mpi.h"
#include "driver/process.h"
#include "driver/stages.h"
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

int build_all(Options *options) {
  if (options->verbose)
    process_print_commands();
  if (options->goal == GOAL_LINK && has_only_headers(options))
    options->goal = GOAL_OBJECT;
  if (!mpi_adapt(options))
    return EXIT_FAILURE;
  int worst = EXIT_SUCCESS;
  FOR_EACH (source, options->sources) {
    int status = stages_run(options, source, destination_of(options, source));
    worst = MAX(worst, status);
  }
  if (worst != EXIT_SUCCESS || options->goal != GOAL_LINK)
    return worst;
  return link_program(options, options->output ? options->output : "a.out");
}
