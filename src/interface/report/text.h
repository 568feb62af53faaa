// Text that grows in memory and leaves in one write, so that threads and ranks do not interleave.
#ifndef ACCORD_REPORT_TEXT_H
#define ACCORD_REPORT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ACCORD_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

// Starts as {0}. Where memory runs out, additions are dropped.
typedef struct AccordText {
  char *characters;
  size_t length, capacity;
} AccordText;

void accord_text_add(AccordText *text, const char *format, ...) ACCORD_PRINTF(2);
void accord_text_add_list(AccordText *text, const char *format, va_list arguments);
// Adds a JSON string, quotes included. Bytes that are not UTF-8 are taken as Latin-1.
void accord_text_add_json(AccordText *text, const char *string);
// Never null.
const char *accord_text_string(const AccordText *text);
void accord_text_free(AccordText *text);
// Writes the text to the file descriptor, and frees it. Says whether all of it went.
bool accord_text_write(AccordText *text, int descriptor);

// A size as people say it: `1.5 MiB`.
typedef struct AccordSize {
  char text[24];
} AccordSize;

AccordSize accord_text_size(uint64_t bytes);

// This process's MPI rank, or -1.
int accord_rank(void);

#endif
