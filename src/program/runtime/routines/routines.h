// The library routines on data, in the form that both the C and the Fortran entry points call.
#ifndef ACCORD_RUNTIME_ROUTINES_ROUTINES_H
#define ACCORD_RUNTIME_ROUTINES_ROUTINES_H

#include "runtime/data/section.h"
#include "runtime/device.h"

#define ACCORD_EXPORT __attribute__((visibility("default")))

// Declares `cause` for the routine that this is written in.
#define ACCORD_ROUTINE(name, site_kind)                                                            \
  static const AccordSite site = {.text = (name), .kind = ACCORD_SITE_##site_kind};                \
  const AccordCause cause = {.site = &site, .caller = __builtin_return_address(0)}

// The routines that stand for a clause, each of which also has an _async form: name, directive,
// action, whether it finalizes. The first two return the device address in C.
#define ACCORD_ENTERING_ROUTINES(X)                                                                \
  X(copyin, ENTER_DATA, COPYIN, false)                                                             \
  X(create, ENTER_DATA, CREATE, false)
#define ACCORD_OTHER_DATA_ROUTINES(X)                                                              \
  X(copyout, EXIT_DATA, COPYOUT, false)                                                            \
  X(delete, EXIT_DATA, DELETE, false)                                                              \
  X(copyout_finalize, EXIT_DATA, COPYOUT, true)                                                    \
  X(delete_finalize, EXIT_DATA, DELETE, true)                                                      \
  X(update_device, UPDATE, UPDATE_DEVICE, false)                                                   \
  X(update_self, UPDATE, UPDATE_HOST, false)
#define ACCORD_POINTER_ROUTINES(X)                                                                 \
  X(attach, ENTER_DATA, ATTACH, false)                                                             \
  X(detach, EXIT_DATA, DETACH, false)                                                              \
  X(detach_finalize, EXIT_DATA, DETACH, true)
// These have no _async form.
#define ACCORD_OLD_DATA_ROUTINES(X)                                                                \
  X(pcopyin, ENTER_DATA, COPYIN, false)                                                            \
  X(present_or_copyin, ENTER_DATA, COPYIN, false)                                                  \
  X(pcreate, ENTER_DATA, CREATE, false)                                                            \
  X(present_or_create, ENTER_DATA, CREATE, false)

// Either a descriptor, or an address and a size. The holder is set for attach and detach.
typedef struct AccordData {
  const AccordDescriptor *descriptor;
  void *host;
  size_t bytes;
  void *holder;
} AccordData;

// Set by checked code around a call, to give the data its name. The routine fills in the action.
extern _Thread_local AccordOperand *accord_routine_operand;

// These take the current device's lock themselves, and start it if need be. On a device that shares
// the host's memory, and once the program is failing, they map nothing.

// Runs the directive that the routine stands for, and returns the data's device address.
// Needs: an action from the lists above.
void *accord_routine_clause(const AccordCause *cause, AccordAction action, bool is_final,
                            AccordData data, int async);
bool accord_routine_is_present(const char *start, const char *end);
void accord_routine_map(const AccordCause *cause, char *host, char *address, size_t bytes);
void accord_routine_unmap(const AccordCause *cause, char *host);
void *accord_routine_malloc(const AccordCause *cause, size_t bytes);
void accord_routine_copy(const AccordCause *cause, AccordDirection direction, void *to,
                         const void *from, size_t bytes, int async);
// Copies between the device copies of two host ranges.
void accord_routine_copy_across(const AccordCause *cause, char *to, char *from, size_t bytes,
                                int to_number, int from_number, int async);

#endif
