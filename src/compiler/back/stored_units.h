// What an object stores so that routines can be inlined across files when it is linked.
//
// The records lie in a section that is not loaded. Linkers join those sections, and so the output
// has the records of just the objects that are in it. The driver reads them without LLVM.
#ifndef ACCORD_BACK_STORED_UNITS_H
#define ACCORD_BACK_STORED_UNITS_H

#include "support/text.h"

#include <stdint.h>

#define STORED_SECTION ".accord.gpu"

typedef struct Bytes {
  const char *start;
  size_t count;
} Bytes;

typedef struct StoredUnit {
  uint64_t identity; // see AccordPtx
  const char *source, *tag;
  // Lists of symbols: its exports, and the imports that its kernels and its exports lead to.
  const char **exports, **kernel_imports, **routine_imports;
  bool needs_link; // it has kernels, and cannot be loaded alone
  // As in CompileOptions.
  unsigned compute_capability, max_registers, *machine_code_for;
  bool fast_math, fast_functions, line_info;
  Bytes bitcode; // for the GPU, before the optimiser

  // The record of inlined code has only this: its list of identities, as in AccordInlined.
  uint64_t *made_from;
} StoredUnit;

// One module's kernels, and where the routines that they import are.
typedef struct Inlining {
  const StoredUnit *importer;
  const StoredUnit **units; // list, with the importer; the first to export a symbol defines it
  uint64_t *identities;     // list, as in AccordInlined
} Inlining;

Bytes stored_unit_encode(StoredUnit unit);
// A list, which points into the section. It leaves out the records of other releases.
StoredUnit *stored_units_decode(Bytes section);

#endif
