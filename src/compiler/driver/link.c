// Runs the linker, and explains its complaints about missing device code.
#include "driver/link.h"

#include "driver/inliner.h"
#include "driver/installation.h"
#include "driver/process.h"
#include "driver/tool.h"
#include "driver/workspace.h"
#include "front/fortran/syntax.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_for_linker(Words *flags, const char *word) {
  WORDS_ADD(flags, "-Xlinker", word);
}

// The runtime's symbols are exported, so that libraries and plug-ins share the program's copy.
static void add_static_runtime(Words *flags, const Options *options) {
  const char *checker = installation_path("libaccord-check.a");
  add_for_linker(flags, "--whole-archive");
  add_for_linker(flags, installation_path("libaccord.a"));
  if (options->compile.check && file_is_regular(checker))
    add_for_linker(flags, checker);
  add_for_linker(flags, "--no-whole-archive");
  add_for_linker(flags, arena_format("--dynamic-list=%s", installation_path("exports.list")));
}

static void add_shared_runtime(Words *flags) {
  WORDS_ADD(flags, arena_format("-L%s", installation_folder()), "-laccord");
  add_for_linker(flags, arena_format("-rpath=%s", installation_folder()));
}

// Without the flag it still serves Fortran's module, but yields to a -lcublas of the user's.
static void add_blas(Words *flags, const Options *options) {
  if (options->cublas)
    add_for_linker(flags, "--whole-archive");
  add_for_linker(flags, installation_path("libaccord-blas.a"));
  if (options->cublas)
    add_for_linker(flags, "--no-whole-archive");
}

Words link_runtime_flags(const Options *options) {
  Words flags = NULL;
  add_blas(&flags, options);
  if (options->shared)
    add_shared_runtime(&flags);
  else
    add_static_runtime(&flags, options);
  // Fortran's runtime is an archive, and adds nothing to a program that does not need it.
  WORDS_ADD(&flags, ACCORD_FORTRAN_RUNTIME, "-lm", "-ldl", "-lpthread");
  return flags;
}

// The function whose device version a line of the linker's output misses, or null.
static const char *missing_device_function(const char *line) {
  static const char *const OPENINGS[] = {"undefined reference to ", "undefined symbol: "};
  // Plain, and as the demanglers of GNU ld and lld leave it.
  static const char *const ENDINGS[] = {" [clone .accord", " (.accord.", ".accord.team",
                                        ".accord.device"};
  for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
    const char *name = strstr(line, OPENINGS[i]);
    if (!name)
      continue;
    name += strlen(OPENINGS[i]);
    name += *name == '`' || *name == '\'';
    for (size_t j = 0; j < COUNT_OF(ENDINGS); j++)
      if (strstr(name, ENDINGS[j]))
        return arena_copy(name, (size_t)(strstr(name, ENDINGS[j]) - name));
  }
  return NULL;
}

// place: [linker ': '] file ':' line (':' | ' ')
static Location place_in(const char *line) {
  for (const char *colon = strchr(line, ':'); colon; colon = strchr(colon + 1, ':')) {
    if (colon[1] == ' ')
      line = colon + 2;
    else if (isdigit((unsigned char)colon[1]))
      return (Location){arena_copy(line, (size_t)(colon - line)), strtoul(colon + 1, NULL, 10), 0};
  }
  return NOWHERE;
}

static void report_missing(const Options *options, const char *symbol, Location call) {
  const char *name = symbol;
  if (options_uses_language(options, LANGUAGE_FORTRAN))
    name = fortran_symbol_name(symbol);
  const char *sentinel = text_equals(name, symbol) ? "#pragma acc" : "!$acc";
  diagnose_error(call, "device code calls `%s`, which has no device version", name);
  diagnose_help("add `%s routine seq` to its definition, and compile that file with Accord",
                sentinel);
}

// GNU ld names the calling function on the line before; lld names the place on the lines after.
static void show_messages(const Options *options, const char *messages) {
  static const char LLD_PLACE[] = ">>> referenced by ";
  Words lines = words_split(messages, "\n");
  bool in_report = false;
  for (ptrdiff_t i = 0; i < arrlen(lines); i++) {
    const char *next = i + 1 < arrlen(lines) ? lines[i + 1] : "";
    const char *symbol = missing_device_function(lines[i]);
    const char *place = starts_with(next, LLD_PLACE) ? next + strlen(LLD_PLACE) : lines[i];
    if (symbol)
      report_missing(options, symbol, place_in(place));
    bool continues = starts_with(lines[i], ">>>") || strstr(lines[i], "more undefined ref");
    in_report = symbol || (in_report && continues);
    if (!in_report && !(strstr(lines[i], "in function") && missing_device_function(next)))
      fprintf(stderr, "%s\n", lines[i]);
  }
}

// For objects from nvcc. The archive adds nothing to a program that has none.
static void add_cuda_runtime(Words *command) {
  const char *library = installation_toolkit_file("lib64/libcudart_static.a");
  if (library)
    WORDS_ADD(command, library, "-Wl,--push-state,--as-needed", "-lstdc++", "-Wl,--pop-state");
}

// Each compiler brings the libraries of its own language, and those of C.
static Language linking_language(const Options *options) {
  if (options_uses_language(options, LANGUAGE_FORTRAN))
    return LANGUAGE_FORTRAN;
  if (options_uses_language(options, LANGUAGE_CXX))
    return LANGUAGE_CXX;
  return LANGUAGE_C;
}

static Words link_command(const Options *options, Words more, const char *output) {
  Language language = linking_language(options);
  Words command = tool_command(options, language, AT_LINK);
  words_append(&command, more);
  if (!options->relocatable)
    words_append(&command, link_runtime_flags(options));
  if (options->cuda && !options->relocatable)
    add_cuda_runtime(&command);
  if (language == LANGUAGE_FORTRAN && options_uses_language(options, LANGUAGE_CXX))
    WORDS_ADD(&command, "-lstdc++");
  WORDS_ADD(&command, "-o", output);
  return command;
}

static const char *new_output(const char *destination) {
  return path_join(workspace_new_folder(), path_name(destination));
}

static bool lists_dependencies(const Options *options) {
  FOR_EACH (argument, options->arguments)
    if (strstr(argument.text, "-dependency-file"))
      return true;
  return false;
}

// Gives a better output than the first link's, or else that one. The first has said all that the
// linker has to say, and its list of inputs names no files that are about to vanish.
static const char *link_inlined_code(const Options *options, const char *first,
                                     const char *destination) {
  Words more = inliner_run(options, first, destination);
  if (!more)
    return first;
  if (lists_dependencies(options))
    add_for_linker(&more, arena_format("--dependency-file=%s", workspace_path("dependencies")));
  const char *second = new_output(destination);
  Outcome outcome = process_run_tool(link_command(options, more, second), NULL);
  if (outcome.status == 0)
    return second;
  diagnose_warning(NOWHERE, "the code with inlined routines could not be linked, and is left out");
  process_show(outcome);
  return first;
}

int link_program(const Options *options, const char *destination) {
  assert(options->goal == GOAL_LINK);
  const char *staged = new_output(destination);
  Outcome outcome = process_run_tool(link_command(options, NULL, staged), NULL);
  show_messages(options, outcome.messages);
  if (outcome.status != 0)
    return EXIT_FAILURE;
  if (access(staged, F_OK) != 0) // as with -Wl,--version
    return EXIT_SUCCESS;
  if (!options->relocatable)
    staged = link_inlined_code(options, staged, destination);
  return workspace_publish(staged, destination) ? EXIT_SUCCESS : EXIT_FAILURE;
}
