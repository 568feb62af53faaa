// The translation unit being compiled.
#ifndef ACCORD_MIDDLE_UNIT_H
#define ACCORD_MIDDLE_UNIT_H

#include "middle/options.h"
#include "llvm/ir.h"

extern const CompileOptions *unit_options;

bool unit_is_fortran(void);
// How a message spells subscripts that it leaves out, and what stands before a member.
const char *unit_any_subscripts(void);
const char *unit_member_separator(void);
// Makes the debug info name the user's file where flang has named the lowered one.
// Needs: no location asked for yet, as the names of files are kept.
// Spoils: nothing.
void unit_name_source(void);
// The user's own line: for code inlined from a system header, that of the call.
Location location_of(Value instruction);
Location location_of_function(Value function);
const char *file_of_scope(Metadata scope);
const char *symbol_name(const char *symbol);
// As the user wrote it, where the debug info says.
const char *function_name(Value function);

#endif
