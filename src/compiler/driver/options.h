// The command line, understood.
#ifndef ACCORD_DRIVER_OPTIONS_H
#define ACCORD_DRIVER_OPTIONS_H

#include "driver/words.h"
#include "middle/options.h"

// What the command stops at. Of several, the earliest stage, which is the last here, wins.
typedef enum Goal { GOAL_LINK, GOAL_OBJECT, GOAL_ASSEMBLY, GOAL_SYNTAX, GOAL_PREPROCESS } Goal;

// Which of the commands that the driver runs get an argument: one of these languages...
enum {
  IN_C = 1 << LANGUAGE_C,
  IN_CXX = 1 << LANGUAGE_CXX,
  IN_FORTRAN = 1 << LANGUAGE_FORTRAN,
  IN_CLANG = IN_C | IN_CXX,
  IN_ANY = IN_CLANG | IN_FORTRAN,
};
// ...at one of these stages.
typedef enum Stage {
  AT_ORIGINAL = 8,    // a run on the user's own text
  AT_PREPROCESS = 16, // preprocessing for the lowerer
  AT_LOWERED = 32,    // compiling the lowered text
  AT_LINK = 64,
} Stage;
// Sets of stages.
enum {
  TO_SOURCE = AT_ORIGINAL | AT_PREPROCESS, // where the user's own text is read
  TO_COMPILER = TO_SOURCE | AT_LOWERED,
  TO_ALL = TO_COMPILER | AT_LINK,
};

typedef enum SourceForm { FORM_BY_SUFFIX, FORM_FREE, FORM_FIXED } SourceForm;

typedef struct Source {
  const char *name; // as the user gave it; "-" for standard input
  const char *path; // the same pointer, or a copy of a stream that tools get as standard input
  const char *type; // from -x, or null
  const char *object;
  Language language;
  bool is_fixed_form, has_cuf_suffix;
  bool is_opaque; // assembly, or a header to precompile: no directives are sought in it
} Source;

// One word for clang or flang, or a source file in its place among the linker's inputs.
typedef struct Argument {
  const char *text;
  unsigned scope;
  Source *source;
} Argument;

typedef struct Dependencies {
  Words flags;      // -MD and its kin, for clang
  Words targets;    // quoted for make
  const char *file; // -MF
  bool wanted, only, phony;
} Dependencies;

typedef struct Options {
  Language personality; // which of the three compilers was called
  Goal goal;
  const char *output;
  const char *input_type; // the latest -x
  Argument *arguments;    // list, in the user's order
  Source **sources;       // list
  Words include_folders;
  Words instrumentation; // flags such as -fsanitize, which need passes that only clang runs
  Dependencies dependencies;
  SourceForm form;
  const char *module_folder;
  CompileOptions compile; // the part that is the same for every source
  bool help, version, verbose, save_temps, emit_llvm, shared, relocatable;
  bool has_linker_inputs;
  bool hides_text;       // a flag brings in text that the search for directives does not see
  bool names_side_files; // a flag makes clang name further files after its output
  bool cuda, cublas;
  bool defers_everywhere; // waits, in files without directives too
  bool only_ptx;          // no machine code for the GPU
} Options;

void options_add(Options *options, const char *word, unsigned scope);
// The user's arguments for one command.
Words options_select(const Options *options, Language language, Stage stage);
bool options_uses_language(const Options *options, Language language);

#endif
