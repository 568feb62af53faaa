// The variables, members and sections in a clause.
#ifndef ACCORD_FRONT_DIRECTIVES_OPERAND_H
#define ACCORD_FRONT_DIRECTIVES_OPERAND_H

#include "front/directives/constant.h"

// Adds the operands of a list to the directive's last clause, or reports what is wrong with them.
// Needs: a last clause that takes variables.
// Spoils: pointers to the directive's operands.
void operands_parse(Directive *directive, Span list, const Names *names);
// Whether the tokens have the form of a variable, with any members and subscripts.
bool operand_is_variable(Span span);
// Whether the token stands between a variable and its member, as `.` does in C and `%` in Fortran.
bool operand_selects_member(const Token *token);

#endif
