// Strings in the arena: building and reading them, and comparing words.
#include "front/text.h"

#include "support/arena.h"
#include "support/list.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_GUESSED_WORD = 31 };

void text_add(Text *text, const char *characters, size_t length) {
  if (length > 0)
    memcpy(arraddnptr(text->characters, length), characters, length);
}

void text_add_string(Text *text, const char *string) {
  text_add(text, string, strlen(string));
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *formatted = arena_format_list(format, arguments);
  va_end(arguments);
  text_add_string(text, formatted);
  arena_free(formatted);
}

size_t text_length(const Text *text) {
  return arrlenu(text->characters);
}

char *text_finish(Text *text) {
  arrput(text->characters, '\0');
  (void)arrpop(text->characters);
  return text->characters;
}

bool is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

char *text_of_file(const char *path) {
  Text text = {0};
  FILE *stream = is_file(path) ? fopen(path, "re") : NULL;
  if (!stream)
    return text_finish(&text);
  char block[BUFSIZ];
  while (!feof(stream) && !ferror(stream))
    text_add(&text, block, fread(block, 1, sizeof block, stream));
  fclose(stream);
  return text_finish(&text);
}

bool is_name_character(char character) {
  unsigned char byte = (unsigned char)character;
  return !isascii(byte) || isalnum(byte) || byte == '_' || byte == '$';
}

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

bool is_blank(char character) {
  return character != '\n' && isspace((unsigned char)character);
}

const char *skip_blanks(const char *at) {
  while (is_blank(*at))
    at++;
  return at;
}

const char *after_prefix(const char *string, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(string, prefix, length) == 0 ? string + length : NULL;
}

char *lower_case(const char *string) {
  char *copy = arena_copy(string, strlen(string));
  for (char *at = copy; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  return copy;
}

const char *line_end(const char *at) {
  return strchrnul(at, '\n');
}

static unsigned smaller(unsigned left, unsigned right) {
  return left < right ? left : right;
}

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
      cost[i][j] = smaller(replace, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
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
