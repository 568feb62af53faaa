// Puts causes into words.
#include "runtime/explanations/cause.h"

#include "abi/cuda.h"
#include "runtime/explanations/calls.h"

#include <assert.h>
#include <string.h>

AccordPlace accord_site_place(const AccordSite *site) {
  if (!site || !site->file)
    return (AccordPlace){0};
  return (AccordPlace){.file = site->file, .folder = site->folder, .line = site->line};
}

AccordPlace accord_cause_place(const AccordCause *cause) {
  if (cause->caller && !accord_cause_is_directive(cause))
    return accord_place_of_call(cause->caller);
  return accord_site_place(cause->site);
}

const char *accord_cause_text(const AccordCause *cause) {
  if (cause->operand && cause->operand->text)
    return cause->operand->text;
  return accord_cause_name(cause);
}

const char *accord_cause_name(const AccordCause *cause) {
  return accord_cause_is_named(cause) ? cause->operand->name : "(unnamed)";
}

bool accord_cause_is_named(const AccordCause *cause) {
  return cause->operand && cause->operand->name;
}

bool accord_cause_is_directive(const AccordCause *cause) {
  return cause->site && cause->site->file;
}

bool accord_cause_is_implicit(const AccordCause *cause) {
  return cause->operand && (cause->operand->flags & ACCORD_OPERAND_IMPLICIT);
}

bool accord_cause_copies_in(const AccordCause *cause) {
  const AccordOperand *operand = cause->operand;
  return operand && (operand->action == ACCORD_COPY || operand->action == ACCORD_COPYIN);
}

bool accord_cause_only_allocates(const AccordCause *cause) {
  return !cause->operand || cause->operand->action == ACCORD_DEVICEPTR;
}

bool accord_site_is_cuda(const AccordSite *site) {
  return site && site->text && strcmp(site->text, ACCORD_CUDA_SITE_TEXT) == 0;
}

const char *accord_site_name(const AccordSite *site) {
  static const char *const names[] = {
      [ACCORD_SITE_PARALLEL] = "parallel",
      [ACCORD_SITE_SERIAL] = "serial",
      [ACCORD_SITE_KERNELS] = "kernels",
      [ACCORD_SITE_DATA] = "data",
      [ACCORD_SITE_ENTER_DATA] = "enter data",
      [ACCORD_SITE_EXIT_DATA] = "exit data",
      [ACCORD_SITE_HOST_DATA] = "host_data",
      [ACCORD_SITE_UPDATE] = "update",
      [ACCORD_SITE_WAIT] = "wait",
      [ACCORD_SITE_DECLARE] = "declare",
      [ACCORD_SITE_DECLARE_GLOBAL] = "declare",
      [ACCORD_SITE_INIT] = "init",
      [ACCORD_SITE_SHUTDOWN] = "shutdown",
      [ACCORD_SITE_SET] = "set",
  };
  if (!site)
    return "unloaded library";
  if (accord_site_is_cuda(site))
    return accord_site_computes(site) ? "kernel launch" : "device data";
  if (!site->file)
    return site->text;
  assert(site->kind < sizeof names / sizeof *names && names[site->kind]);
  return names[site->kind];
}

const char *accord_sentinel(bool is_fortran) {
  return is_fortran ? "!$acc" : "#pragma acc";
}

const char *accord_site_sentinel(const AccordSite *site) {
  return accord_sentinel(site && site->is_fortran);
}
