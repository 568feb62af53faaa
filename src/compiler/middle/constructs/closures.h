// Lambdas that a compute construct calls.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_CLOSURES_H
#define ACCORD_MIDDLE_CONSTRUCTS_CLOSURES_H

#include "middle/constructs/construct.h"

// Rebuilds each lambda from outside within the span, from its captures, which then are variables
// that the construct uses. So its pointers are translated like any others.
// Needs: the function's variables, and the construct's calls of the runtime.
// Spoils: the list of the span's outside pointers.
void closures_open(const Construct *construct, Span span);

#endif
