// All that the back end knows of the host's processor, but for the constants in abi/machine.h.
#ifndef ACCORD_BACK_X86_64_H
#define ACCORD_BACK_X86_64_H

#include "llvm/ir.h"

// Whether it is the type of `long double` and real(10).
bool x86_64_is_extended(Type type);
// What a message calls the feature that the instruction uses and a GPU lacks; null if there is
// none.
const char *x86_64_feature_of(Value instruction);

// Whether the function is for the plainest processor, as it is unless the user names another.
bool x86_64_is_plain(Value function);
// Makes it one for the vector units of recent processors.
void x86_64_widen(Value function, bool may_fuse);
// Makes it one for whichever processor its module or its caller is for.
void x86_64_forget_processor(Value function);

// A variable argument in memory takes whole slots.
enum { X86_64_SLOT_BYTES = 8 };
// Builds a va_list whose registers are used up, so that va_arg reads all arguments from the memory.
void x86_64_start_list(Value list, Value memory);
void x86_64_copy_list(Value to, Value from);

#endif
