// Picks the command from the name that the program was called by, or from its first argument.
#include "driver/commands.h"
#include "driver/process.h"
#include "support/list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  Language language;
} COMPILERS[] = {
    {"accord-cc", LANGUAGE_C},
    {"accord-c++", LANGUAGE_CXX},
    {"accord-fortran", LANGUAGE_FORTRAN},
};

static int command_help(Words arguments);

static const struct {
  const char *name;
  int (*run)(Words arguments);
  const char *arguments, *help;
} SUBCOMMANDS[] = {
    {"run", command_run, "FILE... [FLAG]... [-- ARGUMENT...]", "Build and run a program"},
    {"check", command_check, "FILE... [FLAG]... [-- ARGUMENT...]", "Run it under the checker"},
    {"explain", command_explain, "KIND", "Describe one kind of finding"},
    {"devices", command_devices, "", "List the devices and libraries found"},
    {"flags", command_flags, "--link [-shared] [-acc=check]", "Print what other linkers need"},
    {"--version", command_version, "", "Print the version"},
    {"--help", command_help, "", "Print this text"},
};

static void print_usage(FILE *stream) {
  fputs("Accord compiles, runs and checks OpenACC programs in C, C++ and Fortran.\n\n", stream);
  for (size_t i = 0; i < COUNT_OF(SUBCOMMANDS); i++)
    fprintf(stream, "  accord %s %-*s %s\n", SUBCOMMANDS[i].name,
            (int)(41 - strlen(SUBCOMMANDS[i].name)), SUBCOMMANDS[i].arguments, SUBCOMMANDS[i].help);
  fputs("\nThe compilers for make and CMake are accord-cc, accord-c++ and accord-fortran.\n"
        "`accord-cc --help` lists the flags.\n",
        stream);
}

static int command_help(Words arguments) {
  (void)arguments;
  print_usage(stdout);
  return EXIT_SUCCESS;
}

static int dispatch(const char *name, Words arguments) {
  for (size_t i = 0; i < COUNT_OF(COMPILERS); i++)
    if (text_equals(name, COMPILERS[i].name))
      return command_compile(name, COMPILERS[i].language, arguments);
  if (!arguments) {
    print_usage(stderr);
    return EXIT_FAILURE;
  }
  Words rest = NULL;
  for (ptrdiff_t i = 1; i < arrlen(arguments); i++)
    arrput(rest, arguments[i]);
  for (size_t i = 0; i < COUNT_OF(SUBCOMMANDS); i++)
    if (text_equals(arguments[0], SUBCOMMANDS[i].name))
      return SUBCOMMANDS[i].run(rest);
  diagnose_error(NOWHERE, "unknown command `%s`", arguments[0]);
  diagnose_help("`accord --help` lists the commands");
  return EXIT_FAILURE;
}

int main(int count, char **words) {
  process_start();
  Words arguments = NULL;
  for (int i = 1; i < count; i++)
    arrput(arguments, words[i]);
  process_finish(dispatch(count > 0 ? path_name(words[0]) : "accord", arguments));
}
