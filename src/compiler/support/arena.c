// The arena: heap blocks on one ring, so that each can be resized and all can be freed at once.
#include "support/arena.h"

#include "support/list.h"

#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Header {
  _Alignas(max_align_t) struct Header *previous;
  struct Header *next;
} Header;

static Header ring = {&ring, &ring};

static _Noreturn void out_of_memory(void) {
  fputs("accord: error: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

static size_t with_header(size_t bytes) {
  if (bytes > SIZE_MAX - sizeof(Header))
    out_of_memory();
  return sizeof(Header) + bytes;
}

static void *ring_add(Header *header) {
  if (!header)
    out_of_memory();
  *header = (Header){&ring, ring.next};
  ring.next->previous = header;
  ring.next = header;
  return header + 1;
}

static Header *ring_remove(void *block) {
  if (!block)
    return NULL;
  Header *header = (Header *)block - 1;
  assert(header->previous->next == header && header->next->previous == header);
  header->previous->next = header->next;
  header->next->previous = header->previous;
  return header;
}

void *arena_allocate(size_t bytes) {
  return ring_add(calloc(1, with_header(bytes)));
}

void *arena_resize(void *block, size_t bytes) {
  return ring_add(realloc(ring_remove(block), with_header(bytes)));
}

void arena_free(void *block) {
  free(ring_remove(block));
}

char *arena_copy(const char *text, size_t length) {
  char *copy = arena_allocate(length + 1);
  if (length > 0)
    memcpy(copy, text, length);
  return copy;
}

char *arena_format_list(const char *format, va_list arguments) {
  va_list measured;
  va_copy(measured, arguments);
  int length = vsnprintf(NULL, 0, format, measured);
  va_end(measured);
  if (length < 0)
    out_of_memory();
  char *text = arena_allocate((size_t)length + 1);
  vsnprintf(text, (size_t)length + 1, format, arguments);
  return text;
}

char *arena_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = arena_format_list(format, arguments);
  va_end(arguments);
  return text;
}

void arena_release(void) {
  for (Header *header = ring.next, *next; header != &ring; header = next) {
    next = header->next;
    free(header);
  }
  ring = (Header){&ring, &ring};
}
