// Gives a parameter that is declared as an array its declared size in data clauses.
#ifndef ACCORD_FRONT_C_PARAMETERS_H
#define ACCORD_FRONT_C_PARAMETERS_H

#include "front/c/source.h"
#include "front/c/syntax.h"

// Makes a section of each such operand of the directive at `token`.
// Needs: a directive whose markers have not been written.
// Spoils: nothing.
void c_parameters_size(CSource *source, const CSyntax *syntax, const Token *token,
                       Directive *directive);

#endif
