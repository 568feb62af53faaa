// Turns a directive's markers into calls of the runtime.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_HOST_CALLS_H
#define ACCORD_MIDDLE_CONSTRUCTS_HOST_CALLS_H

#include "middle/constructs/construct.h"

// For any directive but loop and atomic. A compute construct keeps its begin and end markers, and
// those of its private operands.
void host_calls_lower(Construct *construct);
// A constant AccordOperand.
Value host_operand(const char *text, const char *name, unsigned action, unsigned flags);
// A constant AccordSite for a statement that is no directive.
Value host_site(Location where, const char *function, const char *text, unsigned kind);
// A constant AccordSite for something that the compiler declares by itself.
Value host_site_of_declare(Location where);
// Loads from an address that is null for an absent optional argument, which gives zeroes.
Value host_load_optional(Type type, Value address);

#endif
