// Limits what flang tells LLVM about aliases to what is true.
#ifndef ACCORD_MIDDLE_ALIAS_TAGS_H
#define ACCORD_MIDDLE_ALIAS_TAGS_H

#include "middle/constructs/region.h"

// Mends each function of a file with directives, but leaves their tags to regions and kernels.
// Needs: the regions outlined, and nothing inlined yet.
// Spoils: `noalias` and `captures` on the dummies of host procedures, some of which it keeps from
// being inlined.
void alias_tags_widen(Region **regions);
// The same for a module of flang's that holds only host code.
// Needs: no pass of LLVM's has run. Of the compiler's state, only ir_module and ir_context.
// Spoils: as above.
void alias_tags_widen_host(void);
// Makes a function's tags true wherever it is inlined.
// Spoils: what the tags said of its variables, so its dependences are to be tested first.
void alias_tags_widen_function(Value function);
// Says of an access no more than that it is to data, and not to a descriptor.
void alias_tags_widen_access(Value instruction);
// Whether an access is known to touch no descriptor.
bool alias_tags_say_data(Value instruction);
// Whether it is known to be to a variable that no pointer can have for its target.
bool alias_tags_say_no_target(Value instruction);
// These tag an access that the compiler has built.
void alias_tags_call_data(Value access);
void alias_tags_call_descriptor(Value access);

#endif
