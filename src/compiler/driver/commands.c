// The compilers' front door, and the subcommands of accord.
#include "driver/commands.h"

#include "driver/build.h"
#include "driver/command_line.h"
#include "driver/flags.h"
#include "driver/installation.h"
#include "driver/link.h"
#include "driver/stages.h"
#include "driver/tool.h"
#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int print_help(const char *usage) {
  printf("usage: %s\n\nCompiles C, C++ and Fortran with OpenACC. @FILE stands for the words in "
         "FILE.\nFlags that are not listed here go to clang or flang.\n",
         usage);
  flags_print_help();
  return EXIT_SUCCESS;
}

int command_version(Words arguments) {
  (void)arguments;
  puts("Accord " ACCORD_VERSION);
  return EXIT_SUCCESS;
}

// Build systems ask a compiler about itself: -dumpmachine, -print-search-dirs, --version.
static int ask_tool(const Options *options) {
  Words command = tool_command(options, options->personality, AT_ORIGINAL);
  if (options->version) {
    WORDS_ADD(&command, "--version");
    command_version(NULL);
  } else if (options->verbose) {
    WORDS_ADD(&command, "-v");
  }
  fflush(stdout);
  return process_show(process_run_tool(command, NULL));
}

int command_compile(const char *name, Language personality, Words arguments) {
  Options options;
  if (!command_line_parse(&options, personality, arguments))
    return EXIT_FAILURE;
  if (options.help)
    return print_help(arena_format("%s [FLAG]... FILE...", name));
  if (options.version || (!options.sources && !options.has_linker_inputs))
    return ask_tool(&options);
  int status = build_all(&options);
  if (status == STATUS_FINDING) // only `accord run` and `accord check` tell it from other failures
    return EXIT_FAILURE;
  return status;
}

static int usage_error(const char *problem, const char *usage) {
  diagnose_error(NOWHERE, "%s", problem);
  diagnose_help("usage: accord %s", usage);
  return EXIT_FAILURE;
}

static int run_program(const char *path, Words arguments) {
  arrins(arguments, 0, path);
  int status = process_run_program(arguments);
  int signal = status - STATUS_SIGNALLED;
  if (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL)
    fprintf(stderr, "accord: the program crashed: %s\n", strsignal(signal));
  return status;
}

// Flang looks for a module in the current folder before any other.
static void warn_of_stale_modules(const char *folder) {
  Words names = folder_list(folder);
  FOR_EACH (name, names) {
    const char *older = file_read(name, NULL);
    const char *newer = file_read(path_join(folder, name), NULL);
    if (older && newer && !text_equals(older, newer)) {
      diagnose_warning(NOWHERE, "%s in this folder is out of date, and hides the new one", name);
      diagnose_help("delete it");
    }
  }
}

static int build_and_run(Options *options, Words program_arguments) {
  const char *folder = workspace_new_folder();
  const char *first = options->sources ? path_name(options->sources[0]->name) : "program";
  options->output = path_join(folder, path_with_suffix(first, ""));
  const char *modules = workspace_new_folder();
  if (!options->module_folder)
    options->module_folder = modules;
  int status = build_all(options);
  warn_of_stale_modules(modules);
  if (status != EXIT_SUCCESS)
    return status;
  return run_program(options->output, program_arguments);
}

static int run_with(const char *name, Words flags, Words arguments) {
  const char *usage = arena_format("%s FILE... [FLAG]... [-- ARGUMENT...]", name);
  Words program_arguments = NULL;
  Words *collecting = &flags;
  FOR_EACH (argument, arguments) {
    if (collecting == &flags && text_equals(argument, "--"))
      collecting = &program_arguments;
    else
      arrput(*collecting, argument);
  }
  Options options;
  if (!command_line_parse(&options, LANGUAGE_C, flags))
    return EXIT_FAILURE;
  if (options.help)
    return print_help(arena_format("accord %s", usage));
  if (!options.sources && !options.has_linker_inputs)
    return usage_error("no file to run", usage);
  if (options.goal != GOAL_LINK || options.output || options.shared)
    return usage_error("-c, -S, -E, -o and -shared are for accord-cc and its kin", usage);
  return build_and_run(&options, program_arguments);
}

int command_run(Words arguments) {
  return run_with("run", words_split("-O2", " "), arguments);
}

int command_check(Words arguments) {
  return run_with("check", words_split("-O2 -g -acc=check", " "), arguments);
}

int command_devices(Words arguments) {
  if (arguments)
    return usage_error("devices takes no arguments", "devices");
  typedef void Describe(FILE *);
  Describe *describe = (Describe *)installation_function("libaccord.so", "accord_describe_devices");
  if (!describe)
    return EXIT_FAILURE;
  describe(stdout);
  const char *libdevice = installation_libdevice();
  if (libdevice)
    printf("libdevice: %s\n", libdevice);
  else
    puts("libdevice: not found, so GPU code cannot call maths functions; set CUDA_HOME to a CUDA "
         "toolkit");
  return EXIT_SUCCESS;
}

int command_flags(Words arguments) {
  if (!arguments || !text_equals(arguments[0], "--link"))
    return usage_error("flags needs --link", "flags --link [-shared] [-acc=check]");
  arrdel(arguments, 0);
  Options options;
  if (!command_line_parse(&options, LANGUAGE_C, arguments))
    return EXIT_FAILURE;
  puts(words_quote(link_runtime_flags(&options)));
  return EXIT_SUCCESS;
}

static void suggest_kinds(const char *folder) {
  Words pages = folder_list(folder);
  Text kinds = {0};
  FOR_EACH (page, pages)
    text_format(&kinds, "%s%s", page_index ? ", " : "", path_with_suffix(page, ""));
  if (pages)
    diagnose_help("the kinds are %s", text_finish(&kinds));
  else
    diagnose_help("there are no pages in %s", folder);
}

static bool print_page(const char *folder, const char *kind) {
  if (strchr(kind, '/'))
    return false;
  const char *page = file_read(arena_format("%s/%s.md", folder, kind), NULL);
  if (page)
    fputs(page, stdout);
  return page;
}

int command_explain(Words arguments) {
  const char *folder = installation_path("explain");
  if (arrlen(arguments) != 1)
    diagnose_error(NOWHERE, "explain needs one kind of finding");
  else if (print_page(folder, arguments[0]))
    return EXIT_SUCCESS;
  else
    diagnose_error(NOWHERE, "`%s` is not a kind of finding", arguments[0]);
  suggest_kinds(folder);
  return EXIT_FAILURE;
}
