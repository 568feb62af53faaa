// Lowers C and C++: finds what each directive applies to, and puts markers around that.
#ifndef ACCORD_FRONT_C_LOWER_H
#define ACCORD_FRONT_C_LOWER_H

#include "front/c/source.h"

// Replaces the directives by markers, as edits of the source, and returns a list of them.
// Needs: a source whose brackets are all closed.
// Spoils: the source's text, from which directives, atomic statements and `register` are erased.
// Its tokens still read as before.
Directive **c_lower(CSource *source);

#endif
