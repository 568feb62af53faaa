// The array that a Fortran function returns.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_FUNCTION_RESULT_H
#define ACCORD_MIDDLE_CONSTRUCTS_FUNCTION_RESULT_H

#include "middle/variables.h"

// Gives the result memory of its own, if a directive may see it.
// Needs: every function's markers.
// Spoils: the result's parameter, which no longer is the variable's address.
void function_result_separate(Value function);

#endif
