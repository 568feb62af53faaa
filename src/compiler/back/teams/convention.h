// How a team, which is all lanes of a gang or of a worker, calls a routine.
//
// It calls the routine's team version, which has a symbol of its own and more parameters. An object
// has one for every routine that it exports, whatever the level, so callers need no link step and
// cannot be wrong about it. A change here needs a new ACCORD_ABI_VERSION.
//
// - All lanes of the team enter together, with the same arguments but for their own numbers. All
//   return the same result. A team is an aligned group of up to a warp, or else the whole gang, so
//   its size tells the routine which barrier it has. Its warps are the routine's workers.
// - What the arguments lead to is memory that every lane can reach. What is passed by value is not.
// - The caller has a barrier between the call and every access before it, and one right after it.
// - The routine may use the caller's room until it returns, and hands on what it leaves of that.
#ifndef ACCORD_BACK_TEAMS_CONVENTION_H
#define ACCORD_BACK_TEAMS_CONVENTION_H

#include "llvm/ir.h"

// A room's parts, the fastest first. What fits neither goes to the heap.
enum { ROOM_IN_SHARED, ROOM_IN_SCRATCH, ROOM_PARTS };

// Free memory of the team's own. The sizes are multiples of LEAST_STORAGE_ALIGNMENT.
typedef struct Room {
  Value start[ROOM_PARTS], bytes[ROOM_PARTS];
} Room;

// The further arguments.
typedef struct Team {
  Value lane, lanes; // 32 bits
  Value exchange;    // the gang's area for reductions; see abi/reduce.h
  Room room;
} Team;

// It is declared if the module lacks it, and then has no attributes but those of the convention.
Value team_version_of(Value routine);
// False for null too.
bool team_is_version(Value function);
// The reverse of the first, in the host's module.
Value team_routine_of(Value version);
// Those that have been declared so far, in that order. The list grows.
Value *team_versions(void);
Team team_of_version(Value version);

// Makes a call one of the team version. Its team is still to be passed.
// Spoils: the call. The new one is returned.
Value team_redirect(Value call);
void team_pass(Value call, Team team);

// Gives a declaration a body that only calls the routine, with its own first parameters.
void routine_build_forwarding(Value function, Value routine);

#endif
