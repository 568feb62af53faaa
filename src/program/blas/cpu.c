// Runs a call in the host's BLAS, through its Fortran interface. sim's memory is within its reach.
#include "blas/call.h"

#include "blas/load.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static void *function_of(BlasCall *call) {
  BlasEntry *entry = call->entry;
  if (!entry->on_cpu) {
    char symbol[sizeof(BlasName)];
    snprintf(symbol, sizeof symbol, "%s_", accord_blas_name(entry->family, entry->precision).plain);
    entry->on_cpu = accord_blas_cpu_function(symbol, &call->base.cause);
  }
  return entry->on_cpu;
}

// The host's routine works in place, so it is given C with B's values in it.
static void move_to_output(BlasCall *call) {
  intptr_t *words = call->words;
  size_t element = accord_blas_bytes(C, call->entry->precision);
  for (intptr_t column = 0; column < words[N] && words[B] && words[B] != words[C]; column++)
    memcpy((char *)words[C] + column * words[LDC] * element,
           (char *)words[B] + column * words[LDB] * element, words[M] * element);
  words[B] = words[C];
  words[LDB] = words[LDC];
}

static const void *reference(const BlasCall *call, BlasParameter parameter, int *integer) {
  const BlasParameterKind *kind = &accord_blas_parameters[parameter];
  intptr_t word = call->words[parameter];
  *integer = (int)word;
  if (kind->role == BLAS_OPTION) {
    assert((size_t)word < strlen(kind->letters));
    return &kind->letters[word];
  }
  if (kind->role == BLAS_SCALAR)
    return accord_blas_scalar(call, parameter);
  if (kind->role == BLAS_ARRAY)
    return (const void *)word;
  return integer;
}

static void invoke(BlasCall *call, void *function, const intptr_t *arguments) {
  BlasParameter result = accord_blas_result(call->entry->family);
  BlasType type = accord_blas_parameters[result].type;
  int precision = accord_blas_precision_of(result, call->entry->precision);
  void *to = (void *)call->words[result];
  if (!result)
    BLAS_INVOKE(void, function, arguments);
  else if (type == BLAS_INTEGER)
    *(int *)to = BLAS_INVOKE(int, function, arguments);
  else if (precision == (BLAS_COMPLEX | BLAS_DOUBLE))
    *(double _Complex *)to = BLAS_INVOKE(double _Complex, function, arguments);
  else if (precision == BLAS_COMPLEX)
    *(float _Complex *)to = BLAS_INVOKE(float _Complex, function, arguments);
  else if (precision == BLAS_DOUBLE)
    *(double *)to = BLAS_INVOKE(double, function, arguments);
  else
    *(float *)to = BLAS_INVOKE(float, function, arguments);
}

void accord_blas_run_on_cpu(AccordLibraryCall *base) {
  BlasCall *call = (BlasCall *)base;
  const BlasFamily *family = call->entry->family;
  intptr_t arguments[BLAS_WORDS];
  int integers[BLAS_WORDS], count = 0;
  if (family->is_out_of_place)
    move_to_output(call);
  FOR_EACH_PARAMETER (parameter, family) {
    if (!accord_blas_is_classic(family, *parameter))
      continue;
    arguments[count] = (intptr_t)reference(call, *parameter, &integers[count]);
    count++;
  }
  // The lengths of the letters come last.
  while (count < BLAS_WORDS)
    arguments[count++] = 1;
  invoke(call, function_of(call), arguments);
}
