// Which lanes run a piece of code together, and how that code asks where it runs.
#ifndef ACCORD_BACK_LOWERING_SCOPES_H
#define ACCORD_BACK_LOWERING_SCOPES_H

#include "back/lowering/lowering.h"

// What a primitive of the device library answers, as a 64-bit number.
Value build_query(const char *name);
// The running gang's place in a dimension, from 1 to 3, and the number of gangs there.
Value build_gang_in(unsigned dimension);
Value build_gangs_in(unsigned dimension);
// The same in all dimensions together.
Value build_gang_number(void);
Value build_gang_count(void);
// CALL_SCRATCH or CALL_COUNTERS, for code that is yet to get its guards.
Value build_header_field(const char *call);

// Notes which nest each block is in. A block that is added later seems to be in none.
// Needs: the shares.
// Spoils: nothing.
void scopes_find(Lowering *lowering);
// Whether no block has been added since. A lowering removes none.
bool scopes_are_current(const Lowering *lowering);
// The innermost one, or null.
const Nest *nest_around(const Lowering *lowering, Value instruction);
// The scope of a nest's body. Null stands for the code outside all nests.
Scope scope_inside(const Nest *nest);
Scope scope_of(const Lowering *lowering, Value instruction);

// The running lane's number among those of a gang or a worker, and how many they are.
Value lane_within(const Lowering *lowering, Scope scope);
Value lanes_within(const Lowering *lowering, Scope scope);
// The running worker's number in its gang, and how many they are, in 64 bits.
Value build_worker(const Lowering *lowering);
Value build_workers(const Lowering *lowering);
// The leader is the first lane of its scope.
Value build_is_leader(const Lowering *lowering, Scope scope);
// Needs: a place that all lanes of the gang, or of the worker, reach together.
void build_barrier(Lowering *lowering, Scope scope);
// The same for whichever has so many lanes.
void build_team_barrier(Value lanes);

#endif
