// Sorts the command line into flags, sources and inputs of the linker, and checks it as a whole.
#include "driver/command_line.h"

#include "abi/abi.h"
#include "driver/flags.h"
#include "driver/response.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum Dialect { DIALECT_USUAL, DIALECT_FIXED, DIALECT_OPAQUE } Dialect;

typedef struct SourceKind {
  const char *names; // suffixes, and the names that -x takes
  Language language;
  Dialect dialect;
} SourceKind;

static const SourceKind SOURCE_KINDS[] = {
    {".c .i c cpp-output", LANGUAGE_C, DIALECT_USUAL},
    {".cpp .cc .cxx .c++ .cp .C .CPP .ii c++ c++-cpp-output", LANGUAGE_CXX, DIALECT_USUAL},
    {".f90 .F90 .f95 .F95 .f03 .F03 .f08 .F08 .f18 .F18 .cuf .CUF f95 f95-cpp-input",
     LANGUAGE_FORTRAN, DIALECT_USUAL},
    {".f .F .for .FOR .f77 .fpp .FPP", LANGUAGE_FORTRAN, DIALECT_FIXED},
    {".s .S .sx .h .ll .bc", LANGUAGE_C, DIALECT_OPAQUE},
    {".hpp .hh .hxx .H .cu", LANGUAGE_CXX, DIALECT_OPAQUE},
};
static const SourceKind OTHER_TYPE = {"", LANGUAGE_C, DIALECT_OPAQUE};

static const SourceKind *kind_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(SOURCE_KINDS); i++) {
    Words names = words_split(SOURCE_KINDS[i].names, " ");
    FOR_EACH (known, names) {
      if (text_equals(known, name))
        return &SOURCE_KINDS[i];
    }
  }
  return NULL;
}

static const char *type_of_input(const Options *options, const char *name) {
  static const char *const STANDARD_INPUT[] = {"c", "c++", "f95-cpp-input"};
  if (options->input_type)
    return options->input_type;
  if (text_equals(name, "-"))
    return STANDARD_INPUT[options->personality];
  if (options->personality == LANGUAGE_CXX && text_equals(path_suffix(name), ".c"))
    return "c++";
  return NULL;
}

static void add_source(Options *options, const char *name, const char *type,
                       const SourceKind *kind) {
  const SourceKind *by_suffix = kind_named(path_suffix(name));
  Source *source = ARENA_NEW(Source);
  *source = (Source){.name = name, .path = name, .type = type, .language = kind->language};
  source->is_opaque = kind->dialect == DIALECT_OPAQUE;
  source->is_fixed_form = by_suffix && by_suffix->dialect == DIALECT_FIXED;
  source->has_cuf_suffix = strcasecmp(path_suffix(name), ".cuf") == 0;
  if (source->has_cuf_suffix) {
    options->cuda = true;
    source->type = "f95-cpp-input"; // flang would take it for an input of the linker
  }
  arrput(options->sources, source);
  arrput(options->arguments, ((Argument){name, IN_ANY | AT_LINK, source}));
}

// Null for an input of the linker.
static const SourceKind *kind_of_input(const char *name, const char *type) {
  if (!type)
    return kind_named(path_suffix(name));
  const SourceKind *kind = kind_named(type);
  return kind ? kind : &OTHER_TYPE;
}

static void add_input(Options *options, const char *name) {
  if (!text_equals(name, "-") && access(name, R_OK) != 0)
    diagnose_error(NOWHERE, "cannot read %s: %s", name, strerror(errno));
  const char *type = type_of_input(options, name);
  const SourceKind *kind = kind_of_input(name, type);
  if (kind) {
    add_source(options, name, type, kind);
  } else {
    options->has_linker_inputs = true;
    options_add(options, name, IN_ANY | AT_LINK);
  }
}

static void check_output(const Options *options) {
  if (!options->output)
    return;
  if (options->goal != GOAL_LINK && options->goal != GOAL_SYNTAX && arrlen(options->sources) > 1)
    diagnose_error(NOWHERE, "-o names one file, but each source needs an output of its own");
  FOR_EACH (source, options->sources) {
    if (file_is_same(source->name, options->output))
      diagnose_error(NOWHERE, "the output would overwrite the source file %s", source->name);
  }
}

// Each further GPU would cost another run of ptxas. The others get the PTX.
enum { USUAL_CAPABILITY = 90 };

static void take_gpus_of_site(Options *options) {
  const char *list = getenv("ACCORD_GPU_CODE");
  FOR_EACH_OF (item, words_split(list ? list : "", ",")) {
    if (starts_with(item, "cc") || text_equals(item, "ptx"))
      flags_apply(options, arena_format("-gpu=%s", item), NULL);
    else
      diagnose_error(NOWHERE, "ACCORD_GPU_CODE has `%s`, which is neither ccXX nor ptx", item);
  }
}

static void choose_machine_code(Options *options) {
  CompileOptions *compile = &options->compile;
  if (!compile->machine_code_for && !options->only_ptx)
    take_gpus_of_site(options);
  if (options->only_ptx)
    compile->machine_code_for = NULL;
  else if (!compile->machine_code_for)
    arrput(compile->machine_code_for, USUAL_CAPABILITY);
}

static void settle(Options *options) {
  CompileOptions *compile = &options->compile;
  choose_machine_code(options);
  if (!compile->devices)
    compile->devices = ACCORD_ON_ALL;
  if (compile->check)
    compile->devices |= ACCORD_ON_SIM;
  FOR_EACH (source, options->sources) {
    if (options->form != FORM_BY_SUFFIX)
      source->is_fixed_form = options->form == FORM_FIXED;
  }
}

bool command_line_parse(Options *options, Language personality, Words arguments) {
  assert(diagnostic_error_count() == 0);
  *options = (Options){.personality = personality, .compile = {.autopar = true, .fma = true}};
  Words words = response_expand(arguments);
  arrput(words, NULL); // what the last flag finds after it
  for (ptrdiff_t i = 0; i + 1 < arrlen(words); i++) {
    if (words[i][0] != '-' || !words[i][1])
      add_input(options, words[i]);
    else if (flags_apply(options, words[i], words[i + 1]))
      i++;
  }
  settle(options);
  check_output(options);
  return diagnostic_error_count() == 0;
}
