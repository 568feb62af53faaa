// Notes what flang has made for array expressions, while that can be told from the user's code.
#ifndef ACCORD_MIDDLE_ARRAY_SYNTAX_H
#define ACCORD_MIDDLE_ARRAY_SYNTAX_H

#include "llvm/ir.h"

// On a `malloc` or an alloca that holds the value of an array expression, and that no name of the
// user's stands for. In its own procedure only the loops of array statements touch it, so each
// subscript stays within its own dimension.
#define TAG_TEMPORARY "accord.temporary"

// Tags the temporaries, and spares `maxval` and its kin their early look at the first element.
// Needs: the module as flang made it.
// Spoils: nothing. It leaves dead code behind.
void array_syntax_prepare(void);

// Builds a temporary of so many bytes, which may be none.
Value temporary_build(Value bytes);
void temporary_build_release(Value temporary);
// Those on the heap, as a list.
Value *temporaries_in(Value function);
// The loads and stores of a temporary, as a list. Null if anything else uses it but its release, or
// if a routine that it was passed to does.
Value *temporary_accesses(Value temporary);

#endif
