// Explains data that is not where a directive needs it, and memory that has run out.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_ABSENCE_H
#define ACCORD_RUNTIME_EXPLANATIONS_ABSENCE_H

#include "runtime/constructs/construct.h"

// These three end the program, and show what the device holds.
// Needs: the device's lock.
_Noreturn void accord_fail_not_present(const AccordConstruct *construct, const AccordItem *item);
_Noreturn void accord_fail_partly_present(const AccordConstruct *construct, const AccordItem *item,
                                          const AccordMapping *mapping);
// The memory was for `purpose`, or with null for the request's operand.
_Noreturn void accord_fail_out_of_memory(const AccordRequest *request, size_t bytes,
                                         const char *purpose);

// Ends the program, because the construct at `site` needs a global that has no device copy.
_Noreturn void accord_fail_undeclared(const AccordSite *site, const AccordGlobal *global);

// Adds the present table: at most `limit` rows, those nearest to a host address.
// Needs: the device's lock.
// Spoils: nothing.
void accord_present_describe(AccordText *text, const AccordDevice *device, const void *near,
                             size_t limit);

#endif
