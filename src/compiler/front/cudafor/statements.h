// Rewrites the statements of host code that launch kernels or touch device data.
#ifndef ACCORD_FRONT_CUDAFOR_STATEMENTS_H
#define ACCORD_FRONT_CUDAFOR_STATEMENTS_H

#include "front/cudafor/file.h"

// Writes an executable statement of host code, with the transfers and launches that it stands for.
// Returns false, having written nothing, if it can stay as it is.
// Needs: the first pass, and file->location at the statement.
// Spoils: pointers into the output.
bool cuf_write_host_statement(CufFile *file, const CufStatement *statement);
// Unmaps the device components of a procedure's local variables, and says whether there are any.
bool cuf_release_locals(CufFile *file, const CufScope *scope);

#endif
