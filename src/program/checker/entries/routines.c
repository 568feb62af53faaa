// Lends the runtime an operand for the routine that checked code is about to call.
#include "checker/entries/routines.h"

#include "abi/check.h"
#include "runtime/routines/routines.h"

// Such a site needs no state of its own.
void accord_check_routine(AccordCheckSite *site) {
  _Static_assert(sizeof(AccordOperand) <= sizeof site->state, "a site has room for an operand");
  if (!site) {
    accord_routine_operand = NULL;
    return;
  }
  accord_routine_operand = (AccordOperand *)site->state;
  if (!accord_routine_operand->name)
    *accord_routine_operand = (AccordOperand){site->name, site->name, ACCORD_DEVICEPTR, 0};
}

AccordCause accord_event_cause(const AccordEvent *event) {
  AccordCause cause = event->cause;
  if (!cause.operand && cause.caller)
    cause.operand = accord_routine_operand;
  return cause;
}
