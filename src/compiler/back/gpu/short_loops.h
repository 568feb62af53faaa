// Finds the arrays of a lane that could live in registers if some sizes were known.
#ifndef ACCORD_BACK_GPU_SHORT_LOOPS_H
#define ACCORD_BACK_GPU_SHORT_LOOPS_H

#include "back/guesses.h"
#include "middle/loops/loops.h"

// An integer that stays the same for the whole launch, loaded at the kernel's start.
typedef struct Key {
  Value load;
  Guess guess;
} Key;

// With these keys constant and these loops unrolled, all subscripts of these arrays are constants.
typedef struct Dependents {
  Value *arrays; // lists, without repeats
  Key *keys;
  Loop **loops; // counted, where they can be
} Dependents;

typedef struct ShortLoops {
  Dependents all;
  // Those whose subscripts need no size, which then says only when their loops end. Their keys are
  // the others, such as lower bounds.
  Dependents by_ends;
  Forest *forest; // without its analyses
  Value start;    // the first instruction after the kernel's variables and keys
} ShortLoops;

// Needs: a kernel whose loops have preheaders and latches, and what launch_values.h needs.
// Spoils: the uses of the other loads of each key.
ShortLoops short_loops_find(Value kernel);

#endif
