// Limits what flang tells LLVM about aliases to what is true.
#ifndef ACCORD_MIDDLE_ALIAS_TAGS_H
#define ACCORD_MIDDLE_ALIAS_TAGS_H

#include "middle/constructs/region.h"

// For a file with directives. Runs before anything is inlined.
void alias_tags_widen(Region **regions);
// For a module that holds only host code, before LLVM's optimiser. It needs no more than ir_module
// and ir_context.
void alias_tags_widen_host(void);
// Makes a function's tags true wherever it is inlined.
void alias_tags_widen_function(Value function);
// Says of an access no more than that it is to data, and not to a descriptor.
void alias_tags_widen_access(Value instruction);

#endif
