// Growable arrays and hash maps: stb_ds (arrput, arrlen, hmput, hmget, shput), kept in the arena.
#ifndef ACCORD_SUPPORT_LIST_H
#define ACCORD_SUPPORT_LIST_H

#include <stddef.h>

// Resizes a block of the arena, so that a list needs no freeing of its own.
void *arena_resize(void *block, size_t bytes);
void arena_free(void *block);

#define STBDS_REALLOC(context, block, bytes) arena_resize(block, bytes)
#define STBDS_FREE(context, block) arena_free(block)
#include <stb/stb_ds.h>

// Visits each element of a list by value. The body may append to the list.
#define FOR_EACH(name, list)                                                                       \
  for (ptrdiff_t name##_index = 0, name##_going = 1; name##_going && name##_index < arrlen(list);  \
       name##_index++)                                                                             \
    for (__typeof__(*(list)) name = (name##_going = 0, (list)[name##_index]); !name##_going;       \
         name##_going = 1)

// The same over a list that a call returns, which is freed afterwards.
#define FOR_EACH_OF(name, call)                                                                    \
  for (__typeof__(call) name##_list = (call); name##_list; arrfree(name##_list))                   \
    FOR_EACH (name, name##_list)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
