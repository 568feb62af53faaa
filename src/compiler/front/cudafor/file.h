// A CUDA Fortran file between the two passes over it.
#ifndef ACCORD_FRONT_CUDAFOR_FILE_H
#define ACCORD_FRONT_CUDAFOR_FILE_H

#include "front/cudafor/names.h"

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

// The first pass: takes note of every declaration, and takes CUDA's attributes out of it.
void cuf_read_declarations(CufFile *file, Statement *statements);

// Appends a statement or a directive to the output.
__attribute__((format(printf, 2, 3))) void cuf_write(CufFile *file, const char *format, ...);
// Writes an executable statement of host code, with the transfers and launches that it stands for.
// Returns false, having written nothing, if it can stay as it is.
bool cuf_write_host_statement(CufFile *file, const CufStatement *statement);
// Unmaps the device components of a procedure's local variables, and says whether there are any.
bool cuf_release_locals(CufFile *file, const CufScope *scope);

// name (group | "%" name)*
typedef struct CufDesignator {
  Span whole;
  Span base;    // up to the name of the device variable or component; empty for host data
  CufName last; // of the last part
  bool is_device;
} CufDesignator;

CufDesignator cuf_designator(CufFile *file, const CufScope *scope, const Token *name);
// The same for a span that is nothing but a designator; all zero for any other.
CufDesignator cuf_designator_of(CufFile *file, const CufScope *scope, Span span);

// What a host statement does with device data. All are lists of text.
typedef struct CufUses {
  CufFile *file;
  const CufScope *scope;
  bool reads_whole;     // subscripts may mean nothing outside the statement, as in an implied `do`
  const char **fetched; // whose values it needs
  const char **lent;    // whose device addresses it passes on
} CufUses;

void cuf_scan_expression(CufUses *uses, Span span);
void cuf_scan_subscripts(CufUses *uses, Span designator);
void cuf_scan_call(CufUses *uses, const Token *name, Span arguments, bool is_subroutine);

#endif
