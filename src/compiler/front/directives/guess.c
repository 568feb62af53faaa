// Suggests the word that a misspelt one stands for.
#include "front/directives/guess.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_GUESSED_WORD = 31 };

// Insertions, deletions, replacements and swaps of neighbours, ignoring letter case.
static unsigned edit_distance(const char *from, size_t rows, const char *to, size_t columns) {
  unsigned cost[LONGEST_GUESSED_WORD + 1][LONGEST_GUESSED_WORD + 1] = {0};
  for (size_t i = 0; i <= rows; i++)
    for (size_t j = 0; j <= columns; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = (unsigned)(i + j);
        continue;
      }
      unsigned replace = cost[i - 1][j - 1] + (tolower((unsigned char)from[i - 1]) != to[j - 1]);
      unsigned insert_or_delete = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
      cost[i][j] = MIN(replace, insert_or_delete);
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  return cost[rows][columns];
}

bool guess_consider(Guess *guess, const char *word, const char *candidate) {
  size_t word_length = strlen(word), candidate_length = strlen(candidate);
  if (word_length > LONGEST_GUESSED_WORD || candidate_length > LONGEST_GUESSED_WORD)
    return false;
  unsigned distance = edit_distance(word, word_length, candidate, candidate_length);
  if (distance > (candidate_length + 1) / 3 || (guess->best && distance >= guess->distance))
    return false;
  *guess = (Guess){candidate, distance};
  return true;
}
