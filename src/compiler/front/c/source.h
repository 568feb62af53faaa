// A preprocessed C or C++ file: its tokens, where each came from, and edits that keep them there.
#ifndef ACCORD_FRONT_C_SOURCE_H
#define ACCORD_FRONT_C_SOURCE_H

#include "front/directives/token.h"

#include <stddef.h>

typedef struct Place Place;
typedef struct Edit Edit;

typedef struct CSource {
  const char *original;
  char *text; // a copy in which erased tokens are blank
  Span tokens;
  Place *places; // one for each token, and one for the edge after them
  Edit *edits;
} CSource;

// Null if the file has no directive.
// Needs: the preprocessor's output, with its line markers.
// Spoils: nothing; the source has its own copy.
CSource *c_source_read(const char *text, size_t length, const char *name, Language language);
// False after reporting a bracket that is never closed.
bool c_source_check_brackets(const CSource *source);
bool c_holds_directive(Span span);
Location c_source_location(const CSource *source, const Token *token);
// What follows `#pragma acc`.
const char *c_directive_text(const Token *directive);
// A line marker, on a line of its own, for the text that follows it.
const char *c_line_marker(Location location);

// Insertions at one token nest: a later one goes closer to the token.
void c_insert_before(CSource *source, const Token *token, const char *text);
void c_insert_after(CSource *source, const Token *token, const char *text);
void c_erase(CSource *source, Span span);
// The edited file, with `prologue` at its top.
// Needs: all edits made.
// Spoils: the order of the edits, so that no more may follow.
char *c_source_write(CSource *source, const char *prologue, size_t *length);

#endif
