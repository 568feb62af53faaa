// What the routines of the C, Fortran and MPI libraries do to the memory that they are given.
#ifndef ACCORD_INSTRUMENT_LIBRARY_CALLS_H
#define ACCORD_INSTRUMENT_LIBRARY_CALLS_H

#include "instrument/sites.h"

typedef enum Effect { READS, COPIES, WRITES, ALLOCATES, ALLOCATES_FILLED, FREES } Effect;

// In place of an argument's position. MPI's datatype follows the count.
enum { NONE = -1, DATATYPE = -2, FIRST_BYTE = -3 };

// One effect through one argument, or through the result. With no size, the argument is a
// descriptor, or else a whole block of the heap.
typedef struct LibraryCall {
  const char *name; // a prefix if it ends in *
  Effect effect;
  int argument, size, count;
} LibraryCall;

// A list of the effects of a call, reads first.
const LibraryCall **library_calls_of(Value call, const char *name);
// For a read or a write; still to be built.
Probe library_probe(Value call, const LibraryCall *entry);

#endif
