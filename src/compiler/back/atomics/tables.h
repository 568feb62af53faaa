// Keeps the updates of a small array in a table in the gang's shared memory.
#ifndef ACCORD_BACK_ATOMICS_TABLES_H
#define ACCORD_BACK_ATOMICS_TABLES_H

#include "back/atomics/survey.h"

// The parameters that a kernel has for each table, from its AccordTable.
enum { TABLE_START, TABLE_BYTES, TABLE_OFFSET, TABLE_SHIFT, TABLE_PARAMETERS };
// A function attribute of such a kernel: the bytes of shared memory that its tables may take.
#define TABLE_ROOM_ATTRIBUTE "accord-table-room"

// ---- table_versions.c ----

// Makes a second version of a kernel, which the host calls in its place if any table fits.
// Needs: a list of the kernel's candidates, with anchors that are from its parameters, whose
// updates and followers have their tags.
// Spoils: the blocks of the region's function.
Kernel *tables_add_version(const Kernel *kernel, const Candidate *candidates);
// Whether the kernel is such a version, which never runs on the host's memory.
bool tables_are_in(const Kernel *kernel);

// ---- tables.c ----

// Needs: the shares; the guards in place and storage placed.
// Spoils: the scopes, and those updates.
void tables_keep_tallies(Lowering *lowering);

#endif
