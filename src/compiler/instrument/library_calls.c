// Lists the library routines whose effects the checker knows.
#include "instrument/library_calls.h"

#include "abi/check.h"

#include <string.h>
#include <strings.h>

static const LibraryCall library_calls[] = {
    {"llvm.memcpy*", COPIES, 1, 2, NONE},
    {"llvm.memmove*", COPIES, 1, 2, NONE},
    {"llvm.mem*", WRITES, 0, 2, NONE},
    {"memcmp", READS, 0, 2, NONE},
    {"memcmp", READS, 1, 2, NONE},
    {"fwrite", COPIES, 0, 1, 2},
    {"fread", WRITES, 0, 1, 2},
    {"qsort", COPIES, 0, 1, 2},
    {"strlen", COPIES, 0, FIRST_BYTE, NONE},
    {"strcmp", COPIES, 0, FIRST_BYTE, NONE},
    {"strcmp", COPIES, 1, FIRST_BYTE, NONE},
    {"strcpy", COPIES, 1, FIRST_BYTE, NONE},
    {"strcpy", WRITES, 0, FIRST_BYTE, NONE},
    {"puts", COPIES, 0, FIRST_BYTE, NONE},
    {"fputs", COPIES, 0, FIRST_BYTE, NONE},
    {"free", FREES, 0, NONE, NONE},
    {"realloc", FREES, 0, NONE, NONE},
    {"_ZdlPv*", FREES, 0, NONE, NONE},
    {"_ZdaPv*", FREES, 0, NONE, NONE},
    {"malloc", ALLOCATES, NONE, 0, NONE},
    {"aligned_alloc", ALLOCATES, NONE, 1, NONE},
    {"_Znwm*", ALLOCATES, NONE, 0, NONE},
    {"_Znam*", ALLOCATES, NONE, 0, NONE},
    {"calloc", ALLOCATES_FILLED, NONE, 0, 1},
    {"realloc", ALLOCATES_FILLED, NONE, 1, NONE},
    {"_FortranAAllocatableAllocate*", ALLOCATES_FILLED, 0, NONE, NONE},
    {"_FortranAPointerAllocate*", ALLOCATES_FILLED, 0, NONE, NONE},
    {"_FortranAAllocatableDeallocate*", FREES, 0, NONE, NONE},
    {"_FortranAPointerDeallocate*", FREES, 0, NONE, NONE},
    {"_FortranAAssign*", COPIES, 1, NONE, NONE},
    {"_FortranAAssign*", WRITES, 0, NONE, NONE},
    {"_FortranAioOutputDescriptor", READS, 1, NONE, NONE},
    {"_FortranAioInputDescriptor", WRITES, 1, NONE, NONE},
    {"_FortranANorm2_*", READS, 0, NONE, NONE},
    {"_FortranASumReal*", READS, 0, NONE, NONE},
    {"_FortranASumInteger*", READS, 0, NONE, NONE},
    {"_FortranAMatmul*", READS, 1, NONE, NONE},
    {"_FortranAMatmul*", READS, 2, NONE, NONE},
    {"_FortranAFindloc*", READS, 1, NONE, NONE},
    {"_FortranASumDim", READS, 1, NONE, NONE},
    {"_FortranANorm2Dim", READS, 1, NONE, NONE},
    {"_FortranAProductReal*", READS, 0, NONE, NONE},
    {"_FortranADotProduct*", READS, 0, NONE, NONE},
    {"_FortranADotProduct*", READS, 1, NONE, NONE},
    {"_FortranAMaxvalReal*", READS, 0, NONE, NONE},
    {"_FortranAMinvalReal*", READS, 0, NONE, NONE},
    {"_FortranAMaxloc*", COPIES, 1, NONE, NONE},
    {"_FortranAMinloc*", COPIES, 1, NONE, NONE},
    {"_FortranAPack", COPIES, 1, NONE, NONE},
    {"_FortranAUnpack", COPIES, 1, NONE, NONE},
    {"_FortranASpread", COPIES, 1, NONE, NONE},
    {"_FortranAReshape", COPIES, 1, NONE, NONE},
    {"_FortranATranspose", COPIES, 1, NONE, NONE},
    {"_FortranACshift*", COPIES, 1, NONE, NONE},
    {"_FortranAEoshift*", COPIES, 1, NONE, NONE},
    {"_FortranARandomNumber", WRITES, 0, NONE, NONE},
    {"MPI_Send", COPIES, 0, DATATYPE, 1},
    {"MPI_Ssend", COPIES, 0, DATATYPE, 1},
    {"MPI_Isend", COPIES, 0, DATATYPE, 1},
    {"MPI_Sendrecv", COPIES, 0, DATATYPE, 1},
    {"MPI_Sendrecv", WRITES, 5, DATATYPE, 6},
    {"MPI_Recv", WRITES, 0, DATATYPE, 1},
    {"MPI_Irecv", WRITES, 0, DATATYPE, 1},
    {"MPI_Reduce", READS, 0, DATATYPE, 2},
    {"MPI_Allreduce", READS, 0, DATATYPE, 2},
    {"MPI_Allreduce", WRITES, 1, DATATYPE, 2},
};

// Fortran calls MPI_Send as mpi_send_.
static bool has_name(const LibraryCall *entry, const char *name) {
  size_t length = strcspn(entry->name, "*");
  if (entry->size == DATATYPE)
    return !strncasecmp(name, entry->name, length) && !name[length + (name[length] == '_')];
  return !strncmp(name, entry->name, length) && (entry->name[length] || !name[length]);
}

const LibraryCall **library_calls_of(Value call, const char *name) {
  const LibraryCall **found = NULL;
  int count = (int)LLVMGetNumArgOperands(call);
  for (const LibraryCall *entry = library_calls; entry < library_calls + COUNT_OF(library_calls);
       entry++)
    if (has_name(entry, name) && entry->argument < count && entry->size < count &&
        entry->count + (entry->size == DATATYPE) < count &&
        ir_is_pointer(entry->argument == NONE ? call : LLVMGetOperand(call, entry->argument)))
      arrput(found, entry);
  return found;
}

// Elements this small have no padding, so each byte that goes to the file is meant.
static bool writes_numbers(Value call) {
  int64_t bytes;
  return ir_calls(call, "fwrite") && ir_constant_of(LLVMGetOperand(call, 1), &bytes) &&
         (bytes == sizeof(float) || bytes == sizeof(double));
}

Probe library_probe(Value call, const LibraryCall *entry) {
  const Naming *naming = naming_of(call);
  return (Probe){call, LLVMGetOperand(call, entry->argument),
                 naming && naming->arguments ? naming->arguments[entry->argument] : NULL,
                 entry->effect == WRITES                            ? ACCORD_CHECK_WRITES
                 : entry->effect == COPIES && !writes_numbers(call) ? ACCORD_CHECK_COPIES
                                                                    : 0};
}
