// Atomic updates that a gang combines in memory of its own, and what all their lowerings share.
//
// A tally is a group of updates in one gang loop, with one operator and one type, whose results are
// unused. Its keeper has a slot for some of the elements that they may reach. A slot starts as the
// operator's identity, takes the updates of its element, and is settled in the end: unless it is
// still the identity, one update adds it to the element. An update that finds no slot stays as it
// is. So no keeper needs to know the target's size, and none touches an element that the program
// does not update. survey.c says why no program can tell.
#ifndef ACCORD_BACK_ATOMICS_TALLY_H
#define ACCORD_BACK_ATOMICS_TALLY_H

#include "back/lowering/lowering.h"

// These carry the tallies from a kernel into its copies.
#define TAG_TALLY "accord.tally"     // on an update: the number of its tally
#define TAG_FOLLOWS "accord.follows" // on an access: a bit for each tally that it must settle first
// On an update: its keeper on a GPU, and its keeper on the CPU.
#define TAG_IN_LANE_REGISTER "accord.in_lane_register"
#define TAG_IN_TABLE "accord.in_table" // with the number of the table's first parameter
#define TAG_IN_THREAD_REGISTER "accord.in_thread_register"
#define TAG_IN_PAGES "accord.in_pages"
// On what takes an update's place. No load need wait for it.
#define TAG_REDIRECTED "accord.redirected"

// Variables that hold the lowest address of some updates so far, and the end of the highest.
typedef struct Hull {
  Value start, end;
} Hull;

typedef struct Tally {
  int64_t number;
  const Nest *nest;
  Value code; // of the reduction that its updates amount to
  Type type;
  Value *updates;    // list
  Access *followers; // list
  Hull hull;         // if it has one, a follower outside it looks for no slot
} Tally;

typedef struct Slot {
  Value exists; // otherwise the rest is not to be used
  Value address;
  Value element;  // that it stands for
  bool is_shared; // with other lanes
} Slot;

// Null unless the instruction is an atomic update that a tally could have.
Value tally_code_of(Value instruction);
// The outermost nest around an instruction, if the gangs share it out; otherwise null.
const Nest *tally_nest_around(const Nest *nests, Value instruction);
// The tallies of a kernel's copy that have this keeper's tag, as a list.
// Needs: the shares.
Tally *tallies_kept(const Lowering *lowering, const char *keeper);
// The same with only the followers in their nests, for a keeper that settles as the nest ends.
Tally *tallies_kept_in_nests(const Lowering *lowering, const char *keeper);
// The number in an instruction's tag; 0 if it has no such tag.
int64_t tally_number_in(Value instruction, const char *tag);
// Sets or clears the tally's bit in an access's TAG_FOLLOWS.
void tally_set_following(Value instruction, int64_t number, bool follows);
Value tally_identity(const Tally *tally);

// The rest build at the builder, and may split blocks.

// Puts the builder where the nest has just ended.
void tally_after_nest(const Nest *nest);
// Sends an update to the slot, if that exists. Otherwise the update stays, in a block of its own.
// Needs: a slot that was built just before the update.
void tally_redirect(const Tally *tally, Value update, Slot slot);
// Runs what is built next before the access, for each element that it touches. Gives its address.
Value tally_begin_elements(const Tally *tally, const Access *access);
Value tally_build_is_touched(const Tally *tally, Value part);
// Adds the part to an element atomically, unless it is the identity. Leaves the builder behind.
void tally_deliver(const Tally *tally, Value element, Value part);
// Delivers what the slot has, if it exists, and makes it the identity again.
void tally_settle(const Tally *tally, Slot slot);

#endif
