// Variables that a function reaches through a pointer which the user never wrote.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_REFERENTS_H
#define ACCORD_MIDDLE_CONSTRUCTS_REFERENTS_H

#include "middle/variables.h"

// Makes a variable, with one address, of what each reference, `this`, capture of a lambda,
// structured binding and variable of an OpenMP task stands for.
// Needs: the function's variables.
// Spoils: the loads of those pointers. Reading the variables again would lose the new ones.
void referents_expose(Value function);
// Whether a member or variable is a reference or `this`.
bool referent_is_behind(const char *name, Metadata type);
// The variable that such a one refers to.
Variable referent_variable(const char *name, Metadata pointer_type);

#endif
