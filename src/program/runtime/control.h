// The init, shutdown and set directives, and the routines that do the same.
#ifndef ACCORD_RUNTIME_CONTROL_H
#define ACCORD_RUNTIME_CONTROL_H

#include "runtime/constructs/construct.h"

// Acts as the cause's site says, on the devices of one type. The number may be ACCORD_LAST_CHOICE,
// which for shutdown means all of them, or ACCORD_FIRST_CHOICE.
// Needs: the site of an init, shutdown or set.
void accord_control_type(const AccordCause *cause, acc_device_t type, int64_t number);
void accord_control(const AccordConstruct *construct);

#endif
