// The loops of a function, as a forest.
//
// A loop is a natural one: a cycle that is entered at one block, its header. A cycle that `goto`
// can enter at two places is in no forest, so a block outside all loops may still run many times.
//
// A dead end is code that only the body of a loop leads to, and that never returns, as on the way
// to a stop. It belongs to that loop, and so do the loops in it.
//
// What goes stale, and when:
// - The forest and its analyses know blocks and edges, and nothing of instructions. They hold
//   while instructions are built, moved or erased, and until a block or an edge comes or goes.
// - A loop's directive comes from the `body` intrinsics, so after scheduling it has none.
// - A loop's count and inductions name instructions that nothing may use yet. They hold until a
//   pass of LLVM's runs or dead code is erased, and the inductions until the loop is canonical.
// - So do an Affine, a Proof and a Recurrence, which are made from them.
#ifndef ACCORD_MIDDLE_LOOPS_LOOPS_H
#define ACCORD_MIDDLE_LOOPS_LOOPS_H

#include "middle/intrinsics.h"
#include "middle/loops/arithmetic.h"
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
  Block header, preheader, latch;
  Block exit;    // null unless the one way out, apart from dead ends, is from the header
  Block *blocks; // the header first; with the dead ends that only it leads to
  Set *members;
  Location location;
  ptrdiff_t number; // its place in the forest's list

  const Directive *directive; // on every loop that is associated with one
  Value token;
  unsigned position; // among the directive's loops, from the outermost

  // Filled in by loop_count.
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
  size_t edges; // their digest
} Forest;

// A loop lacks a preheader or a latch unless simplify_tidy has given it one. Nothing is counted.
// Needs: SSA form.
// Spoils: nothing.
Forest *forest_build(const Region *region, Value function);
// Frees the analyses. The loops' own records last, and so loop_has still works.
void forest_free(Forest *forest);
// For assertions: whether the function has the edges that it had when the forest was built.
bool forest_is_current(const Forest *forest);

// The innermost loop around a block, or null. A dead end is not found in the loop that it leaves.
Loop *loop_around(const Forest *forest, Block block);
// The same around a value; null unless it is an instruction.
Loop *loop_around_value(const Forest *forest, Value value);
bool loop_has(const Loop *loop, Value value);
// As a list.
Value *loop_users_outside(const Loop *loop, Value value);
// The outermost loop around it, which may be itself.
const Loop *loop_root(const Loop *loop);
// Each loop is within itself.
bool loop_is_within(const Loop *inner, const Loop *outer);
// Whether the block runs in every iteration that does not stop the program or leave the loop.
bool loop_always_runs(const Forest *forest, const Loop *loop, Block block);
// Whether each iteration of the loop has its own instance of this memory.
bool loop_owns(const Loop *loop, Value base);
const Induction *loop_induction(const Loop *loop, Value phi);

// Whether a block can run again, in a loop or in a cycle that is none. Walks all that follows it.
bool block_is_on_cycle(Block block);

// Of its directive, as that holds on a GPU; null if it lacks either.
const Clause *loop_clause(const Loop *loop, ClauseKind kind);
// Whether it has a directive that does not say `seq`.
bool loop_has_parallel_directive(const Loop *loop);
// The intrinsics of one kind that name its directive, as a list.
Value *loop_intrinsics(const Loop *loop, Intrinsic intrinsic);

#endif
