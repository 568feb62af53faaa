// From the user's text to bitcode with markers. The user never sees a message about the text in
// between: if a step has anything to say, the original is checked, and that is what is shown.
#ifndef ACCORD_DRIVER_FRONTEND_H
#define ACCORD_DRIVER_FRONTEND_H

#include "driver/unit.h"
#include "front/lower.h"

typedef struct Frontend {
  const Unit *unit;
  Lowered preprocessed; // only the text
  Lowered lowered;
  bool has_messages; // a step printed something, so the original may have warnings
  bool checked_original;
} Frontend;

// Preprocesses and lowers. Gives false after reporting a failure.
// Needs: a Frontend with only its unit set, of a source that is not opaque.
// Spoils: the make rule of a C or C++ unit, which clang writes anew.
bool frontend_lower(Frontend *frontend);
// Gives the bitcode's path, or null after reporting a failure.
// Needs: frontend_lower to have succeeded.
// Spoils: the .mod files of a Fortran unit, which flang writes straight to their final place.
const char *frontend_make_bitcode(Frontend *frontend);
// As module_declares in middle/options.h.
bool frontend_module_declares(const Unit *unit, const char *module, const char *name);

#endif
