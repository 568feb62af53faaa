// Strings, lists of words, paths and whole files. Results live in the arena.
#ifndef ACCORD_DRIVER_TEXT_H
#define ACCORD_DRIVER_TEXT_H

#include "support/diagnostic.h"

#include <stdbool.h>
#include <stddef.h>

// The location of a message about the command line rather than a source file.
#define NOWHERE ((Location){0})

typedef const char **Words; // a list

#define WORDS_ADD(words, ...) words_extend(words, (const char *const[]){__VA_ARGS__, NULL})
void words_extend(Words *words, const char *const *until_null);
void words_append(Words *words, Words more);
// The pieces of `text` between any of the separators, without the empty ones.
Words words_split(const char *text, const char *separators);
// One line that a POSIX shell, or a response file's reader, splits back into the same words.
const char *words_quote(Words words);

bool text_equals(const char *left, const char *right);
bool text_starts_with(const char *text, const char *prefix);
bool text_is_name_character(char character);

const char *path_name(const char *path);   // a/b.c -> b.c
const char *path_folder(const char *path); // a/b.c -> a, and b.c -> .
const char *path_suffix(const char *path); // a/b.c -> .c, and b -> ""
const char *path_with_suffix(const char *path, const char *suffix);
const char *path_join(const char *folder, const char *name);

// The names in a folder, sorted, without the hidden ones.
Words folder_list(const char *path);

bool file_is_regular(const char *path);
bool file_is_same(const char *left, const char *right);
// The contents with a NUL after them; null if the file cannot be read. `length` may be null.
const char *file_read(const char *path, size_t *length);
// Reports a failure itself.
bool file_write(const char *path, const char *contents, size_t length);

#endif
