// The table's shapes against the host's BLAS, for every routine, precision and option: with NaN in
// whatever a call is not said to read, it gives no NaN, and it writes only what it is said to.
// RUN: accord-cc -O1 -D_GNU_SOURCE %{internals} -cudalib=cublas %s -o %t
// RUN: env ACC_DEVICE_TYPE=host %t | FileCheck %s
// CHECK: 140 routines
#include "blas/call.h"
#include "blas/handle.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REALS = 256 };

typedef struct Memory {
  _Alignas(16) char bytes[REALS * sizeof(double)];
} Memory;

static Memory memory[BLAS_PARAMETER_COUNT], before[BLAS_PARAMETER_COUNT];
static BlasEntry entry;

static size_t real_bytes(void) {
  return accord_blas_bytes(REAL_RESULT, entry.precision);
}

static void fill(const char *start, const char *end, double value) {
  for (char *at = (char *)start; at < end; at += real_bytes())
    memcpy(at, entry.precision & BLAS_DOUBLE ? (void *)&value : &(float){value}, real_bytes());
}

static void fail(const char *complaint) {
  printf("%s %s\n", entry.site.text, complaint);
  exit(1);
}

// Takes the options from the digits of `variant`.
static void choose(BlasCall *call, int variant, intptr_t *words) {
  static const intptr_t numbers[BLAS_PARAMETER_COUNT] = {
      [M] = 5, [N] = 4, [K] = 2, [KL] = 1, [KU] = 2, [LDA] = 7, [LDB] = 8, [LDC] = 6, [INCX] = 2, [INCY] = -3};
  FOR_EACH_PARAMETER(parameter, entry.family) {
    const BlasParameterKind *kind = &accord_blas_parameters[*parameter];
    Memory *own = &memory[*parameter];
    fill(own->bytes, own->bytes + sizeof *own, kind->role == BLAS_SCALAR ? 0.5 : NAN);
    intptr_t word = numbers[*parameter] ? numbers[*parameter] : (intptr_t)own;
    if (kind->role == BLAS_OPTION) {
      word = variant % (int)strlen(kind->letters);
      variant /= (int)strlen(kind->letters);
    }
    *words++ = call->words[*parameter] = word;
  }
  memset(call->scalars, 1, sizeof call->scalars);
}

static void fill_inputs(const BlasCall *call) {
  for (int i = 0; i < call->base.operand_count; i++)
    for (int64_t column = 0; column < call->base.operands[i].columns; column++) {
      const AccordLibraryOperand *operand = &call->base.operands[i];
      AccordLibraryRun run = accord_library_column(operand, column);
      if (operand->is_read || !operand->is_written)
        fill(run.start, run.end, 0.5);
    }
}

static void check_output(AccordLibraryRun run) {
  for (const char *at = run.start; at < run.end; at += real_bytes())
    if (entry.precision & BLAS_DOUBLE ? isnan(*(double *)at) : isnan(*(float *)at))
      fail("reads more, or writes less, than the table says");
  memcpy((char *)before + (run.start - (char *)memory), run.start, run.end - run.start);
}

static void try(cublasHandle_t handle, int variant) {
  BlasCall call = {.entry = &entry};
  intptr_t words[BLAS_MOST_PARAMETERS];
  choose(&call, variant, words);
  if (accord_blas_find_invalid(&call) == TRANS)
    return;
  accord_blas_list_operands(&call);
  fill_inputs(&call);
  fill(memory[INDEX_RESULT].bytes, memory[INDEX_RESULT].bytes + sizeof(double), 0);
  memcpy(before, memory, sizeof memory);
  if (accord_blas_enter(&entry, NULL, handle, words))
    fail("is refused");
  for (int i = 0; i < call.base.operand_count; i++)
    for (int64_t column = 0; column < call.base.operands[i].columns; column++)
      if (call.base.operands[i].is_written)
        check_output(accord_library_column(&call.base.operands[i], column));
  if (memcmp(before, memory, sizeof memory))
    fail("writes more than the table says");
}

int main(void) {
  cublasHandle_t handle;
  cublasCreate_v2(&handle);
  int count = 0;
  for (const BlasFamily *family = accord_blas_families; family->pattern; family++)
    for (int precision = 0; precision < BLAS_PRECISIONS; precision++) {
      if (!accord_blas_has_precision(family, precision))
        continue;
      BlasName name = accord_blas_name(family, precision);
      entry = (BlasEntry){{.text = name.plain}, family, precision, BLAS_C};
      for (int variant = 0; variant < 2 * 2 * 3 * 2; variant++)
        try(handle, variant);
      count++;
    }
  printf("%d routines\n", count);
}
