// The C and C++ text of the markers that front/markers.h describes.
#ifndef ACCORD_FRONT_C_MARKERS_H
#define ACCORD_FRONT_C_MARKERS_H

#include "front/c/source.h"
#include "front/directives/atomic.h"

const char *c_marker_declarations(Language language);

// The texts of statements and functions below start with a line marker, and need a directive that
// has its id.

// Opens a brace, then open, the values, the operands and begin.
const char *c_markers_begin(const Directive *directive, Language language);
// end, if it is a construct, and the closing brace.
const char *c_markers_end(const Directive *directive, Language language);
// A brace and the body marker, and what closes that brace.
const char *c_markers_body(const Directive *loop, Language language);
const char *c_markers_body_end(const Directive *loop);
// A declare directive in a function, which lasts to the end of its block.
const char *c_markers_scope(const Directive *directive, Language language);
// The function that carries out a directive when the program starts.
const char *c_markers_startup(const Directive *directive, Language language);
const char *c_markers_routine(const Directive *directive);
// These two go after the name in a declaration.
const char *c_markers_named_routine(const Directive *directive);
const char *c_markers_bound(const Directive *directive, unsigned clause);
// The whole construct, to stand in place of `statements`, which is a list.
const char *c_markers_atomic(const Directive *directive, const CSource *source,
                             const Atomic *atomic, const Span *statements);

#endif
