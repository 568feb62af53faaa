// Paths and whole files. Results live in the arena.
#ifndef ACCORD_SUPPORT_PATH_H
#define ACCORD_SUPPORT_PATH_H

#include <stdbool.h>
#include <stdio.h>

const char *path_name(const char *path);   // a/b.c -> b.c
const char *path_folder(const char *path); // a/b.c -> a, and b.c -> .
const char *path_suffix(const char *path); // a/b.c -> .c, and b -> ""
const char *path_with_suffix(const char *path, const char *suffix);
const char *path_join(const char *folder, const char *name);

bool file_is_regular(const char *path);
bool file_is_same(const char *left, const char *right);
// The contents with a NUL after them; null if the file cannot be read. `length` may be null.
char *file_read(const char *path, size_t *length);
// The same for the rest of a stream, which may be null. It closes the stream.
char *stream_read(FILE *stream, size_t *length);
// Empty if it is not a plain file, or cannot be read.
char *file_text(const char *path);
// Reports a failure itself.
bool file_write(const char *path, const char *contents, size_t length);

#endif
