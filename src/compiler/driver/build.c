// Compiles each source, goes on after one that fails, and links if all went well.
#include "driver/build.h"

#include "driver/link.h"
#include "driver/mpi.h"
#include "driver/process.h"
#include "driver/stages.h"
#include "support/arena.h"
#include "support/list.h"

#include <stdlib.h>
#include <string.h>

static const char *destination_of(const Options *options, const Source *source) {
  if (options->goal == GOAL_LINK || options->goal == GOAL_SYNTAX)
    return NULL;
  if (options->output)
    return options->output;
  if (options->goal == GOAL_PREPROCESS)
    return "-";
  if (source->is_opaque && strcasestr(path_suffix(source->name), ".h"))
    return arena_format("%s.gch", source->name);
  const char *name = path_name(source->name);
  if (options->goal == GOAL_ASSEMBLY)
    return path_with_suffix(name, options->emit_llvm ? ".ll" : ".s");
  return path_with_suffix(name, options->emit_llvm ? ".bc" : ".o");
}

// Headers are precompiled, never linked, even without -c.
static bool has_only_headers(const Options *options) {
  FOR_EACH (source, options->sources) {
    bool is_header = source->type ? strstr(source->type, "-header") != NULL
                                  : strcasestr(path_suffix(source->name), ".h") != NULL;
    if (!is_header)
      return false;
  }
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
    worst = status > worst ? status : worst;
  }
  if (worst != EXIT_SUCCESS || options->goal != GOAL_LINK)
    return worst;
  return link_program(options, options->output ? options->output : "a.out");
}
