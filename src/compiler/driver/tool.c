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

// Old C that NVIDIA's compilers warn of, and that clang refuses by default.
static void tolerate_old_c(Words *command, Words flags) {
  FOR_EACH (flag, flags) {
    if (text_equals(flag, "-Werror") || text_equals(flag, "-pedantic-errors"))
      return;
  }
  WORDS_ADD(command, "-Wno-error=incompatible-pointer-types",
            "-Wno-error=incompatible-function-pointer-types", "-Wno-error=int-conversion",
            "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
            "-Wno-error=return-mismatch");
}

Words tool_command(const Options *options, Language language, Stage stage) {
  Words command = NULL;
  // One command line serves several runs here, so each is bound to get flags that it has no use
  // for.
  WORDS_ADD(&command, tool_path(language), "-Qunused-arguments");
  if (stage == AT_ORIGINAL || stage == AT_PREPROCESS)
    WORDS_ADD(&command, OPENACC_DEFINITION);
  if ((stage == AT_ORIGINAL || stage == AT_PREPROCESS) && language == LANGUAGE_FORTRAN &&
      options->cuda)
    WORDS_ADD(&command, "-D_CUDA");
  // Old programs point Cray pointers at variables that are no targets.
  if (language == LANGUAGE_FORTRAN && stage != AT_LINK)
    WORDS_ADD(&command, "-funsafe-cray-pointers");
  Words flags = options_select(options, language, stage);
  if (language == LANGUAGE_C && stage != AT_LINK)
    tolerate_old_c(&command, flags);
  words_append(&command, flags);
  if (options->verbose && stage == AT_LINK)
    WORDS_ADD(&command, "-v");
  if (stage != AT_LINK)
    WORDS_ADD(&command, language == LANGUAGE_FORTRAN ? "-I" : "-isystem",
              installation_path("include"));
  if (stage != AT_LINK && language != LANGUAGE_FORTRAN && options->cublas)
    WORDS_ADD(&command, "-isystem", installation_path("include/cublas"));
  const char *header = options->cuda && language != LANGUAGE_FORTRAN && stage != AT_LINK
                           ? installation_toolkit_file("include/cuda_runtime_api.h")
                           : NULL;
  if (header)
    WORDS_ADD(&command, "-idirafter", path_folder(header));
  return command;
}

// `cuda` is the one type of input whose `!@cuf` lines are kept whatever the suffix.
void tool_keep_directives(Words *command, const Options *options, Source *source) {
  WORDS_ADD(command, "-fopenacc");
  if (!options->cuda || source->has_cuf_suffix)
    return;
  WORDS_ADD(command, "--offload-host-only", "-nogpulib");
  if (source->type && text_equals(source->type, "f95-cpp-input"))
    WORDS_ADD(command, "-cpp");
  source->type = "cuda";
}

// The first flag does that; the others undo its effect on C++.
void tool_expand_pragmas(Words *command) {
  WORDS_ADD(command, "-fms-extensions", "-U_WCHAR_T_DEFINED", "-U_NATIVE_WCHAR_T_DEFINED");
}

Outcome tool_run_on_source(Words command, const Source *source) {
  if (source->type)
    WORDS_ADD(&command, "-x", source->type);
  WORDS_ADD(&command, source->path != source->name ? "-" : source->name);
  return process_run_tool(command, source->path != source->name ? source->path : NULL);
}
