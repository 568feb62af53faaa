// The part that all runs of clang and flang have in common.
#include "driver/tool.h"

#include "driver/installation.h"
#include "support/list.h"

static const char *tool_path(Language language) {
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

static void define_macros(Words *command, const Options *options, Language language) {
  WORDS_ADD(command, "-D_OPENACC=202211");
  if (language == LANGUAGE_FORTRAN && options->cuda)
    WORDS_ADD(command, "-D_CUDA");
}

static void add_include_folders(Words *command, const Options *options, Language language) {
  if (language == LANGUAGE_FORTRAN) {
    WORDS_ADD(command, "-I", installation_path("include"));
    return;
  }
  WORDS_ADD(command, "-isystem", installation_path("include"));
  if (options->cublas)
    WORDS_ADD(command, "-isystem", installation_path("include/cublas"));
  if (!options->cuda)
    return;
  const char *header = installation_toolkit_file("include/cuda_runtime_api.h");
  if (header)
    WORDS_ADD(command, "-idirafter", path_folder(header));
}

// Our flags go before the user's, which may override them, and our folders after the user's.
Words tool_command(const Options *options, Language language, Stage stage) {
  Words command = NULL, flags = options_select(options, language, stage);
  // One command line serves several runs, so each is bound to get flags that it has no use for.
  WORDS_ADD(&command, tool_path(language), "-Qunused-arguments");
  if (stage == AT_LINK) {
    words_append(&command, flags);
    if (options->verbose)
      WORDS_ADD(&command, "-v");
    return command;
  }
  if (stage & TO_SOURCE)
    define_macros(&command, options, language);
  // Old programs point Cray pointers at variables that are no targets.
  if (language == LANGUAGE_FORTRAN)
    WORDS_ADD(&command, "-funsafe-cray-pointers");
  if (language == LANGUAGE_C)
    tolerate_old_c(&command, flags);
  words_append(&command, flags);
  add_include_folders(&command, options, language);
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
  if (source->path != source->name) { // the copy of a stream
    WORDS_ADD(&command, "-");
    return process_run_tool(command, source->path);
  }
  WORDS_ADD(&command, source->name);
  return process_run_tool(command, NULL);
}
