// What the driver asks of everything after the front end.
#ifndef ACCORD_MIDDLE_OPTIONS_H
#define ACCORD_MIDDLE_OPTIONS_H

#include "front/directives/directive.h"

#include <stdbool.h>

typedef enum OutputKind { OUTPUT_OBJECT, OUTPUT_ASSEMBLY, OUTPUT_IR } OutputKind;

typedef struct CompileOptions {
  Language language;
  const char *source;  // the user's file, as named
  const char *bitcode; // what clang or flang made of the lowered text, at -O2 -g, unoptimised
  const char *output;
  OutputKind output_kind;
  Directive **directives;            // list, indexed by id
  const char *library_folder;        // holds the device libraries, device-*.bc
  const char *libdevice;             // CUDA's libdevice.10.bc, or null
  const char *keep_prefix;           // if set, the IR after each stage and the PTX go to PREFIX.*
  unsigned devices;                  // ACCORD_ON_* bits
  unsigned optimization;             // 0 to 3, for host code; device code is always optimised
  unsigned compute_capability;       // 80 for cc80; 0 for the default
  unsigned *machine_code_for;        // list of compute capabilities
  const struct Assembler *assembler; // which makes that code
  unsigned max_registers;            // 0 for no limit
  // Whether a `declare` in a Fortran module names the variable. Both are in lower case, and a
  // submodule is `ancestor-name`.
  bool (*module_declares)(const char *module, const char *name);
  bool debug_info, line_info, check, info, autopar, synchronous, fast_math, fma, managed, pinned;
  bool fast_functions; // beyond fast_math: the GPU's own maths for floats, and no denormal ones
} CompileOptions;

#endif
