// The loops of a function, with their trip counts and induction variables.
#ifndef ACCORD_MIDDLE_LOOPS_LOOPS_H
#define ACCORD_MIDDLE_LOOPS_LOOPS_H

#include "middle/memory.h"

// phi = start + step * iteration. A pointer's step is in bytes.
typedef struct Induction {
  Value phi, start, step;
  bool is_signed;       // does not wrap as a signed number
  Value unsigned_start; // in 64 bits, if it does not wrap as an unsigned one
} Induction;

typedef struct Loop {
  struct Loop *parent, **children;
  const Region *region; // null in a routine
  Block header, preheader, latch, exit;
  Block *blocks; // the header first; with the dead ends that only it leads to
  Set *members;
  Location location;
  ptrdiff_t number; // its place in the forest's list

  const Directive *directive; // on every loop that is associated with one
  Value token;
  unsigned position; // among the directive's loops, from the outermost

  const char *uncounted; // why there is no trip count
  const char *cure;      // for that
  Value trips;           // 64 bits, not negative, known before the loop
  Value distance;        // from the first index to just past the last
  Value stride;          // by which the distance shrinks
  Induction *inductions;
  Value counter; // once the loop is canonical: runs from 0 to trips
} Loop;

typedef struct Forest {
  const Region *region; // null for a routine
  Value function;
  ShimAnalyses *analyses;
  Loop **loops, **roots; // each after its parent
  struct LoopByHeader *by_header;
} Forest;

// Needs what simplify_tidy leaves. Holds until the branches change.
Forest *forest_build(const Region *region, Value function);
void forest_free(Forest *forest);
// Moves what does not change in a loop in front of it, loads included, and tidies up.
void loops_hoist(const Region *region, Value function);

bool loop_has(const Loop *loop, Value value);
bool loop_is_within(const Loop *inner, const Loop *outer);
Loop *loop_around(const Forest *forest, Block block);
const Induction *loop_induction(const Loop *loop, Value phi);
// Whether the block runs in every iteration.
bool loop_always_runs(const Forest *forest, const Loop *loop, Block block);
// Whether each iteration of the loop has its own instance of this memory.
bool loop_owns(const Loop *loop, Value base);
// Computes a value before the loop, if it can be. `promised` says that its loads do not change.
bool loop_make_invariant(const Loop *loop, Value value, bool promised);
// Whether a sum, product, shift or conversion gives the true result of its signed operands.
bool loop_keeps_sign(Value operation);
// Finds the induction variables and the trip count, and builds the latter.
void loop_count(Loop *loop);
// Rewrites a counted loop to have one induction variable, its counter.
void loop_make_canonical(Loop *loop);
// A division by a positive number, which may be moved anywhere.
Value build_safe_division(LLVMOpcode opcode, Value dividend, Value divisor);

#endif
