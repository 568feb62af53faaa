// What serves the host code that runs between the kernels of a construct. abi.h has its calls.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_HOST_CODE_H
#define ACCORD_RUNTIME_CONSTRUCTS_HOST_CODE_H

#include "runtime/constructs/construct.h"
#include "runtime/explanations/fail.h"

// Whether the construct runs on a device with memory of its own, which can still be used.
// Needs: a prepared construct.
static inline bool accord_host_code_has_device(const AccordConstruct *construct) {
  return construct->request.queue && !accord_is_failing;
}

// Frees the construct's temporaries and results.
// Needs: a device that has not been shut down since they were taken.
void accord_host_code_drop_memory(AccordConstruct *construct);

#endif
