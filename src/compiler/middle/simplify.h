// Brings device code into the form that the analyses read: one function, in SSA form.
#ifndef ACCORD_MIDDLE_SIMPLIFY_H
#define ACCORD_MIDDLE_SIMPLIFY_H

#include "middle/unit.h"

// Inlines what the function calls, which is also how orphaned loops join their construct.
void simplify_inline(Value function, const char *info_name);
// Exceptions do not exist in device code.
void simplify_remove_exceptions(Value function);
void simplify_to_values(Value function);
// Tidies up and leaves each loop with a preheader, one latch and exits of its own.
void simplify_tidy(Value function);

#endif
