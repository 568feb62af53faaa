// What device code reads and writes, and which accesses can touch the same place.
#ifndef ACCORD_MIDDLE_MEMORY_H
#define ACCORD_MIDDLE_MEMORY_H

#include "middle/constructs/region.h"

typedef struct Access {
  Value instruction;
  Value address; // null for a call that may touch anything
  Value bytes;   // null if unknown
  bool writes;
} Access;

// ---- memory.c ----

// Needs: a load, a store or an atomic operation.
Access memory_access_of(Value instruction);
// Leaves out the blocks that end in `unreachable`, and what `copy_of` and `result` touch.
// Needs: no invoke, which it would miss.
Access *memory_accesses(Block *blocks);
// Whether any of those writes.
bool memory_is_written_in(Block *blocks);
// The object that an address points into, as far as it can be followed.
Value memory_base(Value address);
// The zeroes that a hoisted load reads where its guard fails.
Value memory_nothing(void);
Value memory_find_nothing(void); // null if no load has needed them
bool memory_is_nothing(Value pointer);
// Looks through the guards of a hoisted load.
Value memory_unguarded(Value address);
// Memory that device code set aside itself: an alloca, private storage or a temporary.
bool memory_is_local(Value base);
// An alloca that holds one number or pointer, of which each lane can keep its own.
bool memory_is_scalar(Value base);

// The instructions that use a pointer or any address computed from it.
Value *memory_users(Value pointer);
// False only if the pointer is none of those addresses.
bool memory_may_point_into(Value pointer, Value base);
// Whether such a user hands the address on, to a call or into memory.
bool memory_user_leaks(Value user, Value base);
// Whether it makes a number of the address, from which that can be made again.
bool memory_user_leaks_number(Value user);
// Whether it may write there, or enable other code to.
bool memory_user_writes(Value user, Value base);
// Whether any user hands the address on, as a pointer or as a number.
bool memory_leaks(Value base);
// The constant part of an address's distance from its base.
int64_t memory_member_offset(Value address, bool *is_indexed);

// ---- memory_overlap.c. The region is null in a routine. ----

// Notes which restricted pointers a construct hands on, for when its code is out of others' sight.
// Needs: REGION_CAPTURED. Every region is noted before any question below is asked.
// Spoils: nothing.
void memory_note_restricted(const Region *region);
// False only if the two never overlap, in any iterations, or else neither writes.
// Needs: accesses of one function, whose callees are inlined and whose overlays are resolved.
bool memory_may_overlap(const Region *region, const Access *first, const Access *second);
// True only if that holds for all accesses that have these two bases.
bool memory_bases_are_apart(const Region *region, Value first, Value second);
// False only if none of the accesses writes what the load reads.
bool memory_may_change(const Region *region, Access *accesses, Value load);

// ---- memory_paths.c ----

// The variable that a value of the region is named after; null if it has no name.
const char *memory_variable_name(const Region *region, Value value);

// A pointer in the user's terms, as `this->u.data`, and the type that it points to.
typedef struct Path {
  const char *text; // null if it is not known
  Metadata type;
  bool is_indirect; // members are reached with ->
} Path;
Path memory_path(const Region *region, Value pointer);
// That of the pointer which is stored at an address within the parent.
Path memory_follow(Path parent, Value address);

#endif
