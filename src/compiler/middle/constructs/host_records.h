// The constants by which host code tells the runtime where it is, and what it names.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_HOST_RECORDS_H
#define ACCORD_MIDDLE_CONSTRUCTS_HOST_RECORDS_H

#include "middle/unit.h"

// A constant AccordOperand.
Value host_operand(const char *text, const char *name, unsigned action, unsigned flags);
// A constant AccordSite for a statement that is no directive.
Value host_site(Location where, const char *function, const char *text, unsigned kind);
// A constant AccordSite for something that the compiler declares by itself.
Value host_site_of_declare(Location where);
// A constant AccordSite for a directive that calls the runtime.
Value host_site_of_directive(const Directive *directive, Value function);

#endif
