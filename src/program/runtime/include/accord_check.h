/* How a library tells Accord's checker what it reads and writes. */
#ifndef ACCORD_CHECK_H
#define ACCORD_CHECK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ACCORD_LIBRARY_READS = 1, ACCORD_LIBRARY_WRITES = 2 };

typedef enum AccordLibrarySide {
  ACCORD_LIBRARY_DEVICE, /* the address must be the device's, as for cuBLAS */
  ACCORD_LIBRARY_HOST,
  ACCORD_LIBRARY_EITHER /* as for a GPU-aware MPI */
} AccordLibrarySide;

/* One operand of one call. The strings must last as long as the program. */
typedef struct AccordLibraryAccess {
  const char *routine, *operand;
  const void *caller; /* where the routine returns to in the user's code */
  const void *address;
  size_t bytes, rows, pitch; /* rows of so many bytes, `pitch` apart; 0 rows count as 1 */
  int mode;                  /* ACCORD_LIBRARY_READS, ACCORD_LIBRARY_WRITES or both */
  AccordLibrarySide side;
  int async; /* the queue of a device access, or acc_async_sync */
} AccordLibraryAccess;

/* Call this before the access, for the operands that are read first. It returns 0 if the memory
   must not be touched. The symbol is null in a program that was linked without -acc=check. */
__attribute__((weak, visibility("default"))) int
accord_check_library(const AccordLibraryAccess *access);

/* Does nothing. It is called after each finding, for a debugger to break on. A program may
   define its own. */
__attribute__((weak, visibility("default"))) void accord_on_finding(const char *kind);

#ifdef __cplusplus
}
#endif

#endif
