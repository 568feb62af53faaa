// Explains an illegal address in a kernel, from what the host knows.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_FAULT_H
#define ACCORD_RUNTIME_EXPLANATIONS_FAULT_H

#include "runtime/device.h"

typedef struct AccordFault {
  AccordDevice *device;
  const AccordKernel *kernel;
  const AccordSite *site;
  const char *parameters;
  // Only sim knows the access, and then its address. Its file may still be null.
  const AccordAccess *access;
  const void *address;
} AccordFault;

// None of these calls anything on a device that the fault may have ended.

// Ends the program with a finding.
// Needs: the device's lock, and the access.
_Noreturn void accord_fault_explain(const AccordFault *fault);
// The same for a device that says only that some kernel not yet waited for has faulted.
// Needs: the device's lock.
_Noreturn void accord_fault_explain_pending(AccordDevice *device, const char *complaint);
// Adds a line for each construct that may still have been running, and returns the first.
// Needs: the device's lock.
// Spoils: nothing.
const AccordSite *accord_fault_list_pending(AccordText *text, AccordDevice *device);

#endif
