// One source file on its way to one output.
#ifndef ACCORD_DRIVER_UNIT_H
#define ACCORD_DRIVER_UNIT_H

#include "driver/options.h"

typedef struct Unit {
  const Options *options;
  const Source *source;
  const char *folder;      // its own part of the workspace
  const char *output;      // where the result is made
  const char *rule;        // where its make rule is made
  const char *keep_prefix; // set under --save-temps
} Unit;

static inline bool unit_is_fortran(const Unit *unit) {
  return unit->source->language == LANGUAGE_FORTRAN;
}

#endif
