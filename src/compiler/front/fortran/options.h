// What the Fortran front must know of the command line.
#ifndef ACCORD_FRONT_FORTRAN_OPTIONS_H
#define ACCORD_FRONT_FORTRAN_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct FortranOptions {
  bool fixed_form;
  // Where `include` looks after the folder of the including file: a list (support/list.h) of -I
  // folders.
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

#endif
