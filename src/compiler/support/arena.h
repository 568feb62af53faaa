// Memory that lives as long as one translation unit is being compiled.
#ifndef ACCORD_SUPPORT_ARENA_H
#define ACCORD_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

// Zeroed memory. Never fails: the process ends with a message instead.
void *arena_allocate(size_t bytes);
char *arena_copy(const char *text, size_t length);
__attribute__((format(printf, 1, 2))) char *arena_format(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *arena_format_list(const char *format,
                                                              va_list arguments);
// Frees everything that the functions above returned.
void arena_release(void);

#define ARENA_NEW(type) ((type *)arena_allocate(sizeof(type)))

#endif
