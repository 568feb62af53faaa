// Notes what a kernel's integer parameters would be if the program's sizes were small.
#ifndef ACCORD_BACK_GUESSES_H
#define ACCORD_BACK_GUESSES_H

#include "middle/constructs/region.h"

// With more elements to a dimension, private arrays outgrow a lane's registers.
enum { LARGEST_SMALL_SIZE = 8 };

typedef struct Guess {
  // The variable that it follows from, named as a pointee is. Empty if there are several, or it has
  // no name. Null if the guess is the same for every size.
  const char *source;
  int64_t values[1 + LARGEST_SMALL_SIZE]; // by the size, from 1
} Guess;

// For the load of a parameter. The argument is what the region passes for it.
// Needs: the region's call, with its proxies.
// Spoils: nothing.
void guess_note_parameter(const Region *region, Value load, Value argument);
// For any load of an integer. One that has no note is taken to give a size itself.
// Needs: code that the optimiser has yet to see, since it drops the notes.
Guess guess_of(Value load);

#endif
