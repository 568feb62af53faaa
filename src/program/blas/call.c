// Takes a call from an entry point to the library that is to run it.
#include "blas/call.h"

#include "abi/abi.h"
#include "abi/deferral.h"
#include "blas/handle.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

// A program that is linked to NVIDIA's library may change a handle unseen, as with this routine.
extern int cublasSetWorkspace_v2(void) __attribute__((weak, visibility("default")));

static BlasRole role(BlasParameter parameter) {
  return accord_blas_parameters[parameter].role;
}

static intptr_t enumerator(BlasParameter option, intptr_t letter) {
  const char *letters = accord_blas_parameters[option].letters;
  for (intptr_t i = 0; letters[i]; i++)
    if (letters[i] == toupper((unsigned char)letter))
      return i;
  return -1;
}

static void take_words(BlasCall *call, const intptr_t *words) {
  const BlasFamily *family = call->entry->family;
  bool has_letters = !accord_blas_has_handle(call->entry->form);
  FOR_EACH_PARAMETER (parameter, family) {
    intptr_t word = *words++;
    if (has_letters && role(*parameter) == BLAS_OPTION)
      word = enumerator(*parameter, word);
    call->words[*parameter] = word;
  }
  // Level 1 has no invalid sizes: these mean that there is nothing to do.
  bool is_single = !family->arrays[1].parameter;
  if (family->level == 1 && (call->words[N] < 0 || (is_single && call->words[INCX] <= 0)))
    call->words[N] = 0;
}

static bool is_scalar_or_result(BlasParameter parameter) {
  return role(parameter) == BLAS_SCALAR || role(parameter) == BLAS_RESULT;
}

// Fortran has no need of a pointer mode: a scalar is taken from wherever it is.
static bool has_device_scalars(const BlasCall *call) {
  if (call->entry->form == BLAS_C)
    return call->handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  FOR_EACH_PARAMETER (parameter, call->entry->family)
    if (is_scalar_or_result(*parameter) && accord_library_owns((void *)call->words[*parameter]))
      return true;
  return false;
}

static int scalar_number(const BlasCall *call, BlasParameter scalar) {
  int number = 0;
  for (const BlasParameter *other = call->entry->family->parameters; *other != scalar; other++)
    number += role(*other) == BLAS_SCALAR;
  assert(role(scalar) == BLAS_SCALAR && number < BLAS_MOST_SCALARS);
  return number;
}

const void *accord_blas_scalar(const BlasCall *call, BlasParameter parameter) {
  if (call->has_device_scalars)
    return (const void *)call->words[parameter];
  return &call->scalars[scalar_number(call, parameter)];
}

// One that is on the device by mistake is left for the runtime to report.
static void copy_scalars(BlasCall *call) {
  BlasScalar *copy = call->scalars;
  FOR_EACH_PARAMETER (parameter, call->entry->family) {
    const void *address = (const void *)call->words[*parameter];
    if (!is_scalar_or_result(*parameter) || accord_library_owns(address))
      continue;
    size_t bytes = accord_blas_bytes(*parameter, call->entry->precision);
    accord_await_access(address, (int64_t)bytes);
    if (role(*parameter) == BLAS_SCALAR)
      memcpy(copy++, address, bytes);
  }
}

// A Fortran subroutine has nowhere to put a status, so it stops the program, as BLAS does.
static bool stops_on_error(const BlasEntry *entry) {
  return entry->form == BLAS_FORTRAN_LEGACY || entry->form == BLAS_GENERIC;
}

static int refuse(const BlasCall *call, BlasParameter invalid) {
  const BlasEntry *entry = call->entry;
  if (stops_on_error(entry))
    accord_library_fail(&call->base.cause, "argument %d (%s) of %s has an invalid value",
                        accord_blas_position(call, invalid), accord_blas_parameters[invalid].name,
                        entry->site.text);
  return CUBLAS_STATUS_INVALID_VALUE;
}

static bool has_work(const BlasCall *call) {
  for (int i = 0; i < call->base.operand_count; i++)
    if (call->base.operands[i].is_written)
      return true;
  return false;
}

static int run(BlasCall *call) {
  const BlasEntry *entry = call->entry;
  call->has_device_scalars = has_device_scalars(call);
  if (!call->has_device_scalars)
    copy_scalars(call);
  accord_blas_list_operands(call);
  call->base.stream = call->handle->stream;
  call->base.can_replay = !cublasSetWorkspace_v2;
  call->handle_serial = call->handle->serial;
  call->math_mode = call->handle->math_mode;
  call->base.blocks = !call->has_device_scalars && accord_blas_result(entry->family);
  if (has_work(call))
    accord_library_run(&call->base);
  if (call->status && stops_on_error(entry))
    accord_library_fail(&call->base.cause, "%s failed with %s", entry->site.text,
                        cublasGetStatusName(call->status));
  return call->status;
}

static int enter(BlasEntry *entry, const void *caller, void *handle, const intptr_t *words) {
  BlasCall call = {.base = {.cause = {.site = &entry->site, .caller = caller},
                            .bytes = sizeof call,
                            .follows_data = entry->form == BLAS_GENERIC,
                            .on_gpu = accord_blas_run_on_gpu,
                            .on_cpu = accord_blas_run_on_cpu},
                   .entry = entry};
  call.handle =
      accord_blas_has_handle(entry->form) ? accord_blas_find_handle(handle) : &accord_blas_legacy;
  if (!call.handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  take_words(&call, words);
  BlasParameter invalid = accord_blas_find_invalid(&call);
  int status = invalid ? refuse(&call, invalid) : run(&call);
  if (entry->form == BLAS_C_LEGACY)
    accord_blas_legacy_status = status;
  return status;
}

// The entry points are vigilant; see abi/deferral.h. A caller in Fortran knows that as it compiles.
int accord_blas_enter(BlasEntry *entry, const void *caller, void *handle, const intptr_t *words) {
  if (entry->site.is_fortran)
    return enter(entry, caller, handle, words);
  bool is_heir = accord_deferral.heir == entry->function;
  accord_deferral.heir = NULL;
  if (is_heir)
    accord_defer_waits();
  int status = enter(entry, caller, handle, words);
  accord_pass_waits(is_heir ? entry->function : NULL);
  return status;
}
