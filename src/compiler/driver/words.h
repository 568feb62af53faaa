// Lists of words, such as the arguments of a command. Results live in the arena.
#ifndef ACCORD_DRIVER_WORDS_H
#define ACCORD_DRIVER_WORDS_H

#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

typedef const char **Words; // a list

#define WORDS_ADD(words, ...) words_extend(words, (const char *const[]){__VA_ARGS__, NULL})
void words_extend(Words *words, const char *const *until_null);
void words_append(Words *words, Words more);
// The pieces of `text` between any of the separators, without the empty ones.
Words words_split(const char *text, const char *separators);
// One line that a POSIX shell, or a response file's reader, splits back into the same words.
const char *words_quote(Words words);

// The names in a folder, sorted, without the hidden ones.
Words folder_list(const char *path);

#endif
