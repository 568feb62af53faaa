// A CUDA Fortran file between the two passes over it, and the output of the second.
#ifndef ACCORD_FRONT_CUDAFOR_FILE_H
#define ACCORD_FRONT_CUDAFOR_FILE_H

#include "front/cudafor/names.h"

// A logical variable of every host procedure, for conditions that are evaluated beforehand.
#define CUF_CONDITION "accord_cuda_holds"

typedef struct CufStatement {
  Statement source;
  Classified classified;
  CufScope *scope; // that it stands in, or that it opens if that is a program unit
  bool is_executable, is_dropped;
} CufStatement;

typedef struct CufFile {
  CufNames names;
  CufStatement *statements; // list
  Statement *output;        // list
  Location location;        // of what is being written
  bool needs_gpu;
} CufFile;

// Appends a statement or a directive to the output.
__attribute__((format(printf, 2, 3))) void cuf_write(CufFile *file, const char *format, ...);
#endif
