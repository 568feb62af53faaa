// Places in the user's source.
#ifndef ACCORD_REPORT_PLACE_H
#define ACCORD_REPORT_PLACE_H

#include "report/text.h"

#include <stdbool.h>

// The strings are borrowed. Whatever is unknown is null or 0.
typedef struct AccordPlace {
  const char *file;   // as the user named it
  const char *folder; // that a relative name starts from
  uint32_t line, column;
} AccordPlace;

// Whether its code is a library's, of which messages say nothing.
bool accord_is_system_header(const char *file);
// Adds `file:line` or `file:line:column`.
void accord_place_add(AccordText *text, AccordPlace place);

#endif
