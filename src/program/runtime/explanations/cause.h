// What made the runtime act: a directive, or a call of a library routine.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_CAUSE_H
#define ACCORD_RUNTIME_EXPLANATIONS_CAUSE_H

#include "abi/abi.h"
#include "report/place.h"

// For a routine, the site has no file and its text is the routine's name. Any field may be null.
typedef struct AccordCause {
  const AccordSite *site;
  const AccordOperand *operand;
  const void *caller; // where the routine returns to
} AccordCause;

// Slow for a routine: for reports only.
AccordPlace accord_cause_place(const AccordCause *cause);
// The operand as written, and without its section. Both have stand-ins for data with no name.
const char *accord_cause_text(const AccordCause *cause);
const char *accord_cause_name(const AccordCause *cause);
bool accord_cause_is_named(const AccordCause *cause);
bool accord_cause_is_directive(const AccordCause *cause);
bool accord_cause_is_implicit(const AccordCause *cause);
// Whether it is `copy` or `copyin`, or a routine that does the same.
bool accord_cause_copies_in(const AccordCause *cause);
// Whether it gives device memory that stands for nothing on the host, as acc_malloc does.
bool accord_cause_only_allocates(const AccordCause *cause);

// `#pragma acc` or `!$acc`.
const char *accord_sentinel(bool is_fortran);

// These four take a null site, which is one of a library that has been unloaded.
AccordPlace accord_site_place(const AccordSite *site);
// `enter data`, `parallel`, or the routine's name.
const char *accord_site_name(const AccordSite *site);
const char *accord_site_sentinel(const AccordSite *site);
// Whether it is a statement of CUDA Fortran, and no directive.
bool accord_site_is_cuda(const AccordSite *site);

static inline bool accord_site_computes(const AccordSite *site) {
  return site->kind <= ACCORD_SITE_KERNELS;
}

#endif
