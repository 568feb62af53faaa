// What makes machine code of PTX, beside the compiler. The driver supplies it.
#ifndef ACCORD_BACK_TARGETS_ASSEMBLER_H
#define ACCORD_BACK_TARGETS_ASSEMBLER_H

#include "back/stored_units.h"
#include "middle/options.h"

typedef struct Assembly Assembly;

typedef struct Assembler {
  // Null if there is no tool for it.
  Assembly *(*start)(const CompileOptions *options, const char *ptx, unsigned capability);
  // Waits for it. There are no bytes if it has failed, which is no error.
  Bytes (*finish)(Assembly *assembly);
} Assembler;

#endif
