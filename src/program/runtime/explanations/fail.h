// The ways in which the runtime ends a program.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_FAIL_H
#define ACCORD_RUNTIME_EXPLANATIONS_FAIL_H

#include "report/finding.h"
#include "runtime/explanations/cause.h"
#include "runtime/include/acc_callback.h"

// Once set, directives do nothing, so that destructors can run without a working device.
extern _Atomic bool accord_is_failing;

// Prints an error that is not a finding, and exits with status 1. The cause may be null.
_Noreturn void accord_fail(const AccordCause *cause, acc_error_t code, const char *format, ...)
    ACCORD_PRINTF(3);
// Reports the finding, and exits with its status.
// Needs: an error, not a warning.
_Noreturn void accord_fail_with(AccordFinding *finding);
void accord_warn(const char *format, ...) ACCORD_PRINTF(1);

// Copies host memory that may not be there, and says whether it was.
bool accord_host_read(void *to, const void *from, size_t bytes);
static inline bool accord_host_is_readable(const void *byte) {
  return accord_host_read(&(char){0}, byte, 1);
}
static inline bool accord_host_is_writable(void *byte) {
  return accord_host_read(byte, byte, 1);
}

// Zeroed host memory. These end the program if there is none.
__attribute__((returns_nonnull)) void *accord_host_allocate(size_t bytes);
__attribute__((returns_nonnull)) void *accord_host_resize(void *memory, size_t bytes);

#endif
