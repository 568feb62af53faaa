// One call of a BLAS routine, in whichever form the program made it.
#ifndef ACCORD_BLAS_CALL_H
#define ACCORD_BLAS_CALL_H

#include "blas/table.h"
#include "runtime/routines/library.h"

typedef enum BlasForm {
  BLAS_C,              // cublasDgemm_v2
  BLAS_C_LEGACY,       // cublasDgemm of cublas.h
  BLAS_FORTRAN,        // cublasDgemm_v2
  BLAS_FORTRAN_LEGACY, // cublasDgemm of the cublas module
  BLAS_GENERIC,        // dgemm
  BLAS_FORMS
} BlasForm;

static inline bool accord_blas_has_handle(BlasForm form) {
  return form == BLAS_C || form == BLAS_FORTRAN;
}

// One for each entry point.
typedef struct BlasEntry {
  AccordSite site;
  const BlasFamily *family;
  int precision;
  BlasForm form;
  const void *function;                  // the entry point itself
  void *_Atomic on_gpu, *_Atomic on_cpu; // the libraries' functions, once they have been needed
} BlasEntry;

typedef struct BlasScalar {
  _Alignas(16) unsigned char bytes[16];
} BlasScalar;

// It points to nothing on the caller's stack unless `base.blocks`, so a queue can keep a copy.
typedef struct BlasCall {
  AccordLibraryCall base;
  BlasEntry *entry;
  struct BlasHandle *handle;
  uint64_t handle_serial; // with the next, so that equal records stand for the same work
  int math_mode;
  bool has_device_scalars;
  int status;                            // cuBLAS's
  intptr_t words[BLAS_PARAMETER_COUNT];  // a number, an enumerator or an address
  BlasScalar scalars[BLAS_MOST_SCALARS]; // the values of those on the host, in order
} BlasCall;

// ---- call.c ----

// Takes a word for each of the family's parameters, and returns a cublasStatus_t.
int accord_blas_enter(BlasEntry *entry, const void *caller, void *handle, const intptr_t *words);
// Where a library is to read the scalar.
// Needs: one of the family's scalars.
const void *accord_blas_scalar(const BlasCall *call, BlasParameter parameter);

// ---- operands.c ----

// The first parameter with a value that BLAS forbids, or NO_PARAMETER.
BlasParameter accord_blas_find_invalid(const BlasCall *call);
// Counts from 1 among the arguments that the program wrote.
// Needs: one of the family's parameters.
int accord_blas_position(const BlasCall *call, BlasParameter parameter);
// Fills in the operands of `base`.
// Needs: valid arguments, copies of the scalars that are on the host, and no operands yet.
void accord_blas_list_operands(BlasCall *call);

// ---- cpu.c and gpu.c ----

// Needs: valid arguments, and memory that the host can reach.
// Spoils: the words of B and its stride, in a family that is out of place.
void accord_blas_run_on_cpu(AccordLibraryCall *base);
// Needs: `base.gpu`, with its device's lock held and its context current.
bool accord_blas_run_on_gpu(void *record, void *stream);

// Both libraries take only integers and addresses, each in a register or a stack slot of its own,
// and the caller removes them. So one signature, as long as the longest, serves every routine.
enum { BLAS_WORDS = 16 };
_Static_assert(1 + BLAS_MOST_PARAMETERS <= BLAS_WORDS, "a handle comes before the parameters");
#define BLAS_INVOKE(type, function, w)                                                             \
  ((type (*)(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,       \
             intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t))(     \
      function))((w)[0], (w)[1], (w)[2], (w)[3], (w)[4], (w)[5], (w)[6], (w)[7], (w)[8], (w)[9],   \
                 (w)[10], (w)[11], (w)[12], (w)[13], (w)[14], (w)[15])

#endif
