// Reads lines of the user's source.
#ifndef ACCORD_REPORT_SOURCE_H
#define ACCORD_REPORT_SOURCE_H

#include "report/place.h"

#include <stdio.h>

// Starts as {0}. The file last read stays open, since lines are mostly asked for in order.
typedef struct AccordSource {
  AccordText path;
  FILE *stream;
  char *text;
  size_t capacity;
  uint32_t line;
} AccordSource;

// Without its ending; null if it cannot be read. It lasts until the next call.
const char *accord_source_line(AccordSource *source, AccordPlace place);
void accord_source_close(AccordSource *source);

#endif
