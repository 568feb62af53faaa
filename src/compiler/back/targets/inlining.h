// Makes GPU code for one file's kernels with the routines that they import, as a program is linked.
#ifndef ACCORD_BACK_TARGETS_INLINING_H
#define ACCORD_BACK_TARGETS_INLINING_H

#include "back/stored_units.h"
#include "back/targets/target.h"

// Fills the build's module with optimised code. False if some routine is in none of the units.
// Needs: that module current and empty; the importer's options and tag as the unit's.
// Spoils: nothing.
bool inlining_build(const Inlining *inlining, Build *build);
// Gives the image, an AccordInlined, and ends the build's module.
// Needs: a host's module current, whose object is to be linked into the program.
Value inlining_emit(const Inlining *inlining, Build *build);

#endif
