// The front's entry points: preprocessed source in, source with markers (front/markers.h) out.
//
//   directives/   one parser for all languages, and the rules that both lowerers apply
//   c/, fortran/  the two lowerers; each includes only directives/ and markers.h
//   cudafor/      CUDA Fortran to Fortran with directives; includes fortran/
//
// Faults are reported through support/diagnostic.h. If diagnostic_error_count() grew during a call,
// its result must not be compiled. All results live in the arena.
#ifndef ACCORD_FRONT_LOWER_H
#define ACCORD_FRONT_LOWER_H

#include "front/directives/directive.h"
#include "front/fortran/options.h"

#include <stddef.h>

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

// Takes the output of
//   flang -E -fopenacc -I<folder of FILE> USER-FLAGS FILE
// with the user's -fopenmp and -ffixed-line-length, and neither -P nor -fno-reformat.
// Compile the result as FILE.f (fixed form) or FILE.f90, with -nocpp -w and the same -I flags, and
// without -fopenacc and -ffixed-line-length. It declares its own markers and needs no module.
Lowered lower_fortran(const char *preprocessed, size_t length, const char *source_name,
                      const FortranOptions *options);

#endif
