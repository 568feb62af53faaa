// The make rules of -M and -MD, which must name the user's output and not our temporary one.
#ifndef ACCORD_DRIVER_DEPENDENCIES_H
#define ACCORD_DRIVER_DEPENDENCIES_H

#include "driver/options.h"

// A file name as make must read it.
const char *dependencies_quote(const char *path);
// What makes clang write the source's rule into `path`.
Words dependencies_clang_flags(const Options *options, const Source *source, const char *path);
// Flang writes no rules, so this writes one that lists `files`.
bool dependencies_write(const Options *options, const Source *source, Words files,
                        const char *path);
// Where the user expects the rule.
const char *dependencies_destination(const Options *options, const Source *source);

#endif
