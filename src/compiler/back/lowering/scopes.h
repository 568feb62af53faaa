// Which lanes run a piece of code together, and how that code asks where it runs.
#ifndef ACCORD_BACK_LOWERING_SCOPES_H
#define ACCORD_BACK_LOWERING_SCOPES_H

#include "back/lowering/lowering.h"

// What the device library answers, as a 64-bit number.
Value build_query(const char *name, int dimension);
Value build_gang_number(void);
Value build_gang_count(void);

void scopes_find(Lowering *lowering);
const Nest *nest_around(const Lowering *lowering, Value instruction);
Scope scope_of(const Lowering *lowering, Value instruction);
Value build_is_leader(const Lowering *lowering, Scope scope);
void build_barrier(Lowering *lowering, Scope scope);

#endif
