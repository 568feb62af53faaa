// Finds the candidate that a misspelt word most likely stands for.
#ifndef ACCORD_FRONT_DIRECTIVES_GUESS_H
#define ACCORD_FRONT_DIRECTIVES_GUESS_H

#include <stdbool.h>

typedef struct Guess {
  const char *best; // null while none is close
  unsigned distance;
} Guess;
// Whether `candidate` became the best.
bool guess_consider(Guess *guess, const char *word, const char *candidate);

#endif
