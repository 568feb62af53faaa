// The part that all runs of clang and flang have in common.
#include "driver/tool.h"

#include "driver/installation.h"
#include "support/list.h"

const char *tool_path(Language language) {
  static const char *const TOOLS[] = {
      [LANGUAGE_C] = ACCORD_CLANG,
      [LANGUAGE_CXX] = ACCORD_CLANGXX,
      [LANGUAGE_FORTRAN] = ACCORD_FLANG,
  };
  return TOOLS[language];
}

Words tool_command(const Options *options, Language language, Stage stage) {
  Words command = NULL;
  // One command line serves several runs here, so each is bound to get flags that it has no use
  // for.
  WORDS_ADD(&command, tool_path(language), "-Qunused-arguments");
  if (stage == AT_ORIGINAL || stage == AT_PREPROCESS)
    WORDS_ADD(&command, OPENACC_DEFINITION);
  words_append(&command, options_select(options, language, stage));
  if (options->verbose && stage == AT_LINK)
    WORDS_ADD(&command, "-v");
  if (stage != AT_LINK)
    WORDS_ADD(&command, language == LANGUAGE_FORTRAN ? "-I" : "-isystem",
              installation_path("include"));
  return command;
}

Outcome tool_run_on_source(Words command, const Source *source) {
  if (source->type)
    WORDS_ADD(&command, "-x", source->type);
  WORDS_ADD(&command, source->path != source->name ? "-" : source->name);
  return process_run_tool(command, source->path != source->name ? source->path : NULL);
}
