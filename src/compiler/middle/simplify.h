// Brings device code into the form that the analyses read: one function, in SSA form.
#ifndef ACCORD_MIDDLE_SIMPLIFY_H
#define ACCORD_MIDDLE_SIMPLIFY_H

#include "middle/unit.h"

// Inlines what the function calls, which is also how orphaned loops join their construct. It leaves
// what is recursive, large, bound to another name or replaceable at link time, and no invoke.
// Needs: the callees' directives lowered, and their alias tags widened.
// Spoils: the function's calls, and its analyses.
void simplify_inline(Value function, const char *info_name);
// The same in a routine, where what is inlined does not grow with the depth of the calls below.
void simplify_inline_sparingly(Value routine, const char *info_name);
// Exceptions do not exist in device code.
// Spoils: each invoke, and the blocks that only an exception reached.
void simplify_remove_exceptions(Value function);
// Brings the variables into SSA form, resolves the overlays, and tidies up.
// Needs: simplify_inline.
// Spoils: the function's values and blocks, as ir_run_passes does.
void simplify_to_values(Value function);
// If no alloca has a size that varies, gathers them all at the start.
// Spoils: each stacksave and stackrestore then.
void simplify_remove_idle_stack_saves(Value function);
// Tidies up and leaves each loop with a preheader, one latch and exits of its own.
// Needs: no overlay unresolved.
// Spoils: as above.
void simplify_tidy(Value function);

#endif
