// The directive parser, for all three languages.
#ifndef ACCORD_FRONT_DIRECTIVES_PARSE_H
#define ACCORD_FRONT_DIRECTIVES_PARSE_H

#include "front/directives/constant.h"

typedef struct Parsed {
  // Null if not even its name could be guessed. One with other faults is kept, so that the
  // directives around it are not blamed as well.
  Directive *directive;
  // `directive` itself for `loop`, the second half of a combined construct, or null.
  Directive *loop;
  bool is_end; // Fortran's `end ...`
} Parsed;

// `text` is what follows the sentinel, on one line. Faults are reported at `location`.
// Needs: names as they stand at the directive.
// Spoils: nothing. The directive has no id until nesting_add, and its loop no indices.
Parsed parse_directive(const char *text, Location location, Language language, const Names *names);

#endif
