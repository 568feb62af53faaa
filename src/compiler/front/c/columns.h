// The columns that tokens had in the user's file, before the preprocessor closed up its blanks.
#ifndef ACCORD_FRONT_C_COLUMNS_H
#define ACCORD_FRONT_C_COLUMNS_H

#include "front/directives/token.h"

typedef struct OriginalFile OriginalFile;

// Takes the tokens of one preprocessed line. Returns their offsets in the original line:
// -1 from its first macro to its last, and where the file cannot be read. `files` is a cache.
int *c_original_offsets(OriginalFile **files, Location line, Span tokens);

#endif
