// The front's entry points: preprocessed source in, source with markers (markers.h) out.
//
// Faults are reported through support/diagnostic.h. If diagnostic_error_count() grew during a call,
// its result must not be compiled. All results live in the arena.
#ifndef ACCORD_FRONT_LOWER_H
#define ACCORD_FRONT_LOWER_H

#include "front/directives/directive.h"

#include <stddef.h>

// Past these the front refuses a directive.
enum {
  LOWER_MAX_DIRECTIVE_LENGTH = 100000, // characters, continuation lines joined and macros expanded
  LOWER_MAX_NESTING = 200,             // constructs within one another; brackets in a directive
  LOWER_MAX_LOOP_DEPTH = 32,           // loops that one directive is associated with
};

typedef struct Lowered {
  // Ends in a null character. Null if nothing in the file concerns OpenACC: compile the original.
  // A Fortran file with `!@acc` lines has a text even if it has no directives.
  char *text;
  size_t length;
  Directive **directives; // list, null if the file has none
  bool needs_gpu;         // it uses CUDA Fortran
} Lowered;

// Takes the output of
//   clang -E -fms-extensions -U_WCHAR_T_DEFINED -U_NATIVE_WCHAR_T_DEFINED -w USER-FLAGS FILE
// where -fms-extensions is what expands macros in pragmas and -U undoes its effect on C++. Not -P.
// Compile the result as FILE.i (C) or FILE.ii (C++), with -w and without -fms-extensions. The
// user's warnings come from compiling the original with -fsyntax-only.
Lowered lower_c(const char *preprocessed, size_t length, const char *source_name,
                Language language);

typedef struct FortranOptions {
  bool fixed_form;
  // Where `include` looks after the folder of the including file: a list (list.h) of -I folders.
  const char **include_folders;
  // Runs the preprocess command on a file that an `include` line names, with the same flags as for
  // the source and with -ffixed-form or -ffree-form. Returns its output, which
  // must stay valid during the lowering, or null on failure. Called once for each file, and only
  // if the source or one of its includes mentions OpenACC.
  const char *(*preprocess)(void *context, const char *path, size_t *length);
  void *context;
  bool cuda;                 // the file is CUDA Fortran
  bool managed;              // its heap is visible to the device
  const char *module_folder; // or null
} FortranOptions;

// Takes the output of
//   flang -E -fopenacc -I<folder of FILE> USER-FLAGS FILE
// with the user's -fopenmp and -ffixed-line-length, and neither -P nor -fno-reformat.
// Compile the result as FILE.f (fixed form) or FILE.f90, with -nocpp -w and the same -I flags, and
// without -fopenacc and -ffixed-line-length. It declares its own markers and needs no module.
Lowered lower_fortran(const char *preprocessed, size_t length, const char *source_name,
                      const FortranOptions *options);

#endif
