// Flang describes an optional array anew as its procedure starts, and then uses both descriptors.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_OPTIONALS_H
#define ACCORD_MIDDLE_CONSTRUCTS_OPTIONALS_H

#include "llvm/ir.h"

// Makes every use start from the dummy argument, so that a private copy can take its place.
// Needs: the temporary descriptors still in memory, as flang left them.
// Spoils: the function's blocks.
void optionals_expose(Value function);
// What the second descriptor is computed from, as a list; null for any other value.
// Needs, as does the next: the variables of the description's function.
Value *optional_inputs(Value description);
// Does the same for the uses of a value that stands for it, given what stands for each input.
void optional_redirect(Value description, Value used, ValueMap **copies);

#endif
